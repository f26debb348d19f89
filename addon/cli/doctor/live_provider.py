"""The user's real provider, as `doctor --live` calls it: directly, or through Tersewire, and seeing what went out."""

import re
import time
from contextlib import closing
from dataclasses import dataclass

import httpx2

from tersewire.addon.bill.price_table import PERIOD_SECONDS, look_up
from tersewire.addon.wire import endpoints, json_text
from tersewire.addon.wire.format import MALFORMED
from tersewire.addon.wire.json_text import Json
from tersewire.addon.wire.transcript import Reply
from tersewire.addon.wire.usage import Usage
from tersewire.engines.masking import redact
from tersewire.sdk import Tersewire

_PATIENCE_SECONDS = 180
_QUOTED_CHARS = 200
_ID = re.compile(r"\b(?=[\w*-]*[\d*])[\w*-]{20,}")  # of an account or a workspace, or a half-hidden key


class NoAnswerError(Exception):
    """A call got no usable reply. The text says why, and holds no secret."""

    def __init__(self, reason: str, status: int = 0) -> None:
        super().__init__(reason)
        self.status = status


@dataclass(frozen=True, slots=True)
class Crossing:
    """One request as the provider got it, and its answer."""

    sent: bytes
    response: httpx2.Response


@dataclass(frozen=True, slots=True)
class Provider:
    name: str
    url: str
    key: str
    model: str

    @property
    def headers(self) -> dict[str, str]:
        if self.name == "openai":
            return {"authorization": f"Bearer {self.key}"}
        return {"x-api-key": self.key, "anthropic-version": "2023-06-01"}

    @property
    def is_makers_own(self) -> bool:
        return httpx2.URL(self.url).host == f"api.{self.name}.com"

    def dollars(self, usages: list[Usage]) -> float | None:
        """At list prices, if the model has any."""
        schedule = look_up((self.name, self.model, (), int(time.time() // PERIOD_SECONDS * PERIOD_SECONDS)))
        if not (schedule and schedule[0][1]):
            return None
        rates = schedule[0][1][0][1]
        kinds = ("input", "output", "cache_read", "cache_write", "cache_write_1h")
        return sum(getattr(usage, kind) * rates.get(kind, rates["input"]) for usage in usages for kind in kinds) / 1e6


class Line:
    """Its calls raise NoAnswerError."""

    def __init__(self, provider: Provider, tersewire: Tersewire) -> None:
        self.provider, self.crossings = provider, list[Crossing]()
        self.wire = endpoints.ANTHROPIC if provider.name == "anthropic" else endpoints.RESPONSES
        self._direct = httpx2.Client(timeout=_PATIENCE_SECONDS, event_hooks={"response": [self._note]})
        self._rewritten = httpx2.Client(timeout=_PATIENCE_SECONDS, transport=tersewire.transport(self._direct))

    def close(self) -> None:
        self._rewritten.close()

    @property
    def usages(self) -> list[Usage]:
        taken = (self.reply_to(each) for each in self.crossings if each.response.status_code == httpx2.codes.OK)
        return [reply.usage for reply in taken if reply.usage]

    def directly(self, body: Json, headers: dict[str, str] | None = None) -> Reply:
        return self._post(self._direct, body, headers or {})[0]

    def through_us(self, body: Json, headers: dict[str, str] | None = None) -> tuple[Reply, list[Crossing]]:
        """A refusal that the safety net would hide from an agent counts here."""
        return self._post(self._rewritten, body, headers or {})

    def reply_to(self, crossing: Crossing) -> Reply:
        return self._read(crossing.response)

    def _post(self, client: httpx2.Client, body: Json, headers: dict[str, str]) -> tuple[Reply, list[Crossing]]:
        before, content = len(self.crossings), json_text.dumps(body | {"model": self.provider.model})
        headers = headers | self.provider.headers | {"content-type": "application/json"}
        try:
            response = client.post(self.provider.url, content=content, headers=headers)
        except (httpx2.HTTPError, OSError) as error:
            raise NoAnswerError(f"The provider can't be reached ({type(error).__name__}).") from None
        crossings = self.crossings[before:]
        for each in (*(crossing.response for crossing in crossings), response):
            if each.status_code != httpx2.codes.OK:
                raise NoAnswerError(f"HTTP {each.status_code}: {self._complaint(each)}", each.status_code)
        if "x-omniroute-compression" in crossings[0].response.headers:
            raise NoAnswerError('Another Tersewire is in the way. Run: eval "$(tersewire env --unset)"')
        if not (reply := self._read(response)).usage:
            raise NoAnswerError("The reply has no figures of usage.")
        return reply, crossings

    def _note(self, response: httpx2.Response) -> None:
        """Keeps a copy, and leaves the body as it came for whoever reads it next."""
        assert isinstance(response.stream, httpx2.SyncByteStream)
        with closing(response.stream) as stream:
            body = b"".join(stream)
        response.stream = httpx2.ByteStream(body)
        copy = httpx2.Response(response.status_code, headers=response.headers, content=body)
        self.crossings.append(Crossing(response.request.content, copy))

    def _read(self, response: httpx2.Response) -> Reply:
        try:
            return self.wire.reply(response.json())
        except MALFORMED:
            return Reply()

    def _complaint(self, response: httpx2.Response) -> str:
        try:
            message = str(response.json()["error"]["message"])
        except MALFORMED:
            return response.reason_phrase
        masked = _ID.sub("...", redact(message.replace(self.provider.key, "...")))
        return " ".join(masked.split())[:_QUOTED_CHARS]
