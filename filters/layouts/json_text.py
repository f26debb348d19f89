"""Indented JSON on one line. Only the space between its tokens goes, so every number keeps its spelling."""

import json
import re

from tersewire.filters.layouts import Layout
from tersewire.filters.reversible import Decoder

_ALL_BUT_SPACE = re.compile(r'(?:"(?:[^"\\]++|\\.)*+"|[^\s"]++)++')


def _values(text: str) -> object:
    return json.loads(text, object_pairs_hook=tuple, parse_int=str.encode, parse_float=str.encode, parse_constant=str)


def _minified(text: str) -> str:
    try:
        _values(text)
    except (ValueError, RecursionError):
        return text
    return f"\n{''.join(_ALL_BUT_SPACE.findall(text))}\n"


MINIFIED = Layout(_minified, Decoder(str, _values))
