"""What a call's replies say of its bill: the usage, the model that really answered, and a failure after a 200."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from tersewire.addon.bill import tokens
from tersewire.addon.bill.price_table import REGIONAL, is_closed
from tersewire.addon.bill.records import CallRecord
from tersewire.addon.wire.json_text import Json
from tersewire.addon.wire.transcript import Reply
from tersewire.addon.wire.usage import MAX_DOLLARS, Usage

_REGIONAL_HOST = re.compile(
    r"[a-z]{2}\.api\.openai\.com|(?!global-).+-aiplatform\.googleapis\.com|.+\.rep\.googleapis\.com"
)
# A host's folder or vendor before a model's name, and its date, version or routing hint after.
_AROUND_A_NAME = re.compile(
    r"^.*/|^(?:[a-z-]+\.)+(?=[a-z])|[@:\[].*|-v\d(?=:)|-(?:\d{8}|\d{4}-\d\d-\d\d|\d{3,4}|latest)\b"
)
_NOT_WRITTEN = re.compile(r"[sS]ignature|encrypted|redacted|(?:^|_)id$|^(?:type|role|status|format|phase|data|result)$")
_MAX_DEPTH = 50


def complete(call: CallRecord, replies: Sequence[Reply], host: str, header: Callable[[bytes], str]) -> None:
    """`call` has its HTTP status, and `header` reads the last reply's."""
    if not replies:
        return
    call.status = replies[-1].error or call.status
    named = replies[0].model
    if not is_closed(call.model) and not _is_another(named, call.model):
        named = header(b"x-litellm-model-name")  # it writes the alias into the reply
    if _is_another(named, call.model):
        call.alias, call.model = call.model, named
    regional = (REGIONAL,) if _REGIONAL_HOST.fullmatch(host) else ()

    def as_billed(usage: Usage) -> Usage:
        model = usage.model if _is_another(usage.model, call.model) else ""
        return replace(usage, model=model, terms=usage.terms + regional, besides=tuple(map(as_billed, usage.besides)))

    call.usages = [as_billed(each) if regional or each.model or each.besides else each for each in map(_usage, replies)]
    with suppress(ValueError):
        if len(replies) == 1 and 0 < (cost := float(header(b"x-litellm-response-cost") or 0)) < MAX_DOLLARS:
            call.usages = [replace(call.usages[0], cost=cost)]


@lru_cache(256)
def _is_another(named: str, asked: str) -> bool:
    def plain(model: str) -> str:
        return _AROUND_A_NAME.sub("", model[:200].lower()).replace(".", "-")

    return bool(named) and plain(named) != plain(asked)


def _usage(reply: Reply) -> Usage:
    """With our own count of the output, where the provider gave none or the reply broke off before it."""
    usage = reply.usage or Usage()
    if reply.is_counted and usage.prompt:
        return usage
    written = tokens.estimate(" ".join(_texts(reply.messages)) + reply.unfinished)
    return replace(usage, output=written, is_estimate=True) if written > usage.output else usage


def _texts(node: Json, depth: int = 0) -> Iterator[str]:
    if isinstance(node, str):
        yield node
    elif isinstance(node, list | dict) and depth < _MAX_DEPTH:
        values = node if isinstance(node, list) else (node[key] for key in node if not _NOT_WRITTEN.search(key))
        for value in values:
            yield from _texts(value, depth + 1)
