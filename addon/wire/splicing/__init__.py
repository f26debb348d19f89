"""Makes one reply of several, with no trace of the tools whose calls lay between them."""

from collections.abc import Container

from tersewire.addon.wire.format import Format
from tersewire.addon.wire.splicing.anthropic import AnthropicSplicer
from tersewire.addon.wire.splicing.chat import ChatSplicer
from tersewire.addon.wire.splicing.gemini import GeminiSplicer
from tersewire.addon.wire.splicing.responses import ResponsesSplicer
from tersewire.addon.wire.splicing.splicer import Splicer

_SPLICERS: dict[str, type[Splicer]] = {
    "anthropic": AnthropicSplicer,
    "chat": ChatSplicer,
    "responses": ResponsesSplicer,
    "gemini": GeminiSplicer,
}


def splicer_for(wire: Format, hidden: Container[str], deferred: Container[str] = ()) -> Splicer:
    return _SPLICERS[wire.name](hidden, deferred)
