"""JSON that comes back as it went in: big integers, lone surrogates, and numbers such as `1.10` and `1e999`.

msgspec does the work where it can. It refuses the lone surrogates that JavaScript clients send, which the slower
standard module keeps. A `Raw` is JSON text that was not parsed, and is written as it is.
"""

import json
import re
import secrets
from collections.abc import Container
from contextlib import suppress
from functools import cache
from typing import Any

import msgspec
from msgspec import Raw

type Json = Any

_NONCE = secrets.token_hex(12)
_STAND_IN = re.compile(rf'"{_NONCE}(\d+)"'.encode())
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")


def _number(text: str) -> float | Raw:
    """One that a writer would spell differently stays as its text."""
    value = float(text)
    return value if repr(value) == text and "e" not in text else Raw(text)


_fast_reader = msgspec.json.Decoder(float_hook=_number)
_fields, _items = msgspec.json.Decoder(dict[str, Raw]), msgspec.json.Decoder(list[Raw])
_reader = json.JSONDecoder(parse_float=_number, parse_constant=Raw)
_canonical = json.JSONEncoder(check_circular=False, sort_keys=True, default=lambda number: float(bytes(number)))


def loads(data: bytes | str | Raw) -> Json:
    """Raises ValueError, also if the nesting is too deep."""
    try:
        with suppress(ValueError):
            return _fast_reader.decode(data)
        return _reader.decode(data if isinstance(data, str) else bytes(data).decode("utf-8-sig"))
    except RecursionError as error:
        raise ValueError("the JSON is nested too deeply") from error


def split(data: bytes | Raw, listed: str, wrappers: Container[str] = ()) -> Json:
    """Parses an object but for the items of its list `listed`, which may lie inside one of `wrappers`."""
    with suppress(ValueError, LookupError, RecursionError):
        return _split_in_one_pass(bytes(data), listed)
    with suppress(ValueError, RecursionError):
        body: Json = _fields.decode(data)
        for name, raw in body.items():
            if name == listed and memoryview(raw)[0] == ord("["):
                body[name] = _items.decode(raw)
            else:
                body[name] = split(raw, listed) if name in wrappers else loads(raw)
        return body
    return loads(data)


def opened(items: list[Json], index: int) -> Json:
    """Parses one item in place, so that it can be changed."""
    if isinstance(items[index], Raw):
        items[index] = loads(items[index])
    return items[index]


def items_holding(items: list[Json], *texts: str) -> list[Json]:
    """Parses in place those that may hold one of the texts, and gives them with any that were parsed before."""
    holds = re.compile("|".join(map(re.escape, texts)).encode()).search
    return [opened(items, at) for at, item in enumerate(items) if texts and (not isinstance(item, Raw) or holds(item))]


def closed(item: Json) -> Raw:
    return item if isinstance(item, Raw) else Raw(dumps(item))


def dumps(value: Json, ascii_only: bool = False) -> bytes:
    try:
        data = msgspec.json.encode(value)
    except UnicodeEncodeError:
        data = _dumps_with_surrogates(value)
    if ascii_only and not data.isascii():
        return _NOT_ASCII.sub(lambda found: json.dumps(found[0])[1:-1], data.decode()).encode()
    return data


def canonical(value: Json) -> str:
    """The same text for the same value, whatever its spelling and the order of its keys."""
    return _canonical.encode(value)


def _split_in_one_pass(data: bytes, listed: str) -> Json:
    """Cuts the items out, and parses the rest. Raises LookupError unless the items are evenly spaced."""
    items = _lister(listed).decode(data).items
    first, last = bytes(items[0]), bytes(items[-1])
    start = data.index(first, data.index(f'"{listed}"'.encode()))
    gap = data.index(items[1], start + len(first)) - start - len(first) if items[1:2] else 0
    end = start + sum(map(len, items)) + gap * (len(items) - 1)
    if not data.endswith(last, 0, end) or (body := _fast_reader.decode(data[:start] + data[end:]))[listed] != []:
        raise LookupError(listed)
    body[listed] = items
    return body


@cache
def _lister(listed: str) -> "msgspec.json.Decoder[Any]":
    return msgspec.json.Decoder(msgspec.defstruct("Listed", [("items", list[Raw], [])], rename={"items": listed}))


def _dumps_with_surrogates(value: Json) -> bytes:
    raws: list[Raw] = []

    def stand_in(raw: Raw) -> str:
        raws.append(raw)
        return f"{_NONCE}{len(raws) - 1}"

    text = json.dumps(value, ensure_ascii=False, check_circular=False, separators=(",", ":"), default=stand_in)
    data = text.encode("utf-8", "backslashreplace")  # which writes a lone surrogate as JSON does
    return _STAND_IN.sub(lambda found: bytes(raws[int(found[1])]), data)
