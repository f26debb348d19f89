"""Layouts say the same in fewer tokens, and can be undone by eye.

Each works on framed text, leaves alone the lines that it doesn't know, and has a decoder that is run before its result
is used. A filter names one as `module.NAME`.
"""

import os.path
from collections.abc import Callable
from dataclasses import dataclass

from tersewire.filters.job import Job
from tersewire.filters.lines import weight
from tersewire.filters.reversible import Decoder

_MIN_ROOT = 16  # a shorter root is cheap, and whole paths are easier to quote


@dataclass(frozen=True, slots=True)
class Layout:
    encode: Callable[[str], str]
    decoder: Decoder


def laid_out(text: str, layout: Layout, job: Job) -> str:
    """A layout that does not decode is dropped, and counted."""
    changed = layout.encode(text)
    if changed == text or weight(changed) > weight(text):
        return text
    if layout.decoder.restores(text, changed):
        return changed
    job.undecoded += 1
    return text


def shared_root(paths: list[str]) -> str:
    """A folder that holds all of `paths`, if it is worth a line. They keep their last shared folder: `src/app.ts`."""
    if len(paths) < 4:
        return ""
    shared = os.path.commonprefix([min(paths), max(paths)])  # noqa: RUF071
    root = shared[: shared.rfind("/", 0, max(shared.rfind("/"), 0)) + 1]
    return root if len(root) >= _MIN_ROOT else ""
