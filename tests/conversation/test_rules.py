"""Rules 1 and 5 over conversations of any shape: forks, edits, deltas, thinking, aging, changes of mode, restarts."""

import copy
import json
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.dialects import Anthropic
from support.fuzz_targets import WIRES
from support.model import Model, Say, Seen
from support.samples import BODIES
from support.talk import BOUND_MODEL, TOOLS, json_output, long_log, source_file
from tersewire.addon.call.exchange import Exchange
from tersewire.addon.call.rewriter import Rewriter
from tersewire.addon.conversation.request import Request
from tersewire.addon.settings import LiveSettings
from tersewire.addon.store import memory_store
from tersewire.addon.wire import endpoints

ENDPOINT = endpoints.find("api.anthropic.com", "/v1/messages")
NOWHERE = Path("/nonexistent")
OUTPUTS = {
    "cat shop.py": lambda _n: source_file(),
    "curl localhost": lambda n: json_output(f"order{n}"),
    "./worker": lambda n: long_log(f"worker{n}", 200),
    "./report": lambda n: "".join(f"{n} {line * 7919 % 1009} of {'abcdefg'[line % 7] * 40}\n" for line in range(90)),
    "true": lambda _n: "ok \ud83d",
}
EVENTS = st.sampled_from(
    [*OUTPUTS, *OUTPUTS, "speak", "speak", "fork", "edit", "retry", "restart", "pause", "delta", "strip thinking"]
)
MODES = st.sampled_from(["stacked", "stacked", "lite", "rtk", "aggressive", "aggressive"])


class Side:
    """A rewriter and a provider of its own. One that `forgets` takes the full path on every call."""

    def __init__(self, forgets):
        self.store, self.provider, self.forgets = memory_store(NOWHERE), Model(), forgets
        self.settings = LiveSettings(self.store)
        self.restart()

    def restart(self):
        self.rewriter = Rewriter(self.store, self.settings)

    def call(self, body, mode, at, say):
        if self.forgets and "previous_message_id" not in body.get("thread", {}):
            self.restart()
        rewrite = self.rewriter.rewrite(Request(ENDPOINT, json.dumps(body).encode(), header=mode, at=at))
        self.provider.script(say)
        turn = self.provider.answer(Seen("/v1/messages", {}, rewrite.body, json.loads(rewrite.body)))
        assert self.provider.violations == []
        assert not [step for each in rewrite.record.decided for step in each.result.steps if step.status == "failed"]
        reply, exchange = Anthropic().whole(turn), Exchange(self.rewriter, rewrite)
        if entry := exchange.remember([ENDPOINT.wire.reply(reply)]):
            exchange.save(entry)
        return rewrite, reply


def marked(messages):
    """As clients do: the mark moves, and a lone text block turns into a string once it has left."""
    *earlier, last = copy.deepcopy(messages)
    for message in earlier:
        if [block["type"] for block in message["content"]] == ["text"]:
            message["content"] = message["content"][0]["text"]
    last["content"][-1]["cache_control"] = {"type": "ephemeral"}
    return [*earlier, last]


def said(text):
    return {"role": "user", "content": [{"type": "text", "text": text}]}


def play(steps, model, thinks, threads):
    """Yields each call's rewrites by the two sides, and the provider's view of the call that it extends, if any."""
    sides, messages, at = (Side(False), Side(True)), [said("Go.")], 1e9
    points, before, reply_id = [], None, None
    for number, (event, mode) in enumerate(steps):
        at += 7200 if event == "pause" else 5
        if event == "restart":
            sides[0].restart()
        elif event == "fork" and points:
            messages, before, reply_id = [*points[number % len(points)][0], said(f"Or {number}.")], None, None
        elif event in ("edit", "strip thinking"):
            messages, before, reply_id = copy.deepcopy(messages), None, None
            for message in messages:
                message["content"] = [block for block in message["content"] if block["type"] != "thinking"]
            for block in (b for m in messages[2:3] for b in m["content"] if event == "edit" and "content" in b):
                block["content"] = "[cleared]"
        body = {"model": model, "tools": TOOLS, "messages": marked(messages)}
        if threads and reply_id and event != "delta":  # which is then resent in full
            body |= {"thread": {"type": "continue", "previous_message_id": reply_id}, "messages": body["messages"][-1:]}
        elif threads:
            body["thread"] = {"type": "create"}
        say = Say("Running it.", [("Bash", {"command": event})] * (event in OUTPUTS), thinks)
        for _ in range(1 + (event == "retry")):
            (resumed, reply), (full, _) = (side.call(body, mode, at, say) for side in sides)
            yield body, resumed, full, before, sides[0].provider.last
            before = sides[0].provider.last if len(messages) > 1 or event != "retry" else None
        messages, reply_id = [*messages, {"role": "assistant", "content": reply["content"]}], reply["id"]
        if event in OUTPUTS:
            result = {"type": "tool_result", "tool_use_id": reply["content"][-1]["id"], "novelty": number}
            messages.append({"role": "user", "content": [result | {"content": OUTPUTS[event](number)}]})
        else:
            points.append((list(messages), before))
            messages.append(said(f"More {number}."))
    assert [side.store.faults.snapshot() for side in sides] == [{}, {}]


