"""A tool's image can give way to a text, in each format that has room for one there."""

import json

import pytest

from tersewire.addon.wire import endpoints
from tersewire.addon.wire.transcript import IMAGE, TEXT

MARK = {"cache_control": {"type": "ephemeral"}}


def anthropic(*content):
    return {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a", "content": list(content)}]}


def responses(*content):
    return {"type": "function_call_output", "call_id": "a", "output": list(content)}


def converse(*content):
    return {"role": "user", "content": [{"toolResult": {"toolUseId": "a", "content": list(content)}}]}


@pytest.mark.parametrize(
    ("result", "image", "document", "text"),
    [
        (anthropic, {"type": "image", "source": {}, **MARK}, {"type": "document"}, {"type": "text", **MARK}),
        (responses, {"type": "input_image", "image_url": "x"}, {"type": "input_file"}, {"type": "input_text"}),
        (converse, {"image": {"format": "png"}}, {"document": {}}, {}),
    ],
)
def test_the_image_becomes_a_text_and_a_document_stays(result, image, document, text):
    wire, messages = getattr(endpoints, result.__name__.upper()), json.loads(json.dumps([result(image, document)]))
    (found,) = [part for part in wire.parts(messages) if part.key == IMAGE]
    wire.replace_image(found, "gone")
    assert messages == [result(text | {"text": "gone"}, document)]
    assert (wire.parts(messages)[0].kind, found.call_id) == (TEXT, "a")
