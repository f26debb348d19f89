"""Reads a reply on its way to the client, holding none of it back."""

import asyncio

from mitmproxy import http

from tersewire.addon.proxy.calls import Calls
from tersewire.addon.rewrite.replies import Answer
from tersewire.addon.rewrite.result import Rewrite
from tersewire.addon.wire.format import MALFORMED
from tersewire.addon.wire.reader import ReplyReader


class Tap:
    def __init__(self, calls: Calls, rewrite: Rewrite, headers: http.Headers) -> None:
        self._calls, self._rewrite = calls, rewrite
        self._reader: ReplyReader | None = None
        self._remembered = False
        self._storing: asyncio.Future[None] | None = None
        try:
            wire = rewrite.request.endpoint.wire
            self._reader = ReplyReader(wire, headers.get("content-type", ""), headers.get("content-encoding", ""))
        except MALFORMED as error:
            calls.unreadable(error)

    def __call__(self, data: bytes) -> bytes:
        """Empty `data` ends the reply."""
        if self._reader:
            try:
                self._reader.feed(data)
            except MALFORMED as error:
                self._give_up(error)
        # A client may send its next request as soon as it has seen the last event.
        if self._reader and not self._remembered and (self._reader.turn_ended or not data):
            self._remembered = True
            if answer := self.answer():
                self._storing = self._calls.remember(self._rewrite, answer)
        return data

    async def stored(self) -> None:
        if self._storing:
            await self._storing

    def answer(self) -> Answer | None:
        try:
            return Answer([self._reader.reply()]) if self._reader else None
        except MALFORMED as error:
            self._give_up(error)
            return None

    def _give_up(self, error: Exception) -> None:
        self._reader = None
        self._calls.unreadable(error)
