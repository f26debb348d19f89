"""Stack traces."""

import re

from tersewire.filters.job import Job
from tersewire.filters.lines import rewrite, runs_of

_LIBRARY = (
    r"(?:/site-packages/|/dist-packages/|/lib/python\d|<frozen |/node_modules/|node:|/gems/|/rustc/|/\.cargo/registry/"
    r"|/go[\d.-]*/src/|/pkg/mod/)"
)
_JVM_LIBRARY = r"(?:java|javax|jakarta|jdk|sun|kotlin|scala|org\.(?:junit|apache|springframework|gradle|hibernate))[./]"
_FRAMES = {
    # The kinds of frame, and whether the innermost one is printed last.
    rf'  File "(?=.*{_LIBRARY}).*(?:\n    .*)*+': True,
    rf"(?=\S.*{_LIBRARY})\S+:\d+: in .*(?:\n    .*)*+": True,
    rf"[ \t]+(?:at |from |❯ )?(?:(?=.*{_LIBRARY})\S.*:\d+.*(?<!{{)|{_JVM_LIBRARY}.*\)|new Promise .*)": False,
    rf" +\d+: .*\n +at (?=.*{_LIBRARY}).*": False,
    rf"[\w./*()\[\] ]++(?:\{{.*|0x.*|\.\.\.\))?\n\t(?=.*{_LIBRARY}).*": False,
}
_RUNS = [(runs_of(frame, 3), re.compile(rf"(?:{frame})(?=\n)"), is_last) for frame, is_last in _FRAMES.items()]
_SIGN = re.compile(r"\n(?:  File \"|[ \t]+(?:at|from|❯) |goroutine |Traceback| ++stack: )")


def library_frames(text: str, job: Job) -> str:
    """Of frames in the runtime and in installed packages, a run keeps only the one nearest to the fault."""
    if not _SIGN.search(text):
        return text
    for runs, frame, innermost_is_last in _RUNS:

        def cut(lines: list[str], frame: re.Pattern[str] = frame, last: bool = innermost_is_last) -> list[str]:
            frames = frame.findall("\n".join(lines) + "\n")
            notice = job.omitted(len(frames) - 1, "library frame(s)")
            return [notice, frames[-1]] if last else [frames[0], notice]

        text = rewrite(runs, text, cut)
    return text
