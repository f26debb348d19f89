"""Rules 1 and 5 over conversations of any shape, under any run of modes and restarts."""

import json
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.fuzz_targets import WIRES
from support.samples import BODIES
from support.talk import TOOLS, json_output, long_log, source_file
from tersewire.addon.rewrite.request import Request
from tersewire.addon.rewrite.rewriter import Rewriter
from tersewire.addon.runtime import Runtime
from tersewire.addon.wire import endpoints

ENDPOINT = endpoints.find("api.anthropic.com", "/v1/messages")
STEPS = st.tuples(
    st.sampled_from(["cat shop.py", "curl localhost", "./worker", "pytest", "grep -rn x ."]),
    st.sampled_from([source_file(), json_output(), long_log(lines=200), "ok", "\x1b[0m"]) | st.text(min_size=1),
    st.sampled_from(["stacked", "lite", "rtk", "standard", "restart"]),
)


def without_results(message):
    return {**message, "content": [{**block, "content": None} for block in message["content"]]}


@settings(max_examples=25)
@given(st.lists(STEPS, min_size=2, max_size=6))
def test_only_text_changes_and_it_changes_once(steps):
    messages, before = [{"role": "user", "content": [{"type": "text", "text": "Go."}]}], {"messages": []}
    with tempfile.TemporaryDirectory() as folder:
        runtime = Runtime(Path(folder))
        rewriter = Rewriter(runtime)
        for number, (command, output, mode) in enumerate(steps):
            if mode == "restart":
                runtime.close()
                rewriter, mode = Rewriter(runtime := Runtime(Path(folder))), ""
            call = {"type": "tool_use", "id": f"call_{number}", "name": "Bash", "input": {"command": command}}
            result = {"type": "tool_result", "tool_use_id": call["id"], "content": output, "novelty": number}
            messages += [{"role": "assistant", "content": [call]}, {"role": "user", "content": [result]}]
            body = json.dumps({"model": "claude-sonnet-4-5", "tools": TOOLS, "messages": messages}).encode()

            sent = json.loads(rewriter.rewrite(Request(ENDPOINT, body, "local", header=mode)).body)

            assert sent["messages"][: len(before["messages"])] == before["messages"]
            assert sent["tools"] == before.get("tools", sent["tools"])
            assert list(map(without_results, sent["messages"])) == list(map(without_results, messages))
            text = sent["messages"][-1]["content"][0]["content"]
            assert text == output or (text.strip() and len(text) < len(output))
            before = sent
        with closing(runtime):
            assert runtime.faults.snapshot() == {}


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
    with closing(Runtime(tmp_path, config, "aggressive")) as runtime:
        rewriter = Rewriter(runtime)
        for principal, (holder, key) in enumerate(list(places(body))):
            right = holder[key]
            for number, holder[key] in enumerate((None, [], {}, 7, "", "x", [7], {"a": 7})):
                content = json.dumps(body).encode()
                rewrite = rewriter.rewrite(
                    Request(endpoints.Endpoint(wire, "localhost"), content, f"{principal} {number}")
                )
                assert not rewrite.changed or isinstance(json.loads(rewrite.body), dict)
            holder[key] = right
        assert runtime.faults.snapshot() == {}
