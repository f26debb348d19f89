"""What a client shows to say who it is: one of our keys, or a password of mitmproxy's `proxyauth`."""

import asyncio
import base64
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from mitmproxy import exceptions, http
from mitmproxy.addons.proxyauth import Htpasswd, Validator

from tersewire.addon.store.keys import REVOCATION_SECONDS, USE_PROXY, Key, hash_of

KEY_HEADER, PROJECT_HEADER = "x-tersewire-key", "x-tersewire-project"
_KEY = re.compile(r"tw_[\w-]{43}", re.ASCII)
_KEY_IN_PATH = re.compile(rf"/({_KEY.pattern})(?=[/?]|$)/?", re.ASCII)
# Where an SDK puts the provider's key. With a model that needs none, ours can go there.
_PROVIDERS_KEY_HEADERS = ("authorization", "x-api-key", "api-key", "x-goog-api-key")
_NAMES = {name.encode(): name for name in (KEY_HEADER, PROJECT_HEADER, "proxy-authorization", *_PROVIDERS_KEY_HEADERS)}
_POLL_SECONDS = REVOCATION_SECONDS / 3
_LONGEST_WAIT_SECONDS = 3


@dataclass(frozen=True, slots=True)
class Credential:
    user: str
    secret: str = field(repr=False)
    is_key: bool


def our_headers(request: http.Request) -> dict[str, str]:
    """Those that may be meant for us, in one pass: each look-up in mitmproxy's headers takes one of its own."""
    fields = request.data.headers.fields
    return {name: value.decode(errors="replace") for raw, value in fields if (name := _NAMES.get(raw.lower()))}


def take_credential(
    request: http.Request, shown: Mapping[str, str], is_reverse: bool, has_passwords: bool
) -> Credential | None:
    """Takes everything that is meant for us off the request, and gives the first of it."""
    found = []
    if KEY_HEADER in shown:
        del request.headers[KEY_HEADER]
        user, colon, password = (value := shown[KEY_HEADER].strip()).partition(":")
        found.append(Credential(user, password, False) if colon and has_passwords else Credential("", value, True))
    if "proxy-authorization" in shown:
        del request.headers["proxy-authorization"]
        found.append(_parse(shown["proxy-authorization"]))
    if not is_reverse:
        return found[0] if found else None
    if in_path := _KEY_IN_PATH.match(request.path):
        request.path = "/" + request.path[in_path.end() :]
        found.append(Credential("", in_path[1], True))
    for name in _PROVIDERS_KEY_HEADERS:
        if name in shown:
            credential = _parse(shown[name])
            # This is where mitmproxy looks for a password. If one came another way, the header is the provider's.
            if credential.is_key or (credential.user and has_passwords and not found):
                del request.headers[name]
                found.append(credential)
    return found[0] if found else None


def _parse(value: str) -> Credential:
    scheme, _, secret = value.strip().rpartition(" ")
    user = ""
    if scheme.strip().lower() == "basic":
        with suppress(ValueError):
            user, _, secret = base64.b64decode(secret).decode(errors="replace").partition(":")
        if _KEY.fullmatch(user):  # as in https://KEY@host
            user, secret = "", user
    return Credential(user, secret, bool(_KEY.fullmatch(secret)))


class KeyTable:
    """All keys, in memory. From the first one that is shown, a thread reads them again several times a second.

    So no call waits for the database, and `keys revoke` has only to outwait one reading.
    """

    def __init__(self, read: Callable[[], Mapping[str, Key]], changed: Callable[[], None]) -> None:
        self._read, self._changed = read, changed
        self._keys: Mapping[str, Key] = {}
        self._polling: asyncio.Task[None] | None = None
        self._next_reading = asyncio.Event()
        self.is_current = False

    def person(self, secret: str) -> str | None:
        key = self._keys.get(hash_of(secret))
        return key.principal if key and USE_PROXY in key.scopes else None

    async def check(self, secret: str) -> str | None:
        """A key that we don't know may be new, so it waits for the next reading. That slows guessing, too."""
        if (person := self.person(secret)) is None:
            reading = self._next_reading
            self.start()
            with suppress(TimeoutError):
                await asyncio.wait_for(reading.wait(), _LONGEST_WAIT_SECONDS)
            person = self.person(secret)
        return person

    def start(self) -> None:
        self._polling = self._polling or asyncio.create_task(self._poll())

    def stop(self) -> None:
        if self._polling:
            self._polling.cancel()

    async def _poll(self) -> None:
        while True:
            reading, self._next_reading = self._next_reading, asyncio.Event()
            try:
                keys = await asyncio.to_thread(self._read)
            except Exception:  # The store is down, or not open yet. Those whom we knew go on working.
                self.is_current = False
            else:
                self.is_current = True
                if keys != self._keys:
                    self._keys = keys
                    self._changed()
            reading.set()
            await asyncio.sleep(_POLL_SECONDS)


class Passwords:
    """mitmproxy's `proxyauth`, but checked off the event loop, and with an htpasswd file read again when it changes."""

    def __init__(self, spec: str, validator: Validator, changed: Callable[[], None]) -> None:
        self.spec, self.validator, self._changed = spec, validator, changed
        self._file = Path(spec[1:]).expanduser() if spec.startswith("@") else None
        self._stamp: object = None
        self._line_of: dict[Credential, str] = {}  # what each accepted password was checked against

    def holds(self, credential: Credential) -> bool:
        """Whether a password that was accepted still stands."""
        return not self._file or self._line_of.get(credential) == self._line(credential.user)

    async def check(self, credential: Credential) -> bool:
        if self._file and self.holds(credential):
            return True
        line = self._line(credential.user)
        try:
            is_valid = await asyncio.to_thread(self.validator, credential.user, credential.secret)
        except Exception:  # bcrypt and LDAP raise on some wrong passwords
            return False
        if is_valid and self._file:
            self._line_of[credential] = line
        return is_valid and self.holds(credential)

    def refresh(self) -> None:
        """Costs one `stat`. A file that is gone or broken admits nobody."""
        if not self._file:
            return
        try:
            status = self._file.stat()
            stamp: object = status.st_ino, status.st_mtime_ns, status.st_size
        except OSError:
            stamp = "missing"
        if stamp != self._stamp:
            self._stamp = stamp
            try:
                self.validator = Htpasswd(self.spec)
            except exceptions.OptionsError:
                assert isinstance(self.validator, Htpasswd)
                self.validator.htpasswd.users.clear()
            self._changed()

    def _line(self, user: str) -> str:
        return self.validator.htpasswd.users.get(user, "") if isinstance(self.validator, Htpasswd) else ""
