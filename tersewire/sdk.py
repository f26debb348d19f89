"""Tersewire inside your own program, with no proxy and no certificate. docs/python.md has examples."""

import asyncio
import atexit
import os
import threading
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator, Mapping
from concurrent.futures import Future
from contextlib import asynccontextmanager, closing
from functools import partial
from pathlib import Path
from typing import Any, Self

import httpx2
from msgspec.structs import replace

from tersewire.addon.call.calls import Calls
from tersewire.addon.call.exchange import Exchange
from tersewire.addon.call.headers import Head, end_to_end, request_from, with_values
from tersewire.addon.call.http_reply import HttpReply, Post, Response, Run
from tersewire.addon.conversation.request import Request
from tersewire.addon.data_dir import default_data_dir
from tersewire.addon.settings import LiveSettings, SettingsError
from tersewire.addon.settings.plan import Target
from tersewire.addon.store import open_store
from tersewire.addon.wire.transcript import parsed_arguments
from tersewire.engines import pipeline
from tersewire.engines.blocks import Block, Call
from tersewire.engines.contract import Context

__all__ = ["SettingsError", "Tersewire"]


class Tersewire:
    """One for the whole program. It is safe to use from any thread or event loop, and after a fork."""

    def __init__(
        self,
        mode: str | None = None,
        *,
        config: str | Path | None = None,
        data_dir: str | Path | None = None,
        database: str = "",
        project: str = "",
    ) -> None:
        """The arguments are those of `tersewire run`. Raises SettingsError for a wrong mode or settings file."""
        folder = Path(data_dir or default_data_dir()).expanduser().absolute()
        self._start = partial(_Background, folder, database, Path(config) if config else None, mode)
        self._project, self._lock = project, threading.Lock()
        self._running: _Background | None = self._start()
        atexit.register(self.close)

    def transport(self, client: httpx2.Client | None = None) -> httpx2.BaseTransport:
        """For an `httpx2.Client`. Requests leave by `client`, if you need your own proxy, trust or limits."""
        return _Transport(self, client or httpx2.Client())

    def async_transport(self, client: httpx2.AsyncClient | None = None) -> httpx2.AsyncBaseTransport:
        """The same for an `httpx2.AsyncClient`."""
        return _AsyncTransport(self, client or httpx2.AsyncClient())

    def compress(
        self, text: str, *, command: str = "", tool: str = "tool", arguments: Mapping[str, Any] | str | None = None
    ) -> str:
        """One tool result, shortened. Name the shell `command` that printed it, or the `tool` and its `arguments`.

        The arguments may be JSON text, as OpenAI's SDK gives them.
        """
        if not isinstance(text, str):
            raise TypeError(f"compress takes the result as a str, not as {type(text).__name__}")
        settings = self._background.calls.settings
        plan, given = settings.plan(Target()), arguments if isinstance(arguments, str) else dict(arguments or {})
        call = Call("Bash", {"command": command}) if command else Call(tool, parsed_arguments(given))
        context = Context(data_dir=settings.store.data_dir, project_dir=Path.cwd())
        context = replace(context, excluded=plan.excluded, tool_kinds=plan.tool_kinds)
        return pipeline.compress(Block("tool", text, call), plan.steps, context).text

    def summary(self) -> str:
        """The line that `tersewire run` ends with, for this process's calls."""
        background = self._background
        background.submit(asyncio.sleep(0)).result()  # after the calls that have just ended
        return background.calls.accountant.summary()

    def close(self) -> None:
        """Stores the last figures. It is also called when the program exits."""
        atexit.unregister(self.close)
        with self._lock:
            running, self._running = self._running, None
        if running and running.process == os.getpid():
            running.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    @property
    def _background(self) -> "_Background":
        with self._lock:
            if self._running is None or self._running.process != os.getpid():  # threads don't survive a fork
                self._running = self._start()
            return self._running

    def _claim(self, outgoing: httpx2.Request) -> Request | None:
        """If it is a call to a model, gives it without its content."""
        request = request_from(outgoing.url.host, outgoing.url.raw_path.decode(), outgoing.headers)
        return replace(request, project=self._project) if request and outgoing.method == "POST" else None


