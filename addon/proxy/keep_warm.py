"""Hands a finished call to the refresher, with the means to send it again."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from mitmproxy import ctx, http

from tersewire.addon.bill.prices import tariff_of
from tersewire.addon.bill.records import CallRecord
from tersewire.addon.cache.refresher import Watch
from tersewire.addon.call.calls import Calls
from tersewire.addon.call.headers import HeaderFields
from tersewire.addon.conversation.request import Rewrite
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


def keep_warm(calls: Calls, rewrite: Rewrite, flow: http.HTTPFlow, fields: HeaderFields) -> None:
    """`fields` are the client's own headers."""
    visit, call = rewrite.cache, rewrite.record
    if not (visit and visit.chosen.keep_warm and visit.prefix and visit.prefix.cached):
        return
    if visit.no_refresh:
        calls.refresher.decline(visit.no_refresh)
        return
    route = upstream.route(flow, [field for field in fields if field[0].lower() != b"content-encoding"])
    send = partial(_refresh, route, rewrite.body, rewrite.request.encoding, rewrite.headers)
    record = CallRecord(call.at, call.principal, call.provider, call.model, call.wire, call.mode, call.source, own=True)
    record.conversation, record.project = call.conversation, call.project
    tariff = tariff_of(rewrite.settings, call.provider, call.model, call.at)
    dollars = tariff[0][1].input if tariff else _UNKNOWN_DOLLARS
    session = b" ".join(value for name, value in fields if b"session" in name.lower())
    allowed = partial(_is_allowed, calls, record, ctx.master.addons.get("gate").access_of(flow))
    calls.refresher.watch(
        Watch(visit.seen, visit.prefix, record, dollars / 1e6, send, allowed, len(rewrite.body), session)
    )


def _is_allowed(calls: Calls, record: CallRecord, has_access: Callable[[], bool]) -> bool:
    overrun = calls.accountant.over_budget(record.principal, record.project)
    return has_access() and not (overrun and overrun.refuse)


async def _refresh(
    route: upstream.Route, sent: bytes, encoding: str, headers: dict[str, str]
) -> tuple[int, Usage | None]:
    status = 0
    with suppress(ConnectionError, TimeoutError, *MALFORMED):
        body = await asyncio.to_thread(lambda: refresh_of(BodyDecoder(encoding, MAX_REQUEST_BYTES).feed(sent)))
        async with asyncio.timeout(_REPLY_SECONDS), route.post(body, headers) as (head, chunks):
            if (status := head.status) == 200:
                reader = ReplyReader(ANTHROPIC, head.get(b"content-type"), head.get(b"content-encoding"))
                async for chunk in chunks:
                    reader.feed(chunk)
                reader.feed(b"")
                return status, reader.reply().usage
    return status, None
