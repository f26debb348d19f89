"""The model fetches cut text, and the client sees one ordinary reply."""

import json
import re
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.agents import AGENTS, DELTA_AGENTS, AnthropicAgent, ThreadAgent
from support.model import Refuse, Say
from support.provider import Raw
from support.proxy import Proxy, eventually
from support.talk import BOUND_MODEL, Talk, json_output, long_log, new_program

TOOL = "omniroute_ccr_retrieve"
BASH = ("bash", {"command": "./worker"})
EVERY_AGENT = [
    *(
        pytest.param(kind, streams, id=f"{name}-{'stream' if streams else 'whole'}")
        for name, kind in AGENTS.items()
        for streams in (True, False)
    ),
    *(pytest.param(kind, True, id=name) for name, kind in DELTA_AGENTS.items()),
]


@pytest.fixture(scope="module")
def _cutting(tmp_path_factory, _running_provider):
    proxy = Proxy(tmp_path_factory.mktemp("cutting") / "data", "--mode", "rtk", upstream=_running_provider.url)
    yield proxy
    proxy.kill()


@pytest.fixture
def cutting(_cutting, provider):
    yield _cutting
    assert provider.violations == []
    assert "Traceback" not in _cutting.log


def marker_in(seen):
    return re.search(r"\[CCR retrieve hash=(\w+) chars=\d+\]", seen.results[0])[1]


def retrieve(text="", beside=(), **arguments):
    return lambda seen: Say(text, [(TOOL, {"hash": marker_in(seen), **arguments}), *beside], thinks=True)


def after_a_cut(kind, streams, proxy, provider, log=None):
    agent = kind(proxy.url, streams)
    provider.script(Say("Running it.", [("bash", {"command": new_program()})], thinks=True))
    agent.give(agent.ask().calls[0], log or long_log())
    return agent


def go_on(agent, provider):
    agent.say("And now?")
    provider.script(Say("Next.", [BASH], thinks=True), Say("Fine."))
    agent.give(agent.ask().calls[0], "ok")
    assert agent.ask().text == "Fine."


@pytest.mark.parametrize(("kind", "streams"), EVERY_AGENT)
def test_alone(cutting, provider, kind, streams):
    agent = after_a_cut(kind, streams, cutting, provider)
    provider.script(retrieve("Let me look. "), Say("Found it.", thinks=True))
    heard = agent.ask()
    assert (heard.text.replace("\n\n", ""), heard.calls) == ("Let me look. Found it.", [])
    assert provider.last.results[1] == long_log()
    assert 1 < heard.prompt_tokens / (len(long_log()) / 4) < 1.2  # the last round's context, not the sum of all
    go_on(agent, provider)
    assert provider.rewrites() == []
    assert TOOL not in str(agent.history)


def test_on_a_thread_that_repeats_its_system_prompt_but_not_its_tools(cutting, provider):
    from anthropic import omit

    class Agent(ThreadAgent):
        leaves_out = False

        def create(self, messages):
            return super().create(messages, system="You fix bugs.", **({"tools": omit} if self.leaves_out else {}))

    agent = after_a_cut(Agent, True, cutting, provider)
    agent.ask()
    marker, agent.leaves_out = marker_in(provider.last), True
    agent.say("Look again.")
    provider.script(Say("", [(TOOL, {"hash": marker})]), Say("Found it."))
    heard = agent.ask()
    assert (heard.text, heard.calls, provider.last.results[-1]) == ("Found it.", [], long_log())


@pytest.mark.parametrize(("kind", "streams"), EVERY_AGENT)
def test_beside_a_real_call(cutting, provider, kind, streams):
    agent = after_a_cut(kind, streams, cutting, provider)
    provider.script(retrieve("Both.", beside=[("bash", {"command": "date"})]))
    heard = agent.ask()
    assert (heard.text, [call[1:] for call in heard.calls]) == ("Both.", [("bash", {"command": "date"})])
    agent.give(heard.calls[0], "Monday")
    agent.ask()
    assert sorted(provider.last.results[1:]) == [long_log(), "Monday"]
    go_on(agent, provider)
    assert provider.rewrites() == []


@pytest.mark.parametrize(("kind", "streams"), EVERY_AGENT)
def test_twice_running_and_with_a_bad_hash(cutting, provider, kind, streams):
    agent = after_a_cut(kind, streams, cutting, provider)
    provider.script(retrieve(hash="0" * 24), retrieve(mode="grep", pattern="job 3700$"), Say("Here.", [BASH]))
    heard = agent.ask()
    assert (heard.text, [call[1] for call in heard.calls]) == ("Here.", ["bash"])
    _, refusal, found = provider.last.results
    assert "hash" in refusal
    assert "handled job 3700" in found
    agent.give(heard.calls[0], "ok")
    agent.ask()
    assert provider.rewrites() == []


