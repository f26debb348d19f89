"""The data folder and a shared database, as a running proxy uses them."""

import random
import resource
import shutil
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx2
import pytest

from support.model import Say
from support.postgres import PASSWORD
from support.proxy import MAY_FILL_UP, TERSEWIRE, eventually, tersewire
from support.talk import Talk, json_output, long_log


def ask(proxy, sql):
    with closing(sqlite3.connect(proxy.data_dir / "tersewire.db", timeout=60)) as db, db:
        return db.execute(sql).fetchall()


def begun(proxy, provider):
    talk = Talk(proxy, provider)
    talk.run("curl localhost/orders", json_output())
    (sent,) = talk.finish()
    assert sent != json_output()
    return talk, sent


def test_a_client_that_keeps_only_its_last_results_stores_each_once(serve, provider):
    proxy = serve()
    talk = Talk(proxy, provider)
    for number in range(30):
        talk.run(f"curl localhost/orders/{number}", json_output(f"order{number}", rows=60))
        del talk.messages[1:-20]
    sent = talk.finish()
    held = "(SELECT total(length(value)) FROM {})".format
    ((stored,),) = ask(proxy, f"SELECT {held('ledger')} + {held('shared_values')}")
    assert len(sent) == 10 and 15 * len(sent[-1]) < stored < 60 * len(sent[-1])  # 255 were sent


def test_a_short_run_clears_what_has_expired(serve, provider):
    proxy = serve("--mode", "rtk")
    talk = Talk(proxy, provider)
    talk.run("./worker", long_log("forgotten"))
    talk.finish()
    proxy.stop()
    assert ask(proxy, "SELECT count(*) FROM ccr_blocks") == [(1,)]
    ask(proxy, "UPDATE conversations SET used_at = used_at - 90 * 86400")
    tersewire("run", "--data-dir", proxy.data_dir, "--", "true", check=True)
    assert ask(proxy, "SELECT count(*) FROM ledger") == ask(proxy, "SELECT count(*) FROM ccr_blocks") == [(0,)]


def test_a_proxy_that_starts_on_a_full_disk_repeats_what_was_sent(serve, provider):
    if not shutil.which("prlimit"):
        pytest.skip("it needs util-linux")
    proxy = serve()
    talk, sent = begun(proxy, provider)
    proxy.stop()
    talk.proxy = serve(launcher=("prlimit", "--fsize=4000:", TERSEWIRE), env=MAY_FILL_UP)  # room for its log alone
    talk.run("curl localhost/users", json_output("user"))
    assert talk.finish() == [sent, json_output("user")]
    resource.prlimit(talk.proxy.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    talk.run("curl localhost/items", json_output("item"))
    assert talk.finish()[2] != json_output("item")
    assert provider.rewrites() == []


def test_a_damaged_table_of_figures_changes_no_text(serve, provider):
    proxy = serve()
    talk, _ = begun(proxy, provider)
    proxy.stop()
    ((page,),) = ask(proxy, "SELECT rootpage FROM sqlite_master WHERE name = 'calls'")
    with (proxy.data_dir / "tersewire.db").open("r+b") as file:
        file.seek(4096 * (page - 1))
        file.write(b"\xa5" * 4096)
    proxy.start("--mode", "lite")  # which would decide a lost block otherwise
    talk.finish()
    eventually(lambda: "store_damaged" in proxy.log)
    proxy.stop()
    assert ask(proxy, "PRAGMA integrity_check") == [("ok",)]
    proxy.start("--mode", "lite")
    talk.finish()
    assert provider.rewrites() == []


def test_a_conversation_goes_on_unchanged_in_the_database_that_it_was_copied_to(
    serve, provider, database_url, tmp_path
):
    proxy = serve()
    talk, _ = begun(proxy, provider)
    proxy.stop()
    tersewire("database", "copy", "--data-dir", proxy.data_dir, "--database", database_url, check=True)
    talk.proxy = serve("--mode", "lite", "--database", database_url, data_dir=tmp_path / "elsewhere")
    talk.finish()
    assert provider.rewrites() == []
    assert not (tmp_path / "elsewhere" / "tersewire.db").exists()
    shown = tersewire("run", "--data-dir", tmp_path / "elsewhere", "--database", database_url, "--", "env", check=True)
    assert "PATH=" in shown.stdout and PASSWORD not in shown.stdout + shown.stderr


class Balancer:
    """Sends each call to a replica at random, and to another if that one is dead."""

    def __init__(self, replicas, seed):
        self.replicas, self.chance, self.last, self.sticks = replicas, random.Random(seed), None, False

    def post(self, *request, **headers):
        while True:
            self.last = self.last if self.sticks else self.chance.choice(self.replicas)
            try:
                return self.last.post(*request, **headers)
            except (httpx2.NetworkError, httpx2.RemoteProtocolError):
                threading.Event().wait(0.05)


def test_fifty_conversations_on_two_replicas_outlive_kills_a_restart_and_an_outage(
    serve, provider, database_server, database_url, tmp_path
):
    modes = "stacked", "lite"  # so that a row that one of them missed would show
    replicas = [
        serve("--mode", mode, data_dir=tmp_path / mode, env={"TERSEWIRE_DATABASE_URL": database_url}) for mode in modes
    ]
    provider.otherwise = Say(calls=[("Bash", {"command": "curl localhost/orders"})])
    talks = [Talk(Balancer(replicas, number), provider, prompt=f"Task {number}.") for number in range(50)]

    def turn(talk):
        call = talk.send()[-1]  # it asserts a 200
        result = {"type": "tool_result", "tool_use_id": call["id"], "content": json_output(call["id"], 8)}
        talk.messages.append({"role": "user", "content": [result]})

    def turns_during(mishap=None):
        wanted = len(provider.seen) + 10
        with ThreadPoolExecutor(6) as pool:
            calls = pool.map(turn, talks)
            if mishap:
                eventually(lambda: len(provider.seen) >= wanted)
                mishap()
            list(calls)

    def restart_the_database():
        database_server.stop()
        database_server.start()

    turns_during()
    turns_during(lambda: replicas[0].restart("--mode", modes[0]))
    turns_during(restart_the_database)
    turns_during(lambda: replicas[1].restart("--mode", modes[1]))
    turns_during()

    # In a long outage a replica has only its memory, so there each conversation stays where it was last.
    for talk in talks:
        talk.proxy.sticks = True
    database_server.stop("immediate")
    try:
        turns_during()
    finally:
        database_server.start()
    from_memory = sum("[8 rows]" in text for seen in provider.seen[-50:] for text in seen.results)
    for replica in replicas:
        eventually(lambda replica=replica: replica.api("GET", "/readyz").status_code == 200)
        eventually(lambda replica=replica: not list(replica.data_dir.glob("unsaved-*")))
    for talk in talks:
        talk.proxy.sticks = False
    turns_during()

    conversations = {}
    for seen in provider.seen:
        if len(seen.raw) == int(seen.headers["content-length"]):  # a kill may fall between the head and the body
            conversations.setdefault(seen.history[0], []).append(seen)
    assert len(conversations) == 50 and not any(map(provider.rewrites, conversations.values()))
    assert from_memory > 50
    assert all("store_gap" in replica.log and PASSWORD not in replica.log for replica in replicas)
    print(f"{len(provider.seen)} calls; in the outage, 50 calls repeated {from_memory} changed texts from memory")
