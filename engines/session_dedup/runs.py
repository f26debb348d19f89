"""Finds the runs of lines that a block shares with earlier texts, and puts a reference in place of each."""

import re
from collections.abc import Iterator
from itertools import compress, pairwise

from msgspec import Struct
from msgspec.structs import replace

from tersewire.engines.blocks import Block, Kind
from tersewire.engines.session_dedup.references import Lines, marker

# A reference is dense in tokens, and a text in many pieces is hard to read: a run must be this many times as long.
WORTH = 1.6
_SHORTEST_WORTHWHILE = WORTH * len(marker("", "1 line same as the x result above"))
_MAX_RUNS = 200
_MIN_LANDMARK, _MAX_KEPT_LANDMARK = 9, 160
_OPENING_CHARS = (32, 64)
_FREE = re.compile(b"\0+")
_HUNK = re.compile(r"^@@+ -\d|^diff --git ", re.MULTILINE)
# Two equal notices may stand for different text.
_NOTICE_WORDS = "omitted", "truncated", "not shown", "CCR retrieve", "[ionizer:"


class Source(Struct, frozen=True):
    lines: Lines
    name: str
    least_part: int  # in characters; 0 if a reference may point only at all of it
    unlike: frozenset[str] = frozenset()  # lines that no reference to it may stand for


class _Run(Struct, frozen=True):
    start: int
    end: int
    shift: int  # line `n` of the block is line `n + shift` of the source
    source: Source


def without_repeats(block: Block, own: Lines, sources: list[Source], least: int) -> tuple[str, int]:
    """The text, and how many references it got."""
    lines = block.text.split("\n")
    barred = {at for at, line in enumerate(lines) if _is_notice(line)} if _speaks_of_a_cut(block.text) else set()
    is_patch = block.kind is Kind.DIFF or ("@@ -" in block.text and _HUNK.search(block.text) is not None)
    found = [run for source in sources for run in _shared(own, source, barred)]
    taken = bytearray(len(lines))
    references: dict[int, tuple[int, str]] = {}
    for whole in sorted(found, key=lambda run: run.start - run.end)[:_MAX_RUNS]:
        if sum(map(len, lines[whole.start : whole.end])) + whole.end - whole.start < max(least, _SHORTEST_WORTHWHILE):
            continue
        for free in _not_taken(whole, taken):
            for fitted in _whole_files(free, own) if is_patch else [_fitted(free, block.kind, own)]:
                run, words = _worded(fitted, own, is_patch)
                if not words:
                    continue
                reference = marker("\n".join(own.texts[run.start : run.end]), words)
                # Indentation is nearly free, and a line break is not.
                size = sum(min(len(line) + 1, len(line.strip()) + 3) for line in lines[run.start : run.end])
                if size >= max(least, WORTH * len(reference), 0 if _is_whole(run) else run.source.least_part):
                    references[run.start] = run.end, reference
                    taken[fitted.start : run.end] = b"\1" * (run.end - fitted.start)
    for start, (end, reference) in sorted(references.items(), reverse=True):
        lines[start:end] = [reference]
    return "\n".join(lines), len(references)


def _is_notice(line: str) -> bool:
    return ("[" in line or "…" in line) and _speaks_of_a_cut(line)


def _speaks_of_a_cut(text: str) -> bool:
    return any(word in text for word in _NOTICE_WORDS)


def _shared(own: Lines, source: Source, barred: set[int]) -> Iterator[_Run]:
    theirs = source.lines
    if source.unlike:
        barred = barred | {at for at, line in enumerate(own.texts) if line in source.unlike}
    if (
        own.texts[: own.length] == theirs.texts[: theirs.length]
        and not barred
        and _counts_on(own.numbers[: own.length])
    ):
        yield _Run(0, own.length, 0, source)
        return
    if not source.least_part:
        return

    def goes_on(at: int, step: int, shift: int) -> bool:
        """Whether the run that holds the line before, in the direction of `step`, holds this one too."""
        number = own.numbers[at - step]
        return (
            0 <= at + shift < theirs.length
            and own.texts[at] == theirs.texts[at + shift]
            and own.numbers[at] == (number and number + step)
            and at not in barred
        )

    floor = 0
    for at in compress(range(own.length), map(set(theirs.texts).__contains__, own.texts)):
        if at < floor:
            continue
        # Between two numbered texts only the same numbers count: a reader can't follow a range that has moved.
        number = own.numbers[at]
        there = theirs.by_number.get(number) if number and theirs.by_number else theirs.unique.get(own.texts[at])
        if there is None or own.texts[at] != theirs.texts[there] or at in barred:
            continue
        start, end, shift = at, at + 1, there - at
        while end < own.length and goes_on(end, 1, shift):
            end += 1
        while start > floor and goes_on(start - 1, -1, shift):
            start -= 1
        yield _Run(start, end, shift, source)
        floor = end