class _Background:
    """The proxy's own handling of calls, on an event loop of its own."""

    def __init__(self, data_dir: Path, database: str, config: Path | None, mode: str | None) -> None:
        store = open_store(data_dir, url=database)
        self.process, self.calls = os.getpid(), Calls(store, LiveSettings(store, config, mode))
        self.loop = asyncio.new_event_loop()
        threading.Thread(target=self.loop.run_forever, name="tersewire", daemon=True).start()
        self.calls.start()

    def submit[T](self, work: Coroutine[Any, Any, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(work, self.loop)

    def close(self) -> None:
        async def stop() -> None:
            self.calls.stop()

        self.submit(stop()).result()
        self.loop.call_soon_threadsafe(self.loop.stop)


class _Reply(httpx2.SyncByteStream, httpx2.AsyncByteStream):
    """The pieces of one reply, and the call's record at their end."""

    def __init__(self, background: _Background, exchange: Exchange, post: Post, run: Run) -> None:
        self._background, self._exchange = background, exchange
        self._pieces = HttpReply(exchange, post, run).pieces()
        self._status: int | None = 0

    async def response(self) -> httpx2.Response:
        try:
            head = await anext(self._pieces)
        except BaseException:
            await self.aclose()
            raise
        assert isinstance(head, Head)
        self._status = head.status
        return httpx2.Response(head.status, headers=head.fields, stream=self)

    def __iter__(self) -> Iterator[bytes]:
        while (chunk := _at_once(self._chunk())) is not None:
            yield chunk

    async def __aiter__(self) -> AsyncIterator[bytes]:
        while (chunk := await self._chunk()) is not None:
            yield chunk

    def close(self) -> None:
        _at_once(self.aclose())

    async def aclose(self) -> None:
        status, self._status = self._status, None
        if status is not None:
            await self._pieces.aclose()
            self._background.loop.call_soon_threadsafe(self._background.calls.close, self._exchange, status)

    async def _chunk(self) -> bytes | None:
        piece = await anext(self._pieces, None)
        assert not isinstance(piece, Head)
        return piece


class _Transport(httpx2.BaseTransport):
    def __init__(self, owner: Tersewire, client: httpx2.Client) -> None:
        self._owner, self._client = owner, client

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        if (claimed := self._owner._claim(request)) is None:
            return self._client.send(request, stream=True)
        background = self._owner._background
        exchange = background.submit(background.calls.open(replace(claimed, content=request.read()))).result()
        return _at_once(_Reply(background, exchange, partial(self._post, request), _in_place).response())

    def close(self) -> None:
        self._client.close()

    @asynccontextmanager
    async def _post(self, request: httpx2.Request, body: bytes, added: dict[str, str]) -> AsyncIterator[Response]:
        async def chunks() -> AsyncIterator[bytes]:
            assert isinstance(response.stream, httpx2.SyncByteStream)
            for chunk in response.stream:
                yield chunk

        with closing(self._client.send(_with_body(request, body, added), stream=True)) as response:
            yield Head(response.status_code, response.headers.raw), chunks()


class _AsyncTransport(httpx2.AsyncBaseTransport):
    def __init__(self, owner: Tersewire, client: httpx2.AsyncClient) -> None:
        self._owner, self._client = owner, client

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        if (claimed := self._owner._claim(request)) is None:
            return await self._client.send(request, stream=True)
        background, claimed = self._owner._background, replace(claimed, content=await request.aread())
        exchange = await asyncio.wrap_future(background.submit(background.calls.open(claimed)))
        return await _Reply(background, exchange, partial(self._post, request), asyncio.to_thread).response()

    async def aclose(self) -> None:
        await self._client.aclose()

    @asynccontextmanager
    async def _post(self, request: httpx2.Request, body: bytes, added: dict[str, str]) -> AsyncIterator[Response]:
        response = await self._client.send(_with_body(request, body, added), stream=True)
        try:
            assert isinstance(response.stream, httpx2.AsyncByteStream)
            yield Head(response.status_code, response.headers.raw), aiter(response.stream)
        finally:
            await response.aclose()


def _with_body(request: httpx2.Request, body: bytes, added: dict[str, str]) -> httpx2.Request:
    headers = with_values(end_to_end(request.headers.raw), added)
    return httpx2.Request("POST", request.url, headers=headers, content=body, extensions=request.extensions)


async def _in_place(job: Callable[[], Any]) -> Any:
    return job()


def _at_once[T](work: Coroutine[Any, Any, T]) -> T:
    """Runs a coroutine that blocks and never waits, so that both transports share one round loop."""
    try:
        work.send(None)
    except StopIteration as end:
        result: T = end.value
        return result
    raise RuntimeError("a blocking call waited for an event loop")