CONVERSATIONS = st.lists(st.tuples(EVENTS, MODES), min_size=8, max_size=30)
MODELS = st.sampled_from([("claude-sonnet-4-5", False), ("claude-sonnet-4-5", False), (BOUND_MODEL, True)])


@settings(max_examples=20)
@given(CONVERSATIONS, MODELS)
def test_the_resumed_and_the_full_path_send_the_same_bytes(steps, model):
    for _, resumed, full, _, _ in play(steps, *model, threads=False):
        assert resumed.body == full.body


@settings(max_examples=20)
@given(CONVERSATIONS, MODELS, st.booleans())
def test_only_text_changes_and_only_a_batch_changes_it_twice(steps, model, threads):
    for body, rewrite, _, before, seen in play(steps, *model, threads):
        if before and not rewrite.has_batch:
            assert seen.history[: len(before.history)] == before.history
            assert (seen.tools, seen.system) == (before.tools, before.system)
        assert not rewrite.has_batch or rewrite.record.mode == "aggressive" or not rewrite.record.rebased
        theirs, ours = (list(Anthropic().read(each)) for each in (body, seen.body))
        theirs, ours = ([item for item in items if item.kind != "thinking"] for items in (theirs, ours))
        assert [item._replace(text="") for item in ours] == [item._replace(text="") for item in theirs]
        for given_, sent in zip(theirs, ours, strict=True):
            assert sent == given_ or (sent.kind != "call" and sent.text.strip() and len(sent.text) < len(given_.text))
        commands = [item.text for item in theirs if item.kind == "call"]
        is_table = theirs[-1].text.startswith("[\n") and commands[-1:] != commands[-2:-1]  # a second run stays whole
        if is_table and rewrite.record.decided and rewrite.record.mode != "lite":
            assert len(ours[-1].text) < len(theirs[-1].text) / 2


def test_those_conversations_do_age_and_do_resume():
    steps = [("./report", "aggressive")] * 14 + [("speak", "aggressive"), ("pause", "aggressive")] * 3
    calls = list(play(steps, "claude-sonnet-4-5", False, threads=False))
    assert any(resumed.has_batch for _, resumed, *_ in calls)
    assert calls[-1][1].record.pieces[0] is calls[-2][1].record.pieces[0]
    assert calls[-1][2].record.pieces[0] is not calls[-2][2].record.pieces[0]


def places(value):
    for key in range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ():
        yield value, key
        yield from places(value[key])


PREAMBLES = {
    "anthropic": {"system": [{"type": "text", "text": "Please help."}], "thread": {"previous_message_id": ""}},
    "chat": {"tools": [{"type": "function", "function": {"name": "mcp_a", "description": "Please note."}}]},
    "responses": {
        "instructions": "Please help.",
        "tools": [{"type": "function", "name": "mcp_a", "description": "A."}],
    },
    "gemini": {
        "systemInstruction": {"parts": [{"text": "Please help."}]},
        "tools": [{"functionDeclarations": [{"name": "mcp_a", "description": "Please note."}]}],
    },
    "converse": {"system": [{"text": "Please help."}], "toolConfig": {"tools": [{"toolSpec": {"name": "mcp_a"}}]}},
}


@pytest.mark.parametrize("wire", WIRES, ids=lambda wire: wire.name)
def test_a_value_of_any_type_in_any_place_is_no_fault_of_ours(tmp_path, wire):
    (config := tmp_path / "all.yaml").write_text(
        "{preserveSystemPrompt: false, mcpDescriptionCompressionEnabled: true, cavemanOutputMode: {enabled: true}}"
    )
    body = json.loads(json.dumps(BODIES[wire.name] | PREAMBLES[wire.name]))
    with closing(memory_store(tmp_path)) as store:
        rewriter = Rewriter(store, LiveSettings(store, config, "aggressive"))
        for principal, (holder, key) in enumerate(list(places(body))):
            right = holder[key]
            for number, holder[key] in enumerate((None, [], {}, 7, "", "x", [7], {"a": 7})):
                content = json.dumps(body).encode()
                rewrite = rewriter.rewrite(
                    Request(endpoints.Endpoint(wire, "localhost"), content, f"{principal} {number}")
                )
                assert not rewrite.changed or isinstance(json.loads(rewrite.body), dict)
            holder[key] = right
        assert store.faults.snapshot() == {}