def test_hidden_rounds_stay_in_place_across_kills(serve, provider):
    proxy, agents, seen = serve("--mode", "rtk"), [], {}

    def noting(agent, act):
        first = len(provider.seen)
        act()
        seen.setdefault(agent, []).extend(provider.seen[first:])

    for kind, streams in (case.values for case in EVERY_AGENT):
        agents.append(agent := after_a_cut(kind, streams, proxy, provider))
        provider.script(retrieve("Looking. "), retrieve(mode="tail", n=2), Say("Found it.", thinks=True))
        noting(agent, agent.ask)
    for mode in ("rtk", "stacked", "lite"):
        proxy.restart("--mode", mode)
        for agent in agents:
            noting(agent, lambda agent=agent: go_on(agent, provider))
    assert provider.violations == []
    assert [provider.rewrites(calls) for calls in seen.values()] == [[]] * len(agents)
    assert {calls[-1].results[1] for calls in seen.values()} == {long_log()}


def test_a_thread_that_is_resent_in_full_keeps_its_hidden_rounds(cutting, provider):
    agent = after_a_cut(ThreadAgent, True, cutting, provider)
    provider.script(retrieve(), retrieve(beside=[BASH], mode="head"))
    agent.give(agent.ask().calls[0], json_output())
    agent.ask()
    agent.previous = None
    go_on(agent, provider)
    assert provider.rewrites() == []


@pytest.mark.parametrize(("kind", "streams"), EVERY_AGENT)
def test_an_error_in_a_later_round_reaches_the_client(cutting, provider, kind, streams):
    agent = after_a_cut(kind, streams, cutting, provider)
    provider.script(retrieve("Looking. "), Refuse(529, "the provider is overloaded"))
    with pytest.raises(Exception, match="the provider is overloaded"):
        agent.ask()


@pytest.mark.parametrize("streams", [True, False])
def test_rounds_are_limited(cutting, provider, streams):
    agent = after_a_cut(AnthropicAgent, streams, cutting, provider)
    provider.otherwise = retrieve(mode="stats")
    with pytest.raises(Exception, match="maxRetrievalRounds"):
        agent.ask()
    assert len(provider.seen) == 1 + 5
    assert "last retrieval" in provider.last.results[-1]


def test_text_before_a_retrieval_streams_at_once_and_unknown_events_pass(cutting, provider):
    talk = Talk(cutting, provider)
    talk.run(new_program(), long_log())
    arrived = threading.Event()

    def slowly(handler):
        handler.start_stream()
        handler.send_event({"type": "novelty", "n": 1})
        handler.send_event({"type": "novelty", "was_waiting": arrived.wait(30)})
        handler.send_chunk(b"")

    provider.script(Raw(slowly))
    with cutting.http.stream("POST", f"{cutting.url}/v1/messages", json={**talk.body, "stream": True}) as response:
        events = []
        for line in response.iter_lines():
            events += [json.loads(line[5:])] if line.startswith("data:") else []
            arrived.set()
    assert events == [{"type": "novelty", "n": 1}, {"type": "novelty", "was_waiting": True}]
    assert response.headers["request-id"] == "req_mock"


def test_a_hang_up_cancels_the_call(cutting, provider):
    talk, closed = Talk(cutting, provider), []
    talk.run(new_program(), long_log())

    def stalling(handler):
        handler.start_stream()
        handler.send_event({"type": "ping"})
        closed.append(handler.connection.recv(1, socket.MSG_PEEK))

    provider.script(Raw(stalling))
    with cutting.http.stream("POST", f"{cutting.url}/v1/messages", json={**talk.body, "stream": True}) as response:
        next(response.iter_lines())
    assert eventually(lambda: closed) == [b""]


def test_twenty_parallel_streams_are_not_crossed(cutting, provider):
    agents = [after_a_cut(AnthropicAgent, True, cutting, provider, long_log(f"w{n}")) for n in range(20)]
    all_open = threading.Barrier(20, timeout=60)

    def model(seen):
        all_open.wait()
        return retrieve()(seen) if len(seen.results) == 1 else Say(seen.results[1].split()[3])

    provider.otherwise = model
    with ThreadPoolExecutor(20) as pool:
        assert [heard.text for heard in pool.map(AnthropicAgent.ask, agents)] == [f"w{n}" for n in range(20)]


def test_the_tool_is_added_on_the_first_call_or_never(proxy, provider):
    early, late = Talk(proxy, provider), Talk(proxy, provider)
    early.headers["x-omniroute-compression"] = "rtk"
    early.run(new_program(), long_log())
    assert "[CCR retrieve" in early.finish()[0]
    early.headers.clear()
    early.finish()
    assert provider.seen[0].tool_names == [TOOL, "Bash", "Read"]
    assert provider.rewrites() == []

    late.finish()
    late.headers["x-omniroute-compression"] = "rtk"
    late.run(new_program(), long_log())
    (cut,) = late.finish()
    assert "omitted" in cut
    assert "CCR" not in cut
    assert provider.last.tool_names == ["Bash", "Read"]


def test_no_tool_and_no_marker_without_tools(cutting, provider):
    talk = Talk(cutting, provider, BOUND_MODEL, prompt=long_log())
    del talk.body["tools"]
    talk.send()
    assert provider.last.raw == talk.response.request.content


def test_all_rounds_are_billed(serve, provider):
    proxy = serve("--mode", "rtk")
    agent = after_a_cut(AnthropicAgent, True, proxy, provider)
    provider.script(retrieve())
    agent.ask()
    total = proxy.stats()["total"]
    assert (total["count"], total["retrievals"], total["outputTokens"]) == (2, 1, 3 * 7)
    assert total["bill"]["retrievalCost"] > total["bill"]["after"] / 2
