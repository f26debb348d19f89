"""Indented JSON among other lines."""

import json
import re

from tersewire.filters.job import Job

_INDENTED = re.compile(r"\n([\[{](?:\n[ \t].*+)++\n[\]}])(?=\n)")
_SPACE_OUTSIDE_STRINGS = re.compile(r'("(?:[^"\\]++|\\.)*+")|\s+')


def minify(text: str, job: Job) -> str:
    """Only space goes, so every number keeps its spelling."""

    def one_line(found: re.Match[str]) -> str:
        try:
            json.loads(found[1])
        except (ValueError, RecursionError):
            return found[0]
        return "\n" + _SPACE_OUTSIDE_STRINGS.sub(r"\1", found[1])

    return _INDENTED.sub(one_line, text)
