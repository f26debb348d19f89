"""Counts o200k_base tokens, or estimates them. Counting takes 60 MB, so the proxy's calls get estimates."""

import lzma
import string
from binascii import a2b_base64
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from io import BytesIO
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tiktoken import Encoding

_PIECE_CHARS = 100_000  # tiktoken's pattern overflows its stack on a very long run of one character
_UPPER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]"
_LOWER = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_LEAD = r"[^\r\n\p{L}\p{N}]?"
_CONTRACTION = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
_PATTERN = (
    rf"{_LEAD}{_UPPER}*{_LOWER}+{_CONTRACTION}|{_LEAD}{_UPPER}+{_LOWER}*{_CONTRACTION}"
    r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)

CHARS_PER_TOKEN = 3.8  # of agents' conversations; for text of which only the length is known

# An estimate gives each byte a weight, and another to each start of a run of like bytes. A weight is a number of set
# bits, so that one `bit_count` adds them all up. The weights were fitted to agents' tool results.
_TOKENS_PER_BYTE_BIT, _TOKENS_PER_RUN_BIT = 0.09, 0.35
_BYTE_CLASSES = (  # the bytes, the bits of each, and the bits of a run of them
    (string.ascii_lowercase.encode(), 0b1, 0b1),
    (string.ascii_uppercase.encode(), 0b11, 0b1),
    (string.digits.encode(), 0b1111, 0b110),
    (string.punctuation.encode(), 0b11, 0b11000),
    (b"\r\n\t", 0, 0b1100000),
    (b" ", 0, 0b10000000),
    (bytes(range(0xC0, 0xE0)), 0b11, 0b1),  # begins a character of two bytes
    (bytes(range(0xE0, 0x100)), 0b1111111, 0b1),
    (bytes(range(0x100)), 0b1, 0b1),
)
_BITS = [next(bits for members, *bits in _BYTE_CLASSES if byte in members) for byte in range(256)]
_BYTE_BITS, _RUN_BITS = map(bytes, zip(*_BITS, strict=True))
_SAMPLE_SLICES, _SLICE_CHARS = 64, 500


def estimate(text: str) -> int:
    """Mostly within a tenth of the count, at a hundredth of its time. A long text is judged by a sample."""
    sample = text
    if (stride := len(text) // _SAMPLE_SLICES) > _SLICE_CHARS:
        sample = "".join(text[n * stride : n * stride + _SLICE_CHARS] for n in range(_SAMPLE_SLICES))
    data = sample.encode(errors="replace")
    weights, classes = int.from_bytes(data.translate(_BYTE_BITS)), int.from_bytes(data.translate(_RUN_BITS))
    starts = classes ^ (classes & classes >> 8)
    tokens = weights.bit_count() * _TOKENS_PER_BYTE_BIT + starts.bit_count() * _TOKENS_PER_RUN_BIT
    return round(tokens * len(text) / len(sample)) if text else 0


def count(text: str) -> int:
    pieces = (text[start : start + _PIECE_CHARS] for start in range(0, len(text), _PIECE_CHARS))
    return sum(len(_encoding().encode_ordinary(piece)) for piece in pieces)


def count_each(texts: Iterable[str]) -> list[int]:
    return list(map(count, texts))


@cache
def _encoding() -> "Encoding":
    from tiktoken import Encoding

    packed = files("tersewire.addon.bill.vocabulary").joinpath("o200k_base.tiktoken.xz").read_bytes()
    ranks = {a2b_base64(token): int(rank) for token, rank in map(bytes.split, BytesIO(lzma.decompress(packed)))}
    encoding = Encoding("o200k_base", pat_str=_PATTERN, mergeable_ranks=ranks, special_tokens={})
    ranks.clear()  # 25 MB, of which tiktoken counts with its own copy
    return encoding
