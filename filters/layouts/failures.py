"""Test reports: tests that fail in the same way share one report."""

import re
from itertools import pairwise

from tersewire.filters.job import Intensity, Job
from tersewire.filters.lines import joined, rewrite, runs_of

_TITLE = (
    r"_{3,} (?P<pytest>.+) _{3,}|  ● (?P<jest>.+)|---- (?P<cargo>.+) stdout ----"
    r"|={70}\n(?P<unittest>(?:FAIL|ERROR): .+)|--- FAIL: (?P<go>.+)"
)
_END = r"_{3,} .* _{3,}\n|  ● |---- |={3,}|-{70}\nRan |--- |FAIL|PASS|ok  |failures:\n|Test Suites: "
_REPORT = re.compile(rf"\n(?:{_TITLE})(?P<body>(?:\n(?!{_END}).*+(?=\n))*+)")
_ADDRESS = re.compile(r" at 0x[0-9a-f]+>")
_PYTEST_SOURCE = re.compile(r"(?<=\n)\n    .*+(?:\n(?:    .*+)?(?=\n))*+(?:\n>.*+)?")
_CODE_FRAME = runs_of(r" ++(?:> +)?(?:\d++ ?)?\|.*", 4)
_POINTER = re.compile(r" +\|\s+\^+")
_MIN_BODY = 80


def merge(text: str, job: Job) -> str:
    pieces: list[str] = []
    also_for: dict[str, tuple[int, list[str]]] = {}
    end = 0
    for report in _REPORT.finditer(text):
        pieces.append(text[end : report.start()])
        end = report.end()
        body = _ADDRESS.sub("", report["body"]).strip()
        if len(body) >= _MIN_BODY and body in also_for:
            also_for[body][1].append(next(filter(None, report.groups())))
            continue
        if report["pytest"] and job.intensity >= Intensity.STANDARD:
            pieces += (text[report.start() : report.start("body")], _without_source(report["body"], job))
        else:
            pieces.append(report[0])
        also_for[body] = (len(pieces) - 1, [])
    for place, titles in also_for.values():
        if titles:
            pieces[place] = pieces[place].rstrip("\n") + joined(_also_for(titles, job))
    return "".join(pieces) + text[end:]


def _also_for(titles: list[str], job: Job) -> list[str]:
    shown = titles[: job.by_intensity(30, 5, 2)] if job.may_cut else titles
    notice = (
        [job.omitted(len(titles) - len(shown), "name(s)")] if len(titles) > len(shown) + 1 else titles[len(shown) :]
    )
    return [f"[the same report for {len(titles)} more]", *shown, *notice]


def _without_source(body: str, job: Job) -> str:
    """pytest prints each function down to the line that failed. That line stays."""

    def cut(lines: list[str]) -> list[str]:
        *above, failing = lines
        count = sum(1 for line in above if line.strip())
        return [job.omitted(count, "line(s) of source"), failing] if count > 1 and failing[:1] == ">" else lines

    frames, separator, captured = body.partition("\n-----")
    return rewrite(_PYTEST_SOURCE, frames + "\n", cut)[:-1] + separator + captured


def cut_code_frames(text: str, job: Job) -> str:
    """JavaScript runners print the lines around the one that failed. That one stays."""

    def cut(lines: list[str]) -> list[str]:
        numbered = [line for line in lines if line.partition("|")[0].strip()]
        pointed_at = [line for line, below in pairwise(lines) if _POINTER.fullmatch(below)]
        if not pointed_at or len(numbered) - len(pointed_at) < 2:
            return lines
        return [*pointed_at, job.omitted(len(numbered) - len(pointed_at), "line(s) around it")]

    return rewrite(_CODE_FRAME, text, cut)
