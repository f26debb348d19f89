"""JSON that comes back as it went in: big integers, lone surrogates, and numbers such as `1.10` and `1e999`."""

import json
import re
import secrets
from dataclasses import dataclass
from typing import Any

type Json = Any

_NONCE = secrets.token_hex(12)
_STAND_IN = re.compile(rf'"{_NONCE}([^"]+)"')


@dataclass(frozen=True, slots=True)
class _Spelled:
    """A number that Python would write differently."""

    text: str


def _number(text: str) -> float | _Spelled:
    value = float(text)
    return value if repr(value) == text else _Spelled(text)


def _writer(ensure_ascii: bool) -> json.JSONEncoder:
    return json.JSONEncoder(
        ensure_ascii=ensure_ascii, check_circular=False, separators=(",", ":"), default=lambda n: _NONCE + n.text
    )


_reader = json.JSONDecoder(parse_float=_number)
_writers = {False: _writer(False), True: _writer(True)}
_canonical = json.JSONEncoder(check_circular=False, sort_keys=True, default=lambda number: float(number.text))


def loads(data: bytes | str) -> Json:
    """Raises ValueError, also if the nesting is too deep."""
    try:
        return _reader.decode(data if isinstance(data, str) else data.decode("utf-8-sig"))
    except RecursionError as error:
        raise ValueError("the JSON is nested too deeply") from error


def dumps(value: Json, ascii_only: bool = False) -> bytes:
    text = _writers[ascii_only].encode(value)
    if _NONCE in text:
        text = _STAND_IN.sub(r"\1", text)
    return text.encode("utf-8", "backslashreplace")  # which writes a lone surrogate as JSON does


def canonical(value: Json) -> str:
    """The same text for the same value, whatever its spelling and the order of its keys."""
    return _canonical.encode(value)
