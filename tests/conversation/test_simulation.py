"""Random conversations against the strict mock, while things go wrong around a real proxy.

It fails if a call gets a 400, or if text that was sent changes where we could have known it. We can't know what was
decided while the disk was full, if the process then ended: such a conversation must only go on.

A second run has two replicas on PostgreSQL, one of them behind PgBouncer, and the faults of a shared database.

TERSEWIRE_TEST_FAULTS sets the length of the run, and TERSEWIRE_TEST_SEED its seed.
"""

import copy
import json
import os
import random
import re
import resource
import sqlite3
import threading
import time
from collections import Counter
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from itertools import pairwise

import httpx2

from support.clock import Clock
from support.dialects import Anthropic
from support.model import Say
from support.postgres import PASSWORD, Link
from support.provider import Raw
from support.proxy import MAY_FILL_UP, eventually
from support.talk import BOUND_MODEL, TOOLS, json_output, long_log, source_file
from tersewire.engines.markers import RETRIEVE_TOOL

FAULTS = int(os.environ.get("TERSEWIRE_TEST_FAULTS", "40"))
SEED = int(os.environ.get("TERSEWIRE_TEST_SEED", "1"))
WEIGHTS = {
    "hang-up": 5,
    "reset": 5,
    "lock": 2,
    "full disk": 2,
    "clock": 2,
    "restart": 1,
    "kill": 1,
    "kill in a reply": 1,
}
REPLICAS_WEIGHTS = {"hang-up": 1, "reset": 1, "outage": 2, "failover": 2, "lost answer": 3}
OUTPUTS = {
    "curl localhost": json_output,
    "./worker": lambda name: long_log(name, 150),
    "cat a.py": lambda _: source_file(),
}
CALLS_IN_A_CONVERSATION = 12


@dataclass
class Branch:
    messages: list
    model: str
    mode: str
    threads: bool
    previous: tuple | None = None  # a reply's id, and how many messages the provider holds
    sent: object = None  # the last request that the provider saw
    calls: int = 0
    unknown: set = field(default_factory=set)  # shared with its forks: "unsaved", and then perhaps "lost"
    roams: bool = True  # nothing but its own text says how it is sent, so any replica can decide it again
    replica: object = None  # that of its last call

    def body(self):
        body = {"model": self.model, "max_tokens": 99, "stream": True, "tools": TOOLS, "messages": self.messages}
        if self.previous:
            thread = {"type": "continue", "previous_message_id": self.previous[0]}
            return body | {"thread": thread, "messages": self.messages[self.previous[1] :]}
        return body | {"thread": {"type": "create"}} if self.threads else body


