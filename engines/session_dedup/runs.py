"""Finds the runs of a block's lines that the index has seen, in one pass."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from tersewire.engines.session_dedup.index import Index, key

_MAX_SWALLOWED = 32


@dataclass(frozen=True, slots=True)
class Run:
    start: int
    end: int
    shift: int  # line `n` of the block is line `n + shift` of the index

    def __len__(self) -> int:
        return max(0, self.end - self.start)


def repeated_runs(numbers: list[int], lines: list[str], index: Index) -> Iterator[Run]:
    """Runs in order, none overlapping. A marker can state the line numbers of each in full."""
    hashes = list(map(hash, lines))
    pending: Run | None = None
    at = floor = 0
    while at < len(lines):
        seen = index.anchors.get(key(hashes, at, len(lines[at])))
        if seen is None or index.hashes[seen] != hashes[at]:
            at += 1
            continue
        if pending:  # a longer match may swallow a short run; trying that on long ones would not be linear
            floor = pending.start if len(pending) <= _MAX_SWALLOWED else pending.end
        run = _grow(at, seen - at, floor, hashes, numbers, index)
        if pending and run.start > pending.start:
            yield pending
            run = Run(max(run.start, pending.end), run.end, run.shift)
        pending, at = run, run.end
    if pending:
        yield pending


def _grow(at: int, shift: int, floor: int, hashes: list[int], numbers: list[int], index: Index) -> Run:
    seen_hashes, seen_numbers = index.hashes, index.numbers

    def alike(line: int, step: int) -> bool:
        return numbers[line] == seen_numbers[line + shift]

    def counts_on(line: int, step: int) -> bool:
        here, there = numbers[line - step], seen_numbers[line - step + shift]
        return numbers[line] == (here and here + step) and seen_numbers[line + shift] == (there and there + step)

    def reach(fits: Callable[[int, int], bool]) -> Run:
        start, end = at, at + 1
        while end < len(hashes) and hashes[end] == seen_hashes[end + shift] and fits(end, 1):
            end += 1
        while start > floor and hashes[start - 1] == seen_hashes[start - 1 + shift] and fits(start - 1, -1):
            start -= 1
        return Run(start, end, shift)

    return reach(alike if alike(at, 0) else counts_on)
