"""A usual call makes one trip to the store, and is none the less right for that."""

import json
from pathlib import Path
from unittest.mock import patch

from support.talk import TOOLS, json_output
from tersewire.addon.call import ledger
from tersewire.addon.call.rewriter import Rewriter
from tersewire.addon.conversation.request import Request
from tersewire.addon.settings import LiveSettings
from tersewire.addon.store import memory_store
from tersewire.addon.wire import endpoints

ENDPOINT = endpoints.find("api.anthropic.com", "/v1/messages")


def tables_sent(rewriter, turns, mode=""):
    messages = [{"role": "user", "content": "Go."}]
    for turn in range(turns):
        call = {"type": "tool_use", "id": f"call_{turn}", "name": "Bash", "input": {"command": f"curl host/{turn}"}}
        result = {"type": "tool_result", "tool_use_id": call["id"], "content": json_output(f"name{turn}")}
        messages += [{"role": "assistant", "content": [call]}, {"role": "user", "content": [result]}]
    body = json.dumps({"model": "claude-sonnet-4-5", "tools": TOOLS, "messages": messages}).encode()
    return rewriter.rewrite(Request(ENDPOINT, body, header=mode)).body.count(b"[30 rows]")


def test_a_resumed_conversation_reads_only_once_another_process_has_written(monkeypatch):
    monkeypatch.setattr(ledger, "_TRUSTED_SECONDS", 10**6)
    store = memory_store(Path("/nonexistent"))
    ours, other = (Rewriter(store, LiveSettings(store)) for _ in range(2))
    assert tables_sent(ours, 1) == 1
    with patch.object(store.ledger, "read", wraps=store.ledger.read) as read:
        assert [tables_sent(ours, turns) for turns in (2, 3)] == [2, 3]
        assert read.call_count == 0
    assert tables_sent(other, 3, "off") == 0
    assert tables_sent(ours, 4) == 1