class Simulation:
    def __init__(self, serve, provider, folder):
        self.chance, self.provider, self.clock = random.Random(SEED), provider, Clock(folder)
        self.proxy = serve(launcher=self.clock.launcher, env=MAY_FILL_UP)
        self.counts, self.branches = Counter(), []
        self.lock, self.is_full, self.calls_until_mended = None, False, 0

    def step(self):
        chance = self.chance
        fault = chance.choices(list(WEIGHTS), list(WEIGHTS.values()))[0] if chance.random() < 0.4 else None
        if fault in ("lock", "full disk") and self.calls_until_mended:
            fault = None
        self.counts.update([fault, "faults"] if fault else [])
        if fault == "lock":
            self.lock = sqlite3.connect(self.proxy.data_dir / "tersewire.db", isolation_level=None, timeout=60)
            self.lock.execute("BEGIN IMMEDIATE")
        elif fault == "full disk":
            self.fill_disk(True)
        elif fault == "clock":
            ahead = int(self.clock.now - time.time())
            self.clock.pass_(chance.randint(-min(ahead, 3600), 7200), self.proxy)
        elif fault in ("restart", "kill"):
            self.restart(self.proxy.stop if fault == "restart" else self.proxy.kill)
        if fault in ("lock", "full disk"):
            self.calls_until_mended = chance.randint(2, 4)
        self.call(self.choose(), fault if fault in ("hang-up", "reset", "kill in a reply") else None)
        if self.calls_until_mended == 1:
            self.mend()
        self.calls_until_mended = max(self.calls_until_mended - 1, 0)

    def choose(self):
        chance = self.chance
        self.branches = [branch for branch in self.branches if branch.calls < CALLS_IN_A_CONVERSATION]
        if len(self.branches) < 3:
            model = chance.choice([BOUND_MODEL, BOUND_MODEL, "claude-sonnet-4-5"])
            opening = [{"role": "user", "content": f"Fix bug {chance.randrange(10**9)}."}]
            self.branches.append(Branch(opening, model, chance.choice(["stacked", "rtk"]), chance.random() < 0.3))
        branch = chance.choice(self.branches)
        if chance.random() < 0.08 and len(branch.messages) > 1 and isinstance(branch.messages[-1]["content"], str):
            self.counts["forks"] += 1
            self.branches.append(branch := copy.copy(branch))
            branch.messages = [*branch.messages[:-1], {"role": "user", "content": f"Or {chance.random()}."}]
            branch.sent = replace(branch.sent, history=branch.sent.history[:-1])  # which may be what we replaced
        if chance.random() < 0.1 and branch.sent and len(branch.messages) > 1:
            branch.previous, branch.mode = None, chance.choice(["stacked", "rtk", "lite"])
            branch.roams = False
        return branch

    def call(self, branch, fault):
        self.counts.update(["calls", *["deltas"] * bool(branch.previous)])
        first, refusals, is_over = len(self.provider.seen), len(self.provider.violations), threading.Event()
        self.provider.otherwise = self.model(branch, fault, is_over)
        if self.is_full:
            branch.unknown.add("unsaved")
        blocks, reply_id, status = self.listen(branch, fault)
        is_over.set()
        if status == 400 and "lost" in branch.unknown and branch.previous:  # clients then resend in full
            branch.previous = None
            return self.call(branch, None)
        assert status in (200, 502), self.provider.violations[-1]
        seen = self.provider.seen[first:]
        if "lost" in branch.unknown:
            self.counts["recoveries"] += len(self.provider.violations) > refusals
        else:
            assert self.provider.violations[refusals:] == []
            for before, after in pairwise(filter(None, [branch.sent, *seen])):
                assert (after.tools, after.history[: len(before.history)]) == (before.tools, before.history)
        self.go_on(branch, blocks, reply_id, seen)
        return None

    def model(self, branch, fault, is_over):
        chance, thinks = self.chance, branch.model == BOUND_MODEL
        command, retrievals, cut = chance.choice([*OUTPUTS, None]), chance.choice([0, 0, 1, 2]), chance.randint(3, 10)
        rounds, refusals = iter(range(retrievals)), len(self.provider.violations)

        def think(seen):
            markers = re.findall(r"retrieve hash=(\w+)", "".join(seen.results))
            if markers and RETRIEVE_TOOL in seen.tool_names and next(rounds, None) is not None:
                self.counts["retrievals"] += 1
                return Say(calls=[(RETRIEVE_TOOL, {"hash": markers[-1], "mode": "head", "n": 2})], thinks=thinks)
            say = Say("Working on it.", [("Bash", {"command": command})] * bool(command), thinks)
            return Raw(lambda handler: broken(handler, self.provider.turn(seen, say))) if fault else say

        def broken(handler, turn):
            handler.start_stream()
            for event in [*list(Anthropic().events(turn))[:-2][:cut], {"type": "ping"}]:
                handler.send_event(event)
            # The reply to a second try reaches the client only whole, so the client can't end it.
            is_over.wait(0.05 if fault == "reset" or len(self.provider.violations) > refusals else 60)
            handler.reset()

        return think

    def listen(self, branch, fault):
        """The blocks that came whole, and the reply's id if all did."""
        blocks, arguments, whole, reply_id, status = [], "", [], None, 502
        url, headers = f"{self.proxy.url}/v1/messages", {"x-omniroute-compression": branch.mode}
        request = self.proxy.http.stream("POST", url, json=branch.body(), headers=headers | {"connection": "close"})
        with suppress(httpx2.TransportError), request as response:
            status = response.status_code
            for event in (json.loads(line[5:]) for line in response.iter_lines() if line.startswith("data:")):
                match event["type"], event.get("delta", {}):
                    case "message_start", _:
                        begun = event["message"]["id"]
                    case "content_block_start", _:
                        blocks.append(event["content_block"])
                    case "content_block_delta", {"partial_json": piece}:
                        arguments += piece
                    case "content_block_delta", delta:
                        blocks[-1] |= {name: blocks[-1][name] + delta[name] for name in delta.keys() - {"type"}}
                    case "content_block_stop", _:
                        whole.append(blocks[-1] | ({"input": json.loads(arguments)} if arguments else {}))
                    case "message_stop", _:
                        reply_id = begun
                    case "ping", _ if fault != "reset":
                        if fault == "kill in a reply":
                            self.restart(self.proxy.kill)
                        break
        assert reply_id or fault or status == 400, (status, self.proxy.log)
        return whole, reply_id, status

    def go_on(self, branch, blocks, reply_id, seen):
        branch.calls += 1
        if not reply_id:  # the client keeps what came whole, as on Esc, or else repeats its call
            blocks = [block for block in blocks if block["type"] != "tool_use"] * (self.chance.random() < 0.7)
            self.counts["broken replies kept"] += bool(blocks)
        if not blocks:
            branch.sent = branch.sent and seen[0]
            return
        branch.sent = seen[-1] if reply_id else seen[0]
        branch.messages = [*branch.messages, {"role": "assistant", "content": blocks}]
        branch.previous = (reply_id, len(branch.messages)) if reply_id and branch.threads else None
        if (call := blocks[-1])["type"] == "tool_use":
            output = OUTPUTS[call["input"]["command"]](f"n{self.counts['calls']}")
            content = [{"type": "tool_result", "tool_use_id": call["id"], "content": output}]
        else:
            content = "Go on."
        branch.messages.append({"role": "user", "content": content})
        self.counts["calls with changed text"] += any("[30 rows]" in result for result in branch.sent.results)

    def fill_disk(self, is_full):
        self.is_full = is_full
        limit = 1024 if is_full else resource.RLIM_INFINITY
        resource.prlimit(self.proxy.process.pid, resource.RLIMIT_FSIZE, (limit, resource.RLIM_INFINITY))

    def mend(self):
        if self.lock:
            self.lock.close()
            self.lock = None
        if self.is_full:
            self.fill_disk(False)
            self.call(self.choose(), None)  # with which the backlog is written
            for branch in self.branches:
                branch.unknown.discard("unsaved")

    def restart(self, end):
        end()
        for branch in self.branches:
            if "unsaved" in branch.unknown:
                branch.unknown.add("lost")
        self.is_full = False
        self.proxy.start()


