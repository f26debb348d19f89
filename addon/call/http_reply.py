"""An exchange over HTTP: asks the provider as often as it takes, for one reply to the client."""

from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from functools import partial
from typing import Any

from tersewire.addon.call.exchange import Exchange, TooManyRoundsError
from tersewire.addon.call.headers import COMPRESSION_HEADER, Head, end_to_end, label
from tersewire.addon.retrieval.stream import SplicedStream
from tersewire.addon.store.ledger import Entry
from tersewire.addon.wire import json_text
from tersewire.addon.wire.encoding import BodyDecoder
from tersewire.addon.wire.format import MALFORMED
from tersewire.addon.wire.frames import ServerSentEvents, sse
from tersewire.addon.wire.json_text import Json
from tersewire.addon.wire.limits import MAX_REPLY_BYTES

type Response = tuple[Head, AsyncIterator[bytes]]
# Sends a body, with values to add to some headers. It raises ConnectionError, also while the reply is read.
type Post = Callable[[bytes, dict[str, str]], AbstractAsyncContextManager[Response]]
type Run = Callable[[Callable[[], Any]], Awaitable[Any]]  # where a job may block


class HttpReply:
    def __init__(self, exchange: Exchange, post: Post, run: Run) -> None:
        self._exchange, self._post, self._run = exchange, post, run
        self._stream: SplicedStream | None = None  # once the client has our head, and expects events
        self._bodies: list[Json] = []  # of the rounds so far, if they don't stream
        self._next: bytes | None = None  # the request that is to be sent

    async def pieces(
        self, refusal: tuple[Head, bytes] | None = None, explains_failure: bool = False
    ) -> AsyncGenerator[Head | bytes]:
        """The client's reply: a head, then its body. With a `refusal`, the first request has been made already.

        Raises ConnectionError where the client would have met that without us. With `explains_failure`, one before the
        reply's head becomes a 502.
        """
        exchange, has_begun = self._exchange, False
        self._next = await self._remedy(*refusal) if refusal else exchange.rewrite.body
        try:
            while (body := self._next) is not None:
                self._next = None
                async with self._post(body, exchange.rewrite.headers) as (head, chunks):
                    exchange.heard(head)
                    if exchange.may_remedy(head):
                        content = b"".join([chunk async for chunk in chunks])
                        refusal = refusal or (head, content)  # the client is told of the first
                        self._next = await self._remedy(*refusal)
                        continue
                    refusal = None
                    async for piece in self._round(head, chunks):
                        has_begun = True
                        yield self._labelled(piece) if isinstance(piece, Head) else piece
        except (ConnectionError, TooManyRoundsError) as error:
            if not exchange.replies and (has_begun or not explains_failure):
                raise
            for piece in self.failure(502, f"Tersewire: {error}."):
                yield piece
            return
        if refusal and self._stream:
            for piece in self.failure(refusal[0].status, _error_in(*refusal)):
                yield piece
        elif refusal:
            yield self._labelled(refusal[0])
            yield refusal[1]

    async def _remedy(self, head: Head, content: bytes) -> bytes | None:
        following: bytes | None = await self._run(partial(self._exchange.remedy, head, content))
        return following

    async def _round(self, head: Head, chunks: AsyncIterator[bytes]) -> AsyncIterator[Head | bytes]:
        exchange = self._exchange
        if head.status == 200 and exchange.rewrite.uncommitted:
            await self._run(exchange.accepted)
        if head.status != 200 and self._stream:
            error = _error_in(head, b"".join([chunk async for chunk in chunks]))
            for failure in self.failure(head.status, error):
                yield failure
            return
        if head.status != 200 or not exchange.is_spliced:
            pieces = self._passed_on(head, chunks)
        elif self._stream or "json" not in head.get(b"content-type"):
            pieces = self._streamed_round(head, chunks)
        else:
            pieces = self._whole_round(head, chunks)
        async for piece in pieces:
            yield piece

    async def _passed_on(self, head: Head, chunks: AsyncIterator[bytes]) -> AsyncIterator[Head | bytes]:
        yield head
        async for chunk in chunks:
            if chunk:
                await self._save(self._exchange.feed(chunk))
                yield chunk
        await self._save(self._exchange.feed(b""))

    async def _streamed_round(self, head: Head, chunks: AsyncIterator[bytes]) -> AsyncIterator[Head | bytes]:
        exchange, frames, ending = self._exchange, ServerSentEvents(), list[bytes]()
        if self._stream is None:
            self._stream = exchange.new_stream()
            yield head.decoded()
        stream = self._stream
        async for chunk in _decoded(head, chunks):
            shown: list[bytes] = []
            for frame in frames.feed(chunk):
                events = stream.split(frame.event) if frame.event else ()
                now, later = (
                    ([frame.raw if each is frame.event else sse(each)] if each else [] for each in events)
                    if events
                    else ([frame.raw], [])
                )
                (ending if ending else shown).extend(now)
                ending += later
            await self._save(exchange.signatures_in(stream.assembler))
            yield b"".join(shown)
        if await self._after(partial(exchange.follow_up, stream.reply(), stream.assembler.done)):
            stream.next_round()
        else:
            yield b"".join(ending)

    async def _whole_round(self, head: Head, chunks: AsyncIterator[bytes]) -> AsyncIterator[Head | bytes]:
        exchange, wire = self._exchange, self._exchange.rewrite.wire
        content = b"".join([chunk async for chunk in _decoded(head, chunks)])
        try:
            self._bodies.append(json_text.loads(content))
            if await self._after(partial(exchange.follow_up, wire.reply(self._bodies[-1]), True)):
                return
            merged = exchange.new_stream().splicer.merge(self._bodies)
            content = content if merged == self._bodies[-1] else json_text.dumps(merged)
        except MALFORMED as error:
            exchange.unreadable(error)
        yield head.decoded()
        yield content

    async def _after(self, follow_up: Callable[[], bytes | None]) -> bool:
        """Says whether there is a further round."""
        self._next = await self._run(follow_up)
        if self._next is None:
            await self._save(self._exchange.remember())
        return self._next is not None

    async def _save(self, entry: Entry | None) -> None:
        if entry:
            await self._run(partial(self._exchange.save, entry))

    def _labelled(self, head: Head) -> Head:
        ours = COMPRESSION_HEADER.encode(), label(self._exchange.rewrite).encode()
        return Head(head.status, [*end_to_end(head.fields), ours])

    def failure(self, status: int, error: Json) -> list[Head | bytes]:
        """`error` is the provider's own, or a message."""
        if self._stream:
            return [sse(self._stream.splicer.error_event(status, error))]
        body = self._exchange.new_stream().splicer.error_body(status, error)
        return [Head(status, [(b"content-type", b"application/json")]), json_text.dumps(body)]


def _error_in(head: Head, content: bytes) -> Json:
    try:
        content = BodyDecoder(head.get(b"content-encoding"), MAX_REPLY_BYTES).feed(content)
        error = json_text.loads(content)["error"]
    except MALFORMED:
        error = None
    return error or content[:1000].decode(errors="replace") or "The provider answered with an error."


async def _decoded(head: Head, chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """Ends with empty bytes."""
    try:
        decoder = BodyDecoder(head.get(b"content-encoding"), MAX_REPLY_BYTES)
        async for chunk in chunks:
            if decoded := decoder.feed(chunk):
                yield decoded
    except ValueError as error:
        raise ConnectionError(f"the provider's reply could not be decoded ({error})") from error
    yield b""
