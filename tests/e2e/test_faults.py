"""Rule 6: whatever goes wrong with us, the request goes out, sent text stays the same, and the fault is shown."""

import os
import random
import resource
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx2
import pytest

from support.model import Say
from support.proxy import MAY_FILL_UP, eventually, tersewire
from support.talk import Talk, json_output

KILLS = int(os.environ.get("TERSEWIRE_TEST_KILLS", "3"))
UNRULY_ENGINE = """
import time
from tersewire.engines.contract import Config, Engine, Outcome

def compress(block, config, context):
    if "raise" in block.text:
        raise RuntimeError("broken")
    if "hang" in block.text:
        time.sleep(3600)
    answers = {"grow": block.text * 2, "blank": " ", "wrong type": None}
    return Outcome(answers.get(block.text, block.text.replace("very ", "")))

ENGINE = Engine(id="unruly", stack_priority=1, config_type=Config, compress=compress)
"""


def begun(proxy, provider):
    """A conversation, and the changed text that it has sent."""
    talk = Talk(proxy, provider)
    talk.run("curl localhost/orders", json_output())
    (sent,) = talk.finish()
    assert sent != json_output()
    return talk, sent


def add_another(talk, name):
    talk.run(f"curl localhost/{name}", json_output(name))
    return talk.finish()


def faults_of(proxy):
    return {fault["kind"] for fault in proxy.stats()["faults"]}


def database(proxy):
    return closing(sqlite3.connect(proxy.data_dir / "tersewire.db", isolation_level=None, timeout=60))


@pytest.fixture
def unruly(tmp_path, serve):
    """A proxy with a third party's engine, added by an entry point."""
    (info := tmp_path / "site" / "unruly-1.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Name: unruly\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[tersewire.engines]\nunruly = unruly:ENGINE\nmissing = missing:ENGINE\n")
    (info.parent / "unruly.py").write_text(UNRULY_ENGINE)
    settings = {"stackedPipeline": [{"engine": "unruly"}, {"engine": "headroom"}], "engineTimeoutSeconds": 1}
    return serve(settings=settings, env={"PYTHONPATH": info.parent})


def test_an_engine_that_misbehaves_changes_nothing(unruly, provider):
    talk, outputs = Talk(unruly, provider), ["raise", "grow", "blank", "wrong type"]
    for output in (*outputs, "a very good one"):
        talk.run("./check", output)
    assert talk.finish() == [*outputs, "a good one"]
    failures = [step for step in unruly.stats()["steps"] if step["status"] == "failed"]
    assert sum(step["count"] for step in failures) == len(outputs)


def test_doctor_names_an_engine_that_cannot_be_loaded(unruly, tmp_path):
    done = tersewire("doctor", "--data-dir", unruly.data_dir, env={"PYTHONPATH": tmp_path / "site"})
    assert done.returncode == 1 and "The engine missing (missing:ENGINE) was not loaded" in done.stdout


def test_an_engine_that_hangs_stalls_no_call_twice_and_not_the_exit(unruly, provider):
    talk, sent = begun(unruly, provider)
    talk.run("./check", "a very long hang")
    assert talk.finish() == [sent, "a very long hang"]
    assert "[30 rows]" in add_another(talk, "user")[2]
    assert provider.rewrites() == []
    assert [(fault["kind"], fault["count"]) for fault in unruly.stats()["faults"]] == [("timed_out", 1)]


def test_a_locked_database(serve, provider):
    proxy = serve()
    talk, sent = begun(proxy, provider)
    with database(proxy) as other:
        other.execute("BEGIN IMMEDIATE")
        assert add_another(talk, "user") == [sent, json_output("user")]
    assert "[30 rows]" in add_another(talk, "item")[2]
    assert "store_locked" in faults_of(proxy)
    proxy.start()
    talk.finish()
    assert provider.rewrites() == []