class Replicas(Simulation):
    def __init__(self, serve, provider, folder, server, pooler, url):
        self.chance, self.provider, self.clock = random.Random(SEED), provider, Clock(folder)
        self.counts, self.branches, self.is_full, self.calls_until_mended = Counter(), [], False, 0
        self.database = server.connect(url)
        self.role = f"direct_{self.database.info.dbname}"
        self.database.execute(f"CREATE ROLE {self.role} SUPERUSER LOGIN PASSWORD '{PASSWORD}'")
        self.links = Link(server.port), Link(pooler.port)
        urls = self.links[0].url(url).replace("tester", self.role), self.links[1].url(pooler.url(url))
        self.replicas = [
            serve("--database", each, data_dir=folder / name, launcher=self.clock.launcher)
            for name, each in zip(("direct", "pooled"), urls, strict=True)
        ]

    def step(self):
        chance, is_calm = self.chance, not self.calls_until_mended and self.chance.random() < 0.4
        fault = chance.choices(list(REPLICAS_WEIGHTS), list(REPLICAS_WEIGHTS.values()))[0] if is_calm else None
        self.counts.update([fault, "faults"] if fault else [])
        if fault == "outage":
            self.go_down()
        elif fault == "failover":
            self.fail_over()
        elif fault == "lost answer":
            self.lose_an_answer(chance.choice(self.links), chance.choice([b"COMMIT", b"INSERT INTO ledger"]))
        branch = self.choose()
        branch.roams = branch.roams and branch.mode == "stacked" and not branch.threads
        must_stay = self.calls_until_mended and branch.replica and not branch.roams
        self.proxy = branch.replica = branch.replica if must_stay else chance.choice(self.replicas)
        self.counts["calls that roamed in an outage"] += bool(self.calls_until_mended and branch.roams)
        self.call(branch, fault if fault in ("hang-up", "reset") else None)
        if self.calls_until_mended == 1:
            self.mend()
        self.calls_until_mended = max(self.calls_until_mended - 1, 0)

    def go_down(self):
        self.calls_until_mended = self.chance.randint(4, 8)
        for link in self.links:
            link.is_up = False
        self.wait_for_readiness(503)
        for replica in self.replicas:
            self.clock.pass_(6, replica)  # for so long, calls would wait

    def mend(self):
        for link in self.links:
            link.is_up = True
        self.wait_for_readiness(200)
        self.wait_for_backlogs()

    def fail_over(self):
        """Leaves a replica with connections that only read."""
        self.database.execute(f"ALTER ROLE {self.role} SET default_transaction_read_only = on")
        sql = "SELECT pg_terminate_backend(pid, 9000) FROM pg_stat_activity WHERE usename = %s"
        self.database.execute(sql, [self.role])
        self.wait_for_readiness(200)
        self.database.execute(f"ALTER ROLE {self.role} RESET default_transaction_read_only")
        self.clock.pass_(2)  # if it has just tried to write, it looks for another server only a second later
        self.wait_for_backlogs()

    def lose_an_answer(self, link, sought):
        def is_the_one(sent):
            if sought in sent:
                link.loses_answer_to = lambda _: False
                self.counts["answers lost"] += 1
            return sought in sent

        link.loses_answer_to = is_the_one

    def wait_for_readiness(self, status):
        eventually(lambda: all(each.api("GET", "/readyz").status_code == status for each in self.replicas))

    def wait_for_backlogs(self):
        eventually(lambda: not any(list(replica.data_dir.glob("unsaved-*")) for replica in self.replicas))

    def close(self):
        for each in (*self.links, self.database):
            each.close()


