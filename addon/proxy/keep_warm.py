"""Hands a finished call to the refresher, with the means to send it again."""

import asyncio
import logging
import math
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial

from mitmproxy import ctx, http

from tersewire.addon.bill.price_table import is_closed
from tersewire.addon.bill.prices import tariffs_for
from tersewire.addon.bill.records import CallRecord
from tersewire.addon.cache.refresher import Watch
from tersewire.addon.cache.threads import History
from tersewire.addon.call.calls import Calls
from tersewire.addon.call.exchange import Exchange
from tersewire.addon.call.headers import HeaderFields
from tersewire.addon.proxy import upstream
from tersewire.addon.wire.cache_rules import refresh_of
from tersewire.addon.wire.encoding import BodyDecoder
from tersewire.addon.wire.endpoints import ANTHROPIC
from tersewire.addon.wire.format import MALFORMED
from tersewire.addon.wire.limits import MAX_REQUEST_BYTES
from tersewire.addon.wire.reader import ReplyReader
from tersewire.addon.wire.usage import Usage

_REPLY_SECONDS = 120
_UNKNOWN_DOLLARS = 10  # for a million input tokens; high, so that the daily limit errs on the safe side

logger = logging.getLogger(__name__)


def keep_warm(calls: Calls, exchange: Exchange, flow: http.HTTPFlow, fields: HeaderFields) -> None:
    """`fields` are the client's own headers."""
    rewrite, visit, call = exchange.rewrite, exchange.rewrite.cache, exchange.rewrite.record
    if not (visit and visit.chosen.keep_warm and visit.prefix and visit.seen.rules.needs_marks):
        return
    calls.refresher.note_call(visit.seen)
    if visit.no_refresh:
        _tell_once(visit.no_refresh)
        return
    body: Callable[[], bytes] = partial(_decoded, rewrite.body, rewrite.request.encoding)
    size = len(rewrite.body)
    if rewrite.envelope.linked:
        if (history := _whole_thread(calls, exchange, body())) is None:
            visit.prefix.line.end()
            _tell_once("the provider holds a part of the history that this proxy has not seen")
            return
        body, size = history.request, history.size
    if visit.prefix.line.next_refresh == math.inf:
        return
    route = upstream.route(flow, [field for field in fields if field[0].lower() != b"content-encoding"])
    host = rewrite.request.endpoint.host
    model = call.model if is_closed(call.model) else rewrite.caches.model_behind(host, call.model)
    record = CallRecord(call.at, call.principal, call.provider, model, call.wire, call.mode, call.source, own=True)
    record.conversation, record.project = call.conversation, call.project
    record.alias = call.model if model != call.model else ""
    tariff = tariffs_for(rewrite.settings, record)["", ()]
    dollars = tariff[0][1].input if tariff else _UNKNOWN_DOLLARS
    allowed = partial(_is_allowed, calls, call, ctx.master.addons.get("gate").access_of(flow))
    send = partial(_refresh, route, body, rewrite.headers)
    calls.refresher.watch(Watch(visit.seen, visit.prefix, record, dollars / 1e6, send, allowed, size))


def _whole_thread(calls: Calls, exchange: Exchange, sent: bytes) -> History | None:
    """None after hidden rounds too: a refresh that differs from what the provider holds is billed as a write."""
    with suppress(*MALFORMED):
        (reply,) = exchange.replies
        answer = ANTHROPIC.resendable({}, reply.messages)
        return calls.refresher.threads.add(exchange.rewrite.request.principal, sent, reply.id, answer)
    return None


@cache
def _tell_once(reason: str) -> None:
    logger.warning("A cache is not kept warm, because %s.", reason)


def _decoded(sent: bytes, encoding: str) -> bytes:
    return BodyDecoder(encoding, MAX_REQUEST_BYTES).feed(sent)


def _is_allowed(calls: Calls, record: CallRecord, has_access: Callable[[], bool]) -> bool:
    overrun = calls.accountant.over_budget(record.principal, record.project)
    is_on_plan = record.meter is not None  # the reply named a plan's limits, whatever the credential looks like
    return has_access() and not (is_on_plan or (overrun and overrun.refuse))


async def _refresh(
    route: upstream.Route, request: Callable[[], bytes], headers: dict[str, str]
) -> tuple[int, Usage | None]:
    status = 0
    with suppress(ConnectionError, TimeoutError, *MALFORMED):
        body = await asyncio.to_thread(lambda: refresh_of(request()))
        async with asyncio.timeout(_REPLY_SECONDS), route.post(body, headers) as (head, chunks):
            if (status := head.status) == 200:
                reader = ReplyReader(ANTHROPIC, head.get(b"content-type"), head.get(b"content-encoding"))
                async for chunk in chunks:
                    reader.feed(chunk)
                reader.feed(b"")
                return status, reader.reply().usage
    return status, None
