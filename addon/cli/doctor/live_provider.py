"""The user's real provider, as `doctor --live` calls it: directly, or through Tersewire, and seeing what went out."""

import re
from contextlib import closing

import httpx2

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


class Provider:
    """Its calls raise NoAnswerError."""

    def __init__(self, name: str, url: str, key: str, model: str, tersewire: Tersewire) -> None:
        self.name, self.url, self._key, self.model = name, url, key, model
        self.wire = endpoints.ANTHROPIC if name == "anthropic" else endpoints.RESPONSES
        self._answers: list[httpx2.Response] = []  # as the provider gave them, each with the request that it got
        self._direct = httpx2.Client(timeout=_PATIENCE_SECONDS, event_hooks={"response": [self._note]})
        self._rewritten = httpx2.Client(timeout=_PATIENCE_SECONDS, transport=tersewire.transport(self._direct))

    def close(self) -> None:
        self._rewritten.close()

    @property
    def usages(self) -> list[Usage]:
        taken = (self.read(each) for each in self._answers if each.status_code == httpx2.codes.OK)
        return [reply.usage for reply in taken if reply.usage]

    def directly(self, body: Json, headers: dict[str, str] | None = None) -> Reply:
        return self._post(self._direct, body, headers or {})[0]

    def through_us(self, body: Json, headers: dict[str, str] | None = None) -> tuple[Reply, list[httpx2.Response]]:
        """With the provider's own answers. A refusal that the safety net would hide from an agent counts here."""
        return self._post(self._rewritten, body, headers or {})

    def read(self, response: httpx2.Response) -> Reply:
        try:
            return self.wire.reply(response.json())
        except MALFORMED:
            return Reply()

    def _post(self, client: httpx2.Client, body: Json, headers: dict[str, str]) -> tuple[Reply, list[httpx2.Response]]:
        before, content = len(self._answers), json_text.dumps(body | {"model": self.model})
        if self.name == "openai":
            login = {"authorization": f"Bearer {self._key}"}
        else:
            login = {"x-api-key": self._key, "anthropic-version": "2023-06-01"}
        headers = headers | login | {"content-type": "application/json"}
        try:
            response = client.post(self.url, content=content, headers=headers)
        except (httpx2.HTTPError, OSError) as error:
            raise NoAnswerError(f"The provider can't be reached ({type(error).__name__}).") from None
        answers = self._answers[before:]
        for each in (*answers, response):
            if each.status_code != httpx2.codes.OK:
                raise NoAnswerError(f"HTTP {each.status_code}: {self._complaint(each)}", each.status_code)
        if "x-omniroute-compression" in answers[0].headers:
            raise NoAnswerError('Another Tersewire is in the way. Run: eval "$(tersewire env --unset)"')
        if not (reply := self.read(response)).usage:
            raise NoAnswerError("The reply has no figures of usage.")
        return reply, answers

    def _note(self, response: httpx2.Response) -> None:
        """Keeps a copy, and leaves the body as it came for whoever reads it next."""
        assert isinstance(response.stream, httpx2.SyncByteStream)
        with closing(response.stream) as stream:
            body = b"".join(stream)
        response.stream = httpx2.ByteStream(body)
        copy = httpx2.Response(response.status_code, headers=response.headers, content=body, request=response.request)
        self._answers.append(copy)

    def _complaint(self, response: httpx2.Response) -> str:
        try:
            message = str(response.json()["error"]["message"])
        except MALFORMED:
            return response.reason_phrase
        masked = _ID.sub("...", redact(message.replace(self._key, "...")))
        return " ".join(masked.split())[:_QUOTED_CHARS]