def test_replicas_change_no_sent_text_and_book_each_call_once(
    serve, provider, tmp_path, database_server, database_pooler, database_url
):
    with closing(Replicas(serve, provider, tmp_path, database_server, database_pooler, database_url)) as simulation:
        wanted = {"faults": FAULTS // 4, "answers lost": 2, "failover": 1, "calls that roamed in an outage": 6}
        while not simulation.counts >= Counter(wanted):
            simulation.step()
            del provider.seen[:]
        simulation.mend()
        print(dict(simulation.counts))
        for link, replica in zip(simulation.links, simulation.replicas, strict=True):
            link.loses_answer_to = lambda _: False
            replica.stop()
        booked = simulation.database.execute("SELECT count(*) FROM calls WHERE own_calls = 0").fetchone()
        assert simulation.counts["calls with changed text"] and booked == (simulation.counts["calls"],)


def test_no_fault_fails_a_call_or_changes_sent_text(serve, provider, tmp_path):
    simulation = Simulation(serve, provider, tmp_path)
    simulation.call(simulation.choose(), None)
    while simulation.counts["faults"] < FAULTS:
        simulation.step()
        del provider.seen[:]
    print(dict(simulation.counts))
    assert all(
        simulation.counts[name] for name in ("deltas", "retrievals", "calls with changed text", "broken replies kept")
    )
