"""Counts o200k_base tokens. The first count takes half a second and 60 MB, so the proxy leaves it to a child."""

import lzma
from binascii import a2b_base64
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


def count(text: str) -> int:
    pieces = (text[start : start + _PIECE_CHARS] for start in range(0, len(text), _PIECE_CHARS))
    return sum(len(_encoding().encode_ordinary(piece)) for piece in pieces)


@cache
def _encoding() -> "Encoding":
    from tiktoken import Encoding

    packed = files("tersewire.addon.analytics.vocabulary").joinpath("o200k_base.tiktoken.xz").read_bytes()
    ranks = {a2b_base64(token): int(rank) for token, rank in map(bytes.split, BytesIO(lzma.decompress(packed)))}
    encoding = Encoding("o200k_base", pat_str=_PATTERN, mergeable_ranks=ranks, special_tokens={})
    ranks.clear()  # 25 MB, of which tiktoken counts with its own copy
    return encoding
