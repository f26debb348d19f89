"""Words a back-reference so that a model can follow it with no instruction."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace

from tersewire.engines.markers import content_hash
from tersewire.engines.session_dedup.index import MARKER_START, Index, Source
from tersewire.engines.session_dedup.runs import Run
from tersewire.engines.session_dedup.shapes import starts_file
from tersewire.engines.session_dedup.sources import opening, short_path

_MAX_KEPT_LINE = 160
_MAX_LINES_TO_A_LANDMARK = 8
_MAX_NAMED_FILES = 12


def marker(omitted: str, words: str) -> str:
    return f"{MARKER_START}sha={content_hash(omitted)[:8]} {words}]"


def to_string(string: str, source: Source, index: Index) -> str:
    """A JSON string that stands for another. It stays valid JSON."""
    start = re.sub(r"\\(?:u\w{0,4}|.)?", " ", string[1:200])
    place = re.sub(r'["\\\x00-\x1f|]', "'", f"{opening(start)} in {index.describe(source)}")
    return f'"{marker(string, f"same string as {place}")}"'


@dataclass(slots=True)
class Referrer:
    """Writes the references of one block."""

    index: Index
    numbers: list[int]
    contents: list[str]
    is_patch: bool
    is_message: bool
    _line_counts: dict[range, Counter[int]] = field(default_factory=dict)

    def refer(self, run: Run) -> tuple[Run, str] | None:
        """The part of the run that a marker stands for, and that marker."""
        while run and not self.is_patch and not self.contents[run.end - 1].strip():
            run = replace(run, end=run.end - 1)
        if not run:
            return None
        source, text = self.index.text_at(run.start + run.shift)
        there = _span(self.index.numbers[run.start + run.shift : run.end + run.shift].tolist())
        if self.is_patch and starts_file(self.contents, run.start):
            relation = f"(the diff of {self._patched_files(run)}) same as in"
        elif source.by_number and there:
            relation = "same as in" if there == self._here(run) else f"same as {there} in"
        elif run.start + run.shift == text.start and not self.is_message:
            relation = "same as" if len(run) >= len(text) - 1 else "same as the start of"
        else:
            # Nobody can count to a line of a text without numbers, so a line that occurs there once shows the place.
            landmark = self._landmark(run, text)
            if len(self.contents[landmark]) > _MAX_KEPT_LINE:
                run, relation = replace(run, start=landmark), f"from {opening(self.contents[landmark])} same as in"
            else:
                run, relation = replace(run, start=landmark + 1), "continue as in"
        if not run:
            return None
        words = f"{self._here(run)} {relation} {self.index.describe(source)}"
        return run, marker("\n".join(self.contents[run.start : run.end]), words)

    def _here(self, run: Run) -> str:
        return _span(self.numbers[run.start : run.end]) or f"{len(run)} line{'s' * (len(run) > 1)}"

    def _landmark(self, run: Run, text: range) -> int:
        if text not in self._line_counts:
            self._line_counts[text] = Counter(self.index.hashes[text.start : text.stop])
        counts, lines = self._line_counts[text], range(run.start, run.end)[:_MAX_LINES_TO_A_LANDMARK]
        return min(lines, key=lambda at: (len(self.contents[at].strip()) <= 8, counts[hash(self.contents[at])]))

    def _patched_files(self, run: Run) -> str:
        headers = [self.contents[at] for at in range(run.start, run.end) if starts_file(self.contents, at)]
        names = [
            short_path(header.removeprefix("--- a/").rpartition(" b/")[2]) for header in headers[:_MAX_NAMED_FILES]
        ]
        return ", ".join(names) + (f" and {len(headers) - len(names)} more" if len(headers) > len(names) else "")


def _span(numbers: list[int]) -> str:
    if not numbers[0] or numbers != list(range(numbers[0], numbers[0] + len(numbers))):
        return ""
    return f"lines {numbers[0]}-{numbers[-1]}" if len(numbers) > 1 else f"line {numbers[0]}"