def test_a_full_disk(serve, provider):
    proxy = serve(env=MAY_FILL_UP)
    talk, sent = begun(proxy, provider)
    resource.prlimit(proxy.process.pid, resource.RLIMIT_FSIZE, (1024, resource.RLIM_INFINITY))
    assert add_another(talk, "user") == [sent, json_output("user")]
    resource.prlimit(proxy.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    assert "[30 rows]" in add_another(talk, "item")[2]
    assert provider.rewrites() == []
    assert faults_of(proxy) & {"store_full", "store_error"}


def test_a_read_only_database(serve, provider):
    proxy = serve()
    talk, sent = begun(proxy, provider)
    proxy.stop()
    with (proxy.data_dir / "tersewire.db").open("r+b") as file:
        file.seek(18)  # a write version that SQLite doesn't know makes the file read-only, even for root
        file.write(b"\x03")
    proxy.start()
    assert add_another(talk, "user") == [sent, json_output("user")]
    assert "store_read_only" in proxy.log


def test_a_damaged_database_is_set_aside(serve, provider):
    proxy = serve()
    talk, _ = begun(proxy, provider)
    proxy.stop()
    (proxy.data_dir / "tersewire.db").write_bytes(b"not a database" * 500)
    proxy.start()
    assert "[30 rows]" in add_another(talk, "user")[1]
    (aside,) = proxy.data_dir.glob("tersewire.db.damaged-*[0-9]")
    assert aside.read_bytes() == b"not a database" * 500
    assert "store_damaged" in faults_of(proxy)


def test_a_database_from_a_newer_version_is_left_alone(serve, provider):
    proxy = serve()
    talk, _ = begun(proxy, provider)
    proxy.stop()
    with database(proxy) as db:
        db.execute("PRAGMA user_version = 999")
    before = (proxy.data_dir / "tersewire.db").read_bytes()
    proxy.start()
    assert add_another(talk, "user")[1] == json_output("user")
    proxy.stop()
    assert (proxy.data_dir / "tersewire.db").read_bytes() == before
    assert "newer Tersewire" in proxy.log
    assert "newer Tersewire" in tersewire("doctor", "--data-dir", proxy.data_dir).stdout


def test_two_proxies_that_race_on_a_block_agree(serve, provider):
    proxies = serve(), serve("--mode", "lite")
    talk = Talk(proxies[0], provider)
    for number in range(15):
        talk.run("curl localhost/orders", json_output(f"race{number}"))
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(lambda proxy: proxy.post("/v1/messages", talk.body), proxies))
        assert provider.seen[-1].body == provider.seen[-2].body
    assert provider.rewrites() == []


def test_kills_at_random_moments_under_load(serve, provider):
    proxy, chance, stopping = serve(), random.Random(1), threading.Event()
    provider.otherwise = Say(calls=[("Bash", {"command": "curl localhost/orders"})], thinks=True)

    def agent():
        while not stopping.is_set():
            talk = Talk(proxy, provider)
            while len(talk.messages) < 40 and not stopping.is_set():
                try:
                    call = talk.send()[-1]
                except httpx2.TransportError:
                    stopping.wait(0.1)
                    continue
                result = {"type": "tool_result", "tool_use_id": call["id"], "content": json_output(call["id"], 5)}
                talk.messages.append({"role": "user", "content": [result]})

    with ThreadPoolExecutor(4) as pool:
        agents = [pool.submit(agent) for _ in range(4)]
        try:
            for number in range(KILLS):
                wanted = len(provider.seen) + chance.randint(5, 30)
                eventually(lambda wanted=wanted: len(provider.seen) > wanted)
                proxy.restart("--mode", ("lite", "stacked")[number % 2])  # so that a lost row would show
        finally:
            stopping.set()
    assert [each.result() for each in agents] == [None] * 4
    conversations = {}
    for seen in provider.seen:
        if len(seen.raw) == int(seen.headers["content-length"]):  # a kill may fall between the head and the body
            conversations.setdefault(seen.history[0], []).append(seen)
    assert not any(map(provider.rewrites, conversations.values()))
    with database(proxy) as db:
        assert db.execute("PRAGMA integrity_check").fetchone() == ("ok",)


def test_fifty_agents_at_once(proxy, provider):
    provider.otherwise = lambda seen: Say(calls=[("Bash", {"command": f"curl localhost/{len(seen.results)}"})])

    def agent(number):
        talk = Talk(proxy, provider, prompt=f"agent{number}-")
        for _ in range(4):
            result = {"type": "tool_result", "tool_use_id": talk.send()[-1]["id"]}
            output = json_output(f"agent{number}-", 5 + len(talk.messages))
            talk.messages.append({"role": "user", "content": [result | {"content": output}]})

    with ThreadPoolExecutor(50) as pool:
        list(pool.map(agent, range(50)))
    assert len(provider.seen) == 200
    for seen in provider.seen:
        text = "".join(seen.results)
        assert text.count("agent") == text.count(seen.history[0].text)
        assert '"state": "open"' not in text


def test_a_client_that_hangs_up_harms_nothing(proxy, provider):
    talk, _ = begun(proxy, provider)
    talk.run("curl localhost/users", json_output("user"))
    with proxy.http.stream("POST", f"{proxy.url}/v1/messages", json={**talk.body, "stream": True}):
        pass
    talk.finish()
    assert provider.rewrites() == []
    assert "Traceback" not in proxy.log
