"""Past a limit, provider traffic passes unchanged, and the proxy stays within a cap on its memory."""

import json
import re
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support.model import Say
from support.talk import BODY, Talk, json_output, long_log, source_file
from tersewire.addon.conversation.workload import MOST_CHARS_IN_PROCESS
from tersewire.addon.wire.limits import MAX_PARTS, MAX_REQUEST_BYTES
from tersewire.engines.markers import content_hash

PATH = "/v1/messages/count_tokens"  # which the mock does not read through


def peak_megabytes(proxy):
    return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{proxy.process.pid}/status").read_text())[1]) / 1024


@pytest.mark.skipif(not Path("/proc/self/status").exists(), reason="reads /proc")
def test_traffic_past_each_limit(serve, provider):
    proxy, start = serve(), json.dumps(BODY).encode()[:-1]
    packer = zlib.compressobj(1, wbits=31)
    bomb = b"".join([packer.compress(start), *(packer.compress(b" " * 2**24) for _ in range(40)), packer.flush()])
    many_parts = {**BODY, "messages": BODY["messages"] + [{"role": "user", "content": "x"}] * MAX_PARTS}
    for body, headers in (
        (start + b" " * MAX_REQUEST_BYTES + b"}", {}),
        (bomb, {"content_encoding": "deflate"}),
        (start + b', "deep": ' + b"[" * 100_000 + b"]" * 100_000 + b"}", {}),
        (json.dumps(many_parts).encode(), {}),
    ):
        assert proxy.post(PATH, body, **headers).status_code == 200
        assert provider.last.raw == body
    assert peak_megabytes(proxy) < 600
    assert "Traceback" not in proxy.log


@pytest.mark.skipif(not Path("/proc/self/status").exists(), reason="reads /proc")
def test_large_requests_take_turns_in_memory(serve, provider):
    proxy = serve()
    image = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "A" * 17 * 2**20}}
    body = json.dumps({**BODY, "messages": [{"role": "user", "content": [image]}, *BODY["messages"][1:]]}).encode()
    assert proxy.post(PATH, body).status_code == 200
    after_one = peak_megabytes(proxy)
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(lambda _: proxy.post(PATH, body).status_code, range(8))) == {200}
    assert all(b"[30 rows]" in seen.raw for seen in provider.seen)
    assert peak_megabytes(proxy) < after_one + 12 * 17  # all at once, they take twice that


@pytest.mark.parametrize(
    "output", ["x" * 3_000_000, "[" * 100_000 + "]" * 100_000, "a: " * 500_000, "\r" * 10**6 + "x"], ids=len
)
def test_an_odd_output_does_not_spoil_the_next(proxy, provider, output):
    talk = Talk(proxy, provider)
    talk.run("./report", output)
    talk.run("curl localhost/orders", json_output())
    odd, table = talk.finish()
    assert odd.strip() == output.strip()
    assert "[30 rows]" in table


@pytest.mark.parametrize("mode", ["stacked", "rtk"])
def test_a_huge_result_is_rewritten_in_another_process_and_stays_so(proxy, provider, mode):
    talk, log = Talk(proxy, provider), long_log(lines=13_000) + "\x1b[1mx\x1b[0m" * 30 + "\nx\n"
    assert len(log) > MOST_CHARS_IN_PROCESS
    talk.headers["x-omniroute-compression"] = mode
    talk.run("make worker", log)
    if mode == "rtk":
        provider.script(Say(calls=[("omniroute_ccr_retrieve", {"hash": content_hash(log), "mode": "tail", "n": 1})]))
    sent, *retrieved = talk.finish()
    assert len(sent) < len(log)
    assert [text.strip() for text in retrieved] == ["x"] * (mode == "rtk")
    talk.finish()
    assert provider.rewrites() == []


def test_a_large_history_gets_the_same_text_at_once_as_call_by_call(proxy, provider):
    gradual, at_once = Talk(proxy, provider), Talk(proxy, provider)
    for number in range(12):
        gradual.run("curl localhost", json_output(f"order{number}", 650))
        gradual.read("shop.py", source_file(functions=12 + number))
    at_once.messages += gradual.messages[1:]
    assert len(json.dumps(at_once.messages)) > MOST_CHARS_IN_PROCESS
    results = gradual.finish()
    assert "[dedup:ref" in results[3]
    assert at_once.finish() == results
