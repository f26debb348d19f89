"""How another process finds a control port: each open one leaves a file, named for its number, in the data folder."""

import json
import secrets
from contextlib import closing, suppress
from itertools import product
from pathlib import Path
from typing import NamedTuple

_FOLDER = "control-ports"
_ANSWER_SECONDS = 10  # its first answer waits for the web server's import


class ListedProxy:
    def __init__(self, data_dir: Path, port: int) -> None:
        self.instance = secrets.token_hex(8)  # /healthz repeats it, since a crash leaves the file behind
        self._path = data_dir / _FOLDER / str(port)
        with suppress(OSError):
            self._path.parent.mkdir(exist_ok=True)
            self._path.write_text(self.instance)

    def remove(self) -> None:
        with suppress(OSError):
            self._path.unlink()


class RunningPort(NamedTuple):
    number: int
    has_tls: bool


def running_port(data_dir: Path) -> RunningPort | None:
    """A control port that is open on this data folder. The lowest comes first, as a fixed one is likely to be."""
    import ssl
    from http.client import HTTPConnection, HTTPException, HTTPSConnection

    unverified = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # we send nothing, and know the answer that we want
    unverified.check_hostname, unverified.verify_mode = False, ssl.CERT_NONE
    listed = {int(path.name): path for path in data_dir.glob(f"{_FOLDER}/*") if path.name.isdecimal()}
    for has_tls, (port, path) in product((False, True), sorted(listed.items())):
        connection = HTTPConnection("127.0.0.1", port, timeout=_ANSWER_SECONDS)
        if has_tls:
            connection = HTTPSConnection("127.0.0.1", port, timeout=_ANSWER_SECONDS, context=unverified)
        with suppress(OSError, HTTPException, ValueError, LookupError, TypeError), closing(connection):
            connection.request("GET", "/healthz")
            if json.load(connection.getresponse())["instance"] == path.read_text():
                return RunningPort(port, has_tls)
    return None