def _not_taken(run: _Run, taken: bytearray) -> list[_Run]:
    return [_Run(*free.span(), run.shift, run.source) for free in _FREE.finditer(taken, run.start, run.end)]


def _fitted(run: _Run, kind: Kind, own: Lines) -> _Run:
    """Narrows a run so that what stays after its reference still reads truly."""
    end, lines = run.end, own.texts
    if _is_whole(run):
        return run
    if kind in (Kind.SEARCH, Kind.LISTING) and end < own.length and lines[end]:
        # Hits or names that follow must not seem to belong to a heading before the run.
        end = next((at for at in range(end - 1, run.start - 1, -1) if _is_heading(lines[at])), end)
    while end > run.start and not lines[end - 1].strip():
        end -= 1
    return _Run(run.start, end, run.shift, run.source)


def _is_heading(line: str) -> bool:
    return line.endswith(("/", ":")) or (":" not in line and line not in ("", "--") and not line[0].isspace())


def _whole_files(run: _Run, own: Lines) -> list[_Run]:
    """A patch still applies if all of one file's part is gone, but not with a reference among its hunks."""
    if _is_whole(run):
        return [run]
    edges = [at for at in range(run.start, run.end + 1) if at == own.length or _starts_file(own.texts, at)]
    return [replace(run, start=start, end=end) for start, end in pairwise(edges)]


def _starts_file(lines: list[str], at: int) -> bool:
    """RTK drops the `diff --git` line of a plain change, which then starts at its `---`."""
    if not lines[at].startswith("--- a/"):
        return lines[at].startswith("diff --git ")
    following = [*lines[at + 1 : at + 3], "", ""]
    is_header = following[0] == f"+++ b/{lines[at][6:]}" and following[1].startswith("@@ -")
    return is_header and not (at and lines[at - 1].startswith(("index ", "diff ")))


def _is_whole(run: _Run) -> bool:
    return run.start + run.shift == 0 and run.end - run.start == run.source.lines.length


def _worded(run: _Run, own: Lines, is_patch: bool) -> tuple[_Run, str]:
    """The part of the run that a reference stands for, and its words. They are "" if none fit just one place."""
    if run.end <= run.start:
        return run, ""
    theirs = run.source.lines
    here, there = own.numbers[run.start : run.end], theirs.numbers[run.start + run.shift : run.end + run.shift]
    if here[0] and any(there) and here != there:
        return run, ""
    if there[0] in theirs.by_number and _counts_on(there):
        relation = "same as in" if here[0] else f"same as lines {there[0]}-{there[-1]} in"
    elif _is_whole(run):
        relation = "same as"
    elif is_patch:
        header = own.texts[run.start]
        relation = f"from `{header}` same as in" if len(theirs.starting(header)) == 1 else ""
    elif run.start + run.shift == 0:
        relation = "same as the start of"
    else:
        run, relation = _from_landmark(run, own)
    if not relation or run.end <= run.start:
        return run, ""
    first, count = own.numbers[run.start], run.end - run.start
    extent = f"lines {first}-{first + count - 1}" if first else f"{count} line{'s' * (count > 1)}"
    return run, f"{extent} {relation} {run.source.name}"


def _from_landmark(run: _Run, own: Lines) -> tuple[_Run, str]:
    """Nobody can count to a line of a text without numbers, so a line that occurs there once shows the place."""
    theirs = run.source.lines
    for at in range(run.start, run.end):
        line = own.texts[at]
        if len(line.strip()) < _MIN_LANDMARK or line not in theirs.unique:
            continue
        for chars in _OPENING_CHARS if len(line) > _MAX_KEPT_LANDMARK else ():
            if len(theirs.starting(opening := line.lstrip()[:chars])) == 1:
                return replace(run, start=at), f"from `{opening}…` same as in"
        return replace(run, start=at + 1), "continue as in"
    return run, ""


def _counts_on(numbers: list[int]) -> bool:
    """All lines are numbered in a row, or none is."""
    return numbers == list(range(numbers[0], numbers[0] + len(numbers))) if numbers[0] else not any(numbers)
