"""A reply reads the same whole or streamed, wherever the network cuts it."""

import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import dialects
from tersewire.addon.wire import endpoints
from tersewire.addon.wire.reader import ReplyReader
from tersewire.addon.wire.transcript import CALL, TEXT

FORMATS = [
    (endpoints.ANTHROPIC, dialects.Anthropic()),
    (endpoints.CHAT, dialects.Chat()),
    (endpoints.RESPONSES, dialects.Responses()),
    (endpoints.GEMINI, dialects.Gemini()),
]


def read(wire, content, content_type, step, encoding=""):
    reader = ReplyReader(wire, content_type, encoding)
    for start in range(0, len(content) + step, step):
        reader.feed(content[start : start + step])
    reply = reader.reply()
    parts = wire.parts(reply.messages)
    text = "".join(part.text for part in parts if part.kind is TEXT)
    return text, [(part.text, part.arguments) for part in parts if part.kind is CALL], reply.usage


@pytest.mark.parametrize(("wire", "dialect"), FORMATS)
@given(
    text=st.text(min_size=1), step=st.integers(1, 300), newline=st.sampled_from(["\n", "\r\n"]), zipped=st.booleans()
)
def test_a_stream_gives_what_the_whole_reply_does(wire, dialect, text, step, newline, zipped):
    turn = dialects.Turn("id", "model", text, [("a", "bash", {"command": text})], "signature", 1000, 900)
    lines = (
        event if isinstance(event, str) else json.dumps(event, ensure_ascii=False) for event in dialect.events(turn)
    )
    stream = "".join(f": comment{newline * 2}data: {line}{newline * 2}" for line in lines).encode()
    streamed = read(wire, gzip.compress(stream) if zipped else stream, "text/event-stream", step, "gzip" * zipped)
    assert streamed == read(wire, json.dumps(dialect.whole(turn)).encode(), "application/json", step)
    assert streamed[:2] == (text, [("bash", {"command": text})])
    assert (streamed[2].prompt, streamed[2].cache_read, streamed[2].output) == (1000, 900, 7)


def test_converse_streams():
    events = [
        {"contentBlockIndex": 0, "delta": {"text": "Lo"}},
        {"contentBlockIndex": 0, "delta": {"text": "oking."}},
        {"contentBlockIndex": 1, "start": {"toolUse": {"toolUseId": "a", "name": "bash"}}},
        {"contentBlockIndex": 1, "delta": {"toolUse": {"input": '{"command": "ls"}'}}},
        {"stopReason": "tool_use"},
        {"usage": {"inputTokens": 10, "cacheReadInputTokens": 90, "outputTokens": 7}},
    ]
    stream = b"".join(map(dialects.aws_frame, events))
    text, calls, usage = read(endpoints.CONVERSE, stream, "application/vnd.amazon.eventstream", 7)
    assert (text, calls, usage.prompt) == ("Looking.", [("bash", {"command": "ls"})], 100)
