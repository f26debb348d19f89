"""Rewrites a request with very much new text in a process of its own.

One pattern's pass over 10 MB holds the GIL for a tenth of a second, and every other call would wait for each.
Processes agree through the ledger, as two proxies on one data folder do.
"""

import gc
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from tersewire.addon.child_process import ChildProcess
from tersewire.addon.rewrite.request import Request
from tersewire.addon.rewrite.result import Rewrite
from tersewire.addon.rewrite.rewriter import Rewriter
from tersewire.addon.runtime import Runtime

MOST_NEW_CHARS_IN_PROCESS = 500_000  # a provider takes far longer to read this much than a process does to start


def rewrite_in(child: ChildProcess, runtime: Runtime, request: Request) -> Rewrite:
    """It blocks, and ends the child. Raises OSError if that died."""
    try:
        (rewrite,) = child.map(partial(_rewrite, runtime.arguments), [request])
    finally:
        child.stop()
    return replace(rewrite, request=request, body=rewrite.body or request.content)


def _rewrite(arguments: tuple[Path, Path | None, str | None], request: Request) -> Rewrite:
    """The answer leaves out the client's bytes, which the parent has."""
    gc.disable()  # the process ends after this
    with closing(Runtime(*arguments)) as runtime:
        rewrite = Rewriter(runtime).rewrite(request)
    return replace(rewrite, request=replace(request, content=b""), body=rewrite.body if rewrite.changed else b"")
