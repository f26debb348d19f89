import json
import sqlite3
from contextlib import closing
from hashlib import md5

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.talk import Talk, json_output, long_log, source_file
from tersewire.addon.control.preview_report import report
from tersewire.addon.replay.offline import Pair
from tersewire.engines.pipeline import Compressed

ROWS = json_output()
PROSE = "I would really just like you to basically check the build, please, in order to make sure that it works."
CALL = {"id": "1", "type": "function", "function": {"name": "fetch", "arguments": "{}"}}
REQUESTS = {
    "chat": {
        "messages": [
            {"role": "assistant", "tool_calls": [CALL]},
            {"role": "tool", "tool_call_id": "1", "content": ROWS},
        ]
    },
    "anthropic": {
        "messages": [{"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": ROWS}]}]
    },
    "responses": {"input": [{"type": "function_call_output", "call_id": "1", "output": ROWS}]},
    "gemini": {
        "contents": [{"role": "user", "parts": [{"functionResponse": {"name": "f", "response": {"output": ROWS}}}]}]
    },
    "converse": {
        "messages": [{"role": "user", "content": [{"toolResult": {"toolUseId": "1", "content": [{"text": ROWS}]}}]}]
    },
}


@pytest.fixture
def preview(control):
    def post(**body):
        return control.api("POST", "/api/compression/preview", json=body).json()

    return post


def test_it_shows_what_the_proxy_sends(control, provider, preview):
    talk = Talk(control, provider)
    talk.run("curl api/orders", ROWS)
    talk.read("shop.py", source_file())
    talk.read("shop.py", source_file())
    sent, shown = talk.finish(), preview(request=talk.body)
    assert [block["compressed"] for block in shown["blocks"] if block["role"] == "tool"] == sent
    assert preview(text=ROWS, command="curl api/orders")["compressed"] == f"tool: {sent[0]}"
    assert {"headroom", "session-dedup"} <= set(shown["techniquesUsed"]) and shown["preservedBlocks"][0][
        "kind"
    ] == "file"
    assert shown["engineBreakdown"][-1]["compressedTokens"] == shown["compressedTokens"] < shown["originalTokens"]


@pytest.mark.parametrize("wire", REQUESTS)
def test_a_request_may_be_in_any_format(preview, wire):
    assert "headroom" in preview(request=REQUESTS[wire])["techniquesUsed"]


def test_omniroutes_arguments_choose_what_runs(preview):
    messages = [
        {"role": "system", "content": PROSE},
        {"role": "user", "content": PROSE},
        {"role": "tool", "content": ROWS},
    ]
    assert preview(messages=messages)["techniquesUsed"][-1] == "headroom"
    assert preview(messages=messages, mode="off")["tokensSaved"] == 0
    assert preview(messages=messages, engineId="caveman")["techniquesUsed"] == ["caveman"]
    assert preview(messages=messages, pipeline=["headroom", "caveman"])["compressed"].startswith(f"system: {PROSE}\n")
    off = {"cavemanConfig": {"minMessageLength": 999}}
    assert preview(messages=messages, engineId="caveman", config=off)["tokensSaved"] == 0


def test_aging_shows_as_a_step_of_its_own(preview):
    messages = [{"role": "user", "content": "Run the jobs."}]
    for n in range(30):  # long enough for a batch to repay the cache's rewrite
        call = {"id": str(n), "function": {"name": "bash", "arguments": json.dumps({"command": f"./job{n}"})}}
        output = "".join(
            f"{md5(b'%d %d' % (n, k)).hexdigest()[: k % 9 + 3]} is done " * (k % 3 + 1) + "\n" for k in range(150)
        )
        messages += (
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": str(n), "content": output},
        )
    shown = preview(messages=messages, mode="aggressive")
    assert shown["engineBreakdown"][-1]["engine"] == "aging" and shown["engineBreakdown"][-1]["savingsPercent"] > 0


def test_it_changes_no_state(control, preview):
    def state():
        control.api("GET", "/api/context/calls")
        with closing(sqlite3.connect(control.data_dir / "tersewire.db")) as db:
            return list(db.iterdump()), sorted(control.data_dir.rglob("*"))

    before, config = state(), {"rtkConfig": {"rawOutputRetention": "always"}}
    assert "[CCR retrieve" in preview(text=json_output(rows=400), command="curl api", mode="rtk")["compressed"]
    preview(text=long_log(), command="docker logs api", mode="rtk", config=config)
    preview(messages=[{"role": "user", "content": PROSE * 200}], mode="llmlingua")
    assert state() == before


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({}, "give one of"),
        ({"text": "a", "mode": "agressive"}, "did you mean 'aggressive'"),
        ({"request": {"messages": 3}}, "malformed"),
    ],
)
def test_a_wrong_request_is_explained(preview, body, cause):
    assert cause in preview(**body)["error"]


@pytest.mark.parametrize("wrong", [None, 3, [], {}])
def test_a_field_of_the_wrong_type_is_no_fault_of_the_servers(control, wrong):
    text = {"role": "user", "content": [{"type": "text", "text": wrong}]}
    call = {"role": "assistant", "tool_calls": [{"id": wrong, "function": {"name": wrong, "arguments": "{}"}}]}
    for messages in [text], [call, {"role": "tool", "tool_call_id": wrong, "content": "ok"}]:
        assert control.api("POST", "/api/compression/preview", json={"messages": messages}).status_code in (200, 400)


def test_a_lone_surrogate_stays(control):
    reply = control.api("POST", "/api/compression/preview", content=json.dumps({"text": "a \ud83d b"}))
    assert reply.json()["compressed"] == "tool: a \ud83d b"


@given(st.text("ab\n"), st.text("ab\n"))
def test_the_diff_gives_back_both_texts(original, sent):
    diff = report([Pair("tool", original, Compressed(sent))], lambda texts: list(map(len, texts)))["diff"]
    assert "".join(part["text"] for part in diff if part["type"] != "added") == original
    assert "".join(part["text"] for part in diff if part["type"] != "removed") == sent
