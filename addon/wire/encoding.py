"""Content encodings. mitmproxy's own decoders take no limit and no partial input."""

import sys
import zlib
from collections.abc import Callable

import brotli

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_ENCODERS: dict[str, Callable[[bytes], bytes]] = {
    "": bytes,
    "identity": bytes,
    "gzip": lambda data: zlib.compress(data, 3, wbits=31),
    "deflate": lambda data: zlib.compress(data, 3),
    "br": lambda data: brotli.compress(data, quality=3),
    "zstd": zstd.compress,
}


class TooLargeError(ValueError):
    pass


class BodyDecoder:
    """Takes a body piece by piece. Raises ValueError for an unknown encoding, damage, or more than `limit` bytes."""

    def __init__(self, encoding: str, limit: int) -> None:
        self._encoding = encoding.strip().lower()
        if self._encoding not in _ENCODERS:
            raise ValueError(f"unknown content encoding {encoding!r}")
        self._room = limit
        self._decode = self._start()

    def feed(self, data: bytes) -> bytes:
        try:
            decoded = self._decode(data, self._room + 1) if data else b""
        except (zlib.error, brotli.error, zstd.ZstdError, EOFError) as error:
            raise ValueError(f"damaged {self._encoding} data") from error
        self._room -= len(decoded)
        if self._room < 0:
            raise TooLargeError("the body is too large")
        return decoded

    def _start(self) -> Callable[[bytes, int], bytes]:
        if self._encoding in ("gzip", "deflate"):
            return zlib.decompressobj(47).decompress
        if self._encoding == "br":
            stream = brotli.Decompressor()
            return lambda data, most: stream.process(data, output_buffer_limit=most)
        if self._encoding == "zstd":
            return _ZstdFrames().decompress
        return lambda data, _most: data


class _ZstdFrames:
    def __init__(self) -> None:
        self._frame = zstd.ZstdDecompressor()

    def decompress(self, data: bytes, most: int) -> bytes:
        decoded = bytearray(self._frame.decompress(data, most))
        while self._frame.eof and len(decoded) < most:
            data, self._frame = self._frame.unused_data, zstd.ZstdDecompressor()
            decoded += self._frame.decompress(data, most - len(decoded))
        return bytes(decoded)


def encode(data: bytes, encoding: str) -> bytes:
    return _ENCODERS[encoding.strip().lower()](data)
