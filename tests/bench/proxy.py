"""The proxy's speed and memory, as `serve` and as a plain script, beside bare mitmdump in the same run.

Name parts to run only those.
"""

import asyncio
import json
import multiprocessing
import re
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from http.client import HTTPConnection
from pathlib import Path

sys.path[0] = str(Path(__file__).parents[1])

from support.proxy import MITMDUMP, Proxy, environment, eventually, free_port
from support.talk import TOOLS, json_output, long_log, source_file
from tersewire.addon.data_dir import default_data_dir

BARE, SERVE, SCRIPT = "bare mitmdump", "tersewire serve", "mitmdump -s"
EVENTS = 300
REPLY = b'{"content":[{"type":"text","text":"OK"}],"usage":{"input_tokens":9,"output_tokens":1}}'


def provide(listener):
    """A provider that costs nothing: it doesn't parse. Each streamed event holds the time that it was sent."""

    async def answer(reader, writer):
        while head := await reader.readline():
            length = re.search(rb"(?i)content-length: (\d+)", await reader.readuntil(b"\r\n\r\n"))[1]
            await reader.readexactly(int(length))
            if b"stream" not in head:
                fields = b"content-type: application/json\r\ncontent-length: %d" % len(REPLY)
                writer.write(b"HTTP/1.1 200 OK\r\n%b\r\n\r\n%b" % (fields, REPLY))
                continue
            writer.write(b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n")
            for number in range(EVENTS):
                await asyncio.sleep(0.005)
                block = {"type": "text", "text": str(time.monotonic())}
                event = json.dumps({"type": "content_block_start", "index": number, "content_block": block}).encode()
                writer.write(b"%x\r\ndata: %b\n\n\r\n" % (len(event) + 8, event))
            writer.write(b"0\r\n\r\n")

    async def serve():
        await (await asyncio.start_server(answer, sock=listener, limit=2**22)).serve_forever()

    asyncio.run(serve())


class Mitmdump:
    def __init__(self, folder, upstream, script):
        self.port = free_port()
        command = [MITMDUMP, "-q", "-s", script, "--mode", f"reverse:{upstream}@127.0.0.1:{self.port}"]
        options = {"confdir": folder, "tersewire_data_dir": folder / f"data-{self.port}", "tersewire_control_port": 0}
        command += [f"--set={name}={value}" for name, value in options.items()]
        self.process = subprocess.Popen(command, env=environment())
        eventually(lambda: socket.socket().connect_ex(("127.0.0.1", self.port)) == 0)

    def kill(self):
        self.process.kill()


def body_of(prompt, results):
    """As an agent sends it: with a cache mark on its last block, and its tools after its messages."""
    messages = [{"role": "user", "content": prompt}]
    for number, (command, output) in enumerate(results):
        call = {"type": "tool_use", "id": f"call_{number}", "name": "Bash", "input": {"command": command}}
        result = {"type": "tool_result", "tool_use_id": call["id"], "content": output}
        messages += [{"role": "assistant", "content": [call]}, {"role": "user", "content": [result]}]
    if results:
        result["cache_control"] = {"type": "ephemeral"}
    return json.dumps({"model": "claude-sonnet-4-5", "messages": messages, "tools": TOOLS}).encode()


def result(number):
    name = f"part{number}"
    kinds = (
        (f"cat {name}.py", source_file(name, 8)),
        ("curl localhost", json_output(name, 12)),
        ("./run", long_log(name, 20)),
    )
    return kinds[number % 3]


def timed(connection, body, mode=""):
    """In ms."""
    began = time.perf_counter()
    connection.request("POST", "/v1/messages", body, {"x-omniroute-compression": mode} if mode else {})
    response = connection.getresponse()
    assert (response.status, response.read()) == (200, REPLY)
    return 1000 * (time.perf_counter() - began)


def connect(proxy):
    return HTTPConnection("127.0.0.1", proxy.port)


def megabytes(pid):
    """Its own, and its children's."""
    own, children = 0, []
    with suppress(OSError, TypeError):  # it has just ended
        own = int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024
        for task in Path(f"/proc/{pid}/task").iterdir():
            children += (task / "children").read_text().split()
    return own, sum(sum(megabytes(child)) for child in children)


def in_turn(proxies, bodies):
    """Each proxy's times in ms, by its name."""
    times, links = {name: [] for name in proxies}, {name: connect(proxy) for name, proxy in proxies.items()}
    for body in bodies:
        for name, link in links.items():
            times[name].append(timed(link, body))
    return times


def calls(proxies):
    turns = ((task, turn) for task in range(10) for turn in range(60))
    bodies = (body_of(f"Task {task}", [result(task * 100 + n) for n in range(turn)]) for task, turn in turns)
    cuts = {name: statistics.quantiles(times, n=100) for name, times in in_turn(proxies, bodies).items()}
    for name, each in cuts.items():
        p50, p99 = (f"{each[at]:.1f} ms ({each[at] / cuts[BARE][at]:.2f} times)" for at in (49, 98))
        print(f"600 calls, {name}: p50 {p50}, p99 {p99}")


def turn_1000(proxies):
    tasks = {f"Long task {task}": [result(10_000 * task + n) for n in range(1030)] for task in range(4)}
    bodies = (body_of(prompt, results[:turn]) for turn in range(999, 1030) for prompt, results in tasks.items())
    times = in_turn(proxies, bodies)
    p50 = {name: statistics.median(each[len(tasks) :]) for name, each in times.items()}
    print(f"Turn 1,000 ({len(body_of('', tasks['Long task 0'])) / 1e6:.1f} MB), four conversations in turn:")
    for name, each in p50.items():
        print(f"  {name}: p50 {each:.1f} ms ({each / p50[BARE]:.2f} times); the first sight, {times[name][0]:.0f} ms")


def unseen_histories(proxies):
    """As after the restart of a busy server with a new store."""
    ours = proxies[SERVE]
    bodies = [body_of(f"Task {task}", [result(1000 * task + n) for n in range(580)]) for task in range(30)]
    headers, peak = [], [0]

    def call(body):
        link = connect(ours)
        link.request("POST", "/v1/messages", body)
        headers.append(link.getresponse().headers["x-omniroute-compression"])

    def all_at_once():
        threads = [threading.Thread(target=call, args=(body,)) for body in bodies]
        for thread in threads:
            thread.start()
        while any(thread.is_alive() for thread in threads):
            peak[0] = max(peak[0], sum(megabytes(ours.process.pid)))
            time.sleep(0.05)

    timed(connect(ours), body_of("Warm", [result(n) for n in range(3)]))
    began, beside = time.perf_counter(), tiny_calls_beside(ours, all_at_once)
    shares = [int(after) / int(before) for before, after in re.findall(r"tokens=(\d+)->(\d+)", " ".join(headers))]
    print(f"30 unseen histories of {len(bodies[0]) / 1e3:.0f} KB took {time.perf_counter() - began:.1f} s", end="")
    print(f"; {len(shares)} were compressed, to {min(shares):.0%} to {max(shares):.0%}", end="")
    print(f"; {peak[0]:.0f} MB at most; {beside}")


def tiny_calls_beside(proxy, work):
    link, tiny, worker = connect(proxy), body_of("Hello", []), threading.Thread(target=work)
    usual = statistics.median(timed(link, tiny) for _ in range(20))
    worker.start()
    delays = []
    while worker.is_alive():
        delays.append(timed(link, tiny) - usual)
        time.sleep(0.02)
    usual, most = statistics.median(delays), max(delays)
    return f"{len(delays)} tiny calls beside it were delayed by {usual:.0f} ms, at most {most:.0f}"


def large_log(proxies):
    ours = proxies[SERVE]
    for mode in ("stacked", "rtk"):
        timed(connect(ours), body_of("Warm", [("./worker", long_log())]), mode)
        small, large = (body_of(mode, [("./worker", long_log(f"w{size}", size * 20_000))]) for size in (1, 10))
        took = [timed(connect(ours), body, mode) for body in (large, small)][::-1]  # the large one starts a process
        again = large.replace(b"w10", b"x10")
        beside = tiny_calls_beside(ours, lambda again=again, mode=mode: timed(connect(ours), again, mode))
        print(f"A new log, {mode}: 1 MB {took[0]:.0f} ms, {len(large) / 1e6:.0f} MB {took[1]:.0f} ms; {beside}")


def llmlingua(proxies):
    ours = proxies[SERVE]
    models = default_data_dir() / "models"
    if not models.exists():
        print("LLMLingua-2: run `tersewire models pull` first")
        return
    (ours.data_dir / "models").symlink_to(models)
    prose = "The team then looked at the whole plan again and talked it over for quite a long while.\n\n" * 300

    def prune():
        for number in range(3):  # the first also loads the model
            timed(connect(ours), body_of(f"Meeting {number}. {prose}", []), "llmlingua")

    beside = tiny_calls_beside(ours, prune)
    assert ours.stats()["totalTokensSaved"], ours.stats()["steps"]
    print(f"LLMLingua-2 at work: {beside}")


def streaming(proxies):
    ours, bare = proxies[SERVE], proxies[BARE]
    for name, proxy, mode in (
        (BARE, bare, "off"),
        (SERVE, ours, "stacked"),
        (SCRIPT, proxies[SCRIPT], "stacked"),
        ("with retrieval", ours, "rtk"),
    ):
        link = connect(proxy)
        link.request("POST", "/v1/messages?stream", body_of(mode, []), {"x-omniroute-compression": mode})
        lines = (line for line in link.getresponse() if line.startswith(b"data"))
        delays = [-float(json.loads(line[5:])["content_block"]["text"]) + time.monotonic() for line in lines]
        print(f"A streamed event, {name}: p50 {1000 * statistics.median(delays):.2f} ms on its way")


def memory(proxies):
    ours, bare = proxies[SERVE], proxies[BARE]
    link, bare_link = connect(ours), connect(bare)
    for number in range(20_001):
        body = body_of(f"Task {number // 10}", [result(number // 10 * 10 + n) for n in range(number % 10)])
        timed(link, body)
        if number <= 1000:
            timed(bare_link, body)
        if number in (1000, 10_000, 20_000):
            own, children = megabytes(ours.process.pid)
            print(f"After {number:,} calls: {own:.0f} MB, and {children:.0f} in child processes")
    print(f"mitmdump after 1,000 calls: {megabytes(bare.process.pid)[0]:.0f} MB")


def main(folder, names):
    parts = {
        part.__name__: part for part in (calls, turn_1000, unseen_histories, large_log, llmlingua, streaming, memory)
    }
    listener = socket.create_server(("127.0.0.1", 0))
    multiprocessing.Process(target=provide, args=(listener,), daemon=True).start()
    upstream = f"http://127.0.0.1:{listener.getsockname()[1]}"
    streams = folder / "streams.py"
    streams.write_text("def responseheaders(flow):\n    flow.response.stream = 'stream' in flow.request.path\n")
    for name in names or parts:
        proxies = {
            BARE: Mitmdump(folder, upstream, streams),
            SERVE: Proxy(folder / name, upstream=upstream),
            SCRIPT: Mitmdump(folder, upstream, Path(__file__).parents[2] / "addon" / "script.py"),
        }
        try:
            parts[name](proxies)
        finally:
            for proxy in proxies.values():
                proxy.kill()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), sys.argv[1:])
