"""An HTTP call that offers our retrieve tool: asks the provider as often as it takes, for one reply to the client."""

from collections.abc import AsyncIterator
from typing import TYPE_CHECKING, Protocol

from tersewire.addon.proxy.calls import Calls
from tersewire.addon.proxy.upstream import HeaderFields, Route, end_to_end
from tersewire.addon.rewrite.replies import Answer
from tersewire.addon.rewrite.result import Rewrite
from tersewire.addon.rewrite.retrievals import Retrievals, TooManyRoundsError
from tersewire.addon.wire import json_text
from tersewire.addon.wire.encoding import Decoder
from tersewire.addon.wire.format import MALFORMED
from tersewire.addon.wire.frames import Frame, ServerSentEvents, sse
from tersewire.addon.wire.json_text import Json
from tersewire.addon.wire.limits import MAX_REPLY_BYTES
from tersewire.addon.wire.splicing import splicer_for
from tersewire.addon.wire.transcript import Reply
from tersewire.engines.markers import RETRIEVE_TOOL

if TYPE_CHECKING:
    from httpx2 import Response

_JSON = (b"content-type", b"application/json")


class Client(Protocol):
    def start(self, status: int, headers: HeaderFields) -> None: ...

    async def send(self, data: bytes) -> None: ...


class SplicedCall:
    def __init__(self, calls: Calls, rewrite: Rewrite, route: Route) -> None:
        self.calls, self.rewrite, self._route = calls, rewrite, route
        self._wire = rewrite.request.endpoint.wire
        self._retrievals = Retrievals(calls.runtime, rewrite)
        self._splicer = splicer_for(self._wire, RETRIEVE_TOOL)
        self._streaming = False  # the client has our head, and expects events
        self._bodies: list[Json] = []  # of the rounds so far, if they don't stream

    def answer(self) -> Answer | None:
        return self._retrievals.answer() if self._retrievals.replies else None

    async def run(self, client: Client) -> None:
        """Raises ConnectionError if the first reply breaks off."""
        body: bytes | None = self.rewrite.body
        try:
            while body is not None:
                async with self._route.post(body) as response:
                    is_refusal = response.status_code == 400 and not self._retrievals.replies
                    if not (is_refusal and await self._resend(client)):
                        body = await self._round(response, client)
                    else:
                        body = None
        except (ConnectionError, TooManyRoundsError) as error:
            if self._streaming and not self._retrievals.replies:
                raise
            await self._fail(client, 502, f"Tersewire: {error}.")

    async def _resend(self, client: Client) -> bool:
        """The safety net. Says whether the provider took the client's own bytes."""
        async with self._route.post(self.rewrite.request.content) as response:
            if response.status_code != 200:
                return False
            self.rewrite = await self.calls.leave_conversation(self.rewrite)
            self._retrievals = Retrievals(self.calls.runtime, self.rewrite)
            await self._round(response, client)
            return True

    async def _round(self, response: "Response", client: Client) -> bytes | None:
        """Gives the next round's request, if there is one."""
        if response.status_code != 200 and self._streaming:
            await self._fail(client, response.status_code, _error_in(await _whole(response)))
        elif response.status_code != 200:
            client.start(response.status_code, end_to_end(response.headers.raw))
            async for chunk in response.aiter_raw():
                await client.send(chunk)
        elif self._streaming or "json" not in response.headers.get("content-type", ""):
            return await self._streamed_round(response, client)
        else:
            return await self._whole_round(response, client)
        return None

    async def _streamed_round(self, response: "Response", client: Client) -> bytes | None:
        if not self._streaming:
            client.start(200, _decoded_headers(response))
            self._streaming = True
        frames, assembler, ending = ServerSentEvents(), self._wire.assembler(), list[bytes]()
        async for chunk in _decoded(response):
            shown = []
            for frame in frames.feed(chunk):
                try:
                    if frame.event:
                        assembler.feed(frame.event)
                    now, later = self._splice(frame, bool(ending))
                except MALFORMED as error:
                    self.calls.unreadable(error)
                    now, later = [frame.raw], []
                shown += now
                ending += later
            await client.send(b"".join(shown))
        try:
            reply = self._wire.reply(assembler.body())
        except MALFORMED:
            reply = Reply()
        if following := await self._after(reply, assembler.done):
            self._splicer.next_round()
            return following
        await client.send(b"".join(ending))
        return None

    def _splice(self, frame: Frame, is_ending: bool) -> tuple[list[bytes], list[bytes]]:
        """What the client gets now, and what it gets only if this round is the last."""
        if frame.event is None:
            return ([], [frame.raw]) if is_ending else ([frame.raw], [])
        now, later = (
            [frame.raw if event is frame.event else sse(event)] if event else []
            for event in self._splicer.split(frame.event)
        )
        return ([], now + later) if is_ending else (now, later)

    async def _whole_round(self, response: "Response", client: Client) -> bytes | None:
        content = await _whole(response)
        try:
            self._bodies.append(json_text.loads(content))
            if following := await self._after(self._wire.reply(self._bodies[-1]), True):
                return following
            merged = self._splicer.merge(self._bodies)
            content = content if merged == self._bodies[-1] else json_text.dumps(merged)
        except MALFORMED as error:
            self.calls.unreadable(error)
        client.start(200, _decoded_headers(response))
        await client.send(content)
        return None

    async def _after(self, reply: Reply, is_complete: bool) -> bytes | None:
        following = await self.calls.workers.run(lambda: self._retrievals.follow_up(reply, is_complete))
        if following is None and (storing := self.calls.remember(self.rewrite, self._retrievals.answer())):
            await storing
        return following

    async def _fail(self, client: Client, status: int, error: Json) -> None:
        """`error` is the provider's own, or a message."""
        if self._streaming:
            await client.send(sse(self._splicer.error_event(status, error)))
        else:
            client.start(status, [_JSON])
            await client.send(json_text.dumps(self._splicer.error_body(status, error)))


def _error_in(content: bytes) -> Json:
    try:
        error = json_text.loads(content)["error"]
    except MALFORMED:
        error = None
    return error or content[:1000].decode(errors="replace") or "The provider answered with an error."


def _decoded_headers(response: "Response") -> HeaderFields:
    return [field for field in end_to_end(response.headers.raw) if field[0].lower() != b"content-encoding"]


async def _decoded(response: "Response") -> AsyncIterator[bytes]:
    """Ends with empty bytes."""
    try:
        decoder = Decoder(response.headers.get("content-encoding", ""), MAX_REPLY_BYTES)
        async for chunk in response.aiter_raw():
            if decoded := decoder.feed(chunk):
                yield decoded
    except ValueError as error:
        raise ConnectionError(f"the provider's reply could not be decoded ({error})") from error
    yield b""


async def _whole(response: "Response") -> bytes:
    return b"".join([chunk async for chunk in _decoded(response)])
