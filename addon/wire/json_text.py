"""JSON that comes back as it went in: big integers, lone surrogates, and numbers such as `1.10` and `1e999`.

Every call is parsed and written whole, so msgspec does that where it can. It refuses the lone surrogates that
JavaScript clients send, which the slower standard module keeps.
"""

import json
import re
import secrets
from contextlib import suppress
from typing import Any

import msgspec

type Json = Any

_NONCE = secrets.token_hex(12)
_STAND_IN = re.compile(rf'"{_NONCE}([^"]+)"')


def _number(text: str) -> float | msgspec.Raw:
    """One that a writer would spell differently stays as its text."""
    value = float(text)
    return value if repr(value) == text and "e" not in text else msgspec.Raw(text)


def _writer(ensure_ascii: bool) -> json.JSONEncoder:
    return json.JSONEncoder(
        ensure_ascii=ensure_ascii,
        check_circular=False,
        separators=(",", ":"),
        default=lambda number: _NONCE + bytes(number).decode(),
    )


_fast_reader = msgspec.json.Decoder(float_hook=_number)
_reader = json.JSONDecoder(parse_float=_number, parse_constant=msgspec.Raw)
_writers = {False: _writer(False), True: _writer(True)}
_canonical = json.JSONEncoder(check_circular=False, sort_keys=True, default=lambda number: float(bytes(number)))


def loads(data: bytes | str) -> Json:
    """Raises ValueError, also if the nesting is too deep."""
    try:
        with suppress(ValueError):
            return _fast_reader.decode(data)
        return _reader.decode(data if isinstance(data, str) else data.decode("utf-8-sig"))
    except RecursionError as error:
        raise ValueError("the JSON is nested too deeply") from error


def dumps(value: Json, ascii_only: bool = False) -> bytes:
    if not ascii_only:
        with suppress(UnicodeEncodeError):
            return msgspec.json.encode(value)
    text = _writers[ascii_only].encode(value)
    if _NONCE in text:
        text = _STAND_IN.sub(r"\1", text)
    return text.encode("utf-8", "backslashreplace")  # which writes a lone surrogate as JSON does


def canonical(value: Json) -> str:
    """The same text for the same value, whatever its spelling and the order of its keys."""
    return _canonical.encode(value)
