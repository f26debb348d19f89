"""Layouts say the same in fewer tokens. Each is a function of framed text, and leaves lines that it doesn't know alone.

One may also cut, if its job allows that. A filter names a layout as `module.function`.
"""

from collections.abc import Callable
from functools import cache
from importlib import import_module

from tersewire.filters.job import Job

type Layout = Callable[[str, Job], str]


@cache
def get(name: str) -> Layout:
    module, _, function = name.partition(".")
    layout: Layout = getattr(import_module(f"{__name__}.{module}"), function)
    return layout
