"""Cuts whole lines: first those that repeat a template, then, past the limits, the least telling of the rest."""

from collections.abc import Iterable
from itertools import groupby, pairwise

from tersewire.filters.cuts import rarity
from tersewire.filters.job import Job
from tersewire.filters.templates import templates_of, troubled_templates

_TROUBLE_ALLOWANCE = 5  # distinct errors may take this many times the limits
_MIN_GAP_CHARS = 120  # a notice must earn its place
_LONG_LINE = 2000
_MAX_WIDENED = 30_000  # templates; past this, comparing their words takes too long


def select(lines: list[str], job: Job) -> list[str]:
    templates = templates_of(lines)
    troubled = troubled_templates(lines, templates)
    places = rarity.by_template(templates)
    kept = _telling(lines, places, troubled, job)
    if _exceeds(lines, kept, job) and len(places) <= _MAX_WIDENED:
        places = rarity.widened(places, troubled)
        kept = _telling(lines, places, troubled, job)
    what = "similar line(s)"
    if _exceeds(lines, kept, job):
        trouble = [at for at in sorted(kept) if templates[at] in troubled]
        kept, what = _within_limits(lines, kept, places, trouble, job), "line(s)"

    selected: list[str] = []
    for before, after in pairwise([-1, *sorted(kept), len(lines)]):
        gap = lines[before + 1 : after]
        if len(gap) > _MIN_GAP_CHARS or sum(map(len, gap)) + len(gap) >= _MIN_GAP_CHARS:
            errors = sum(map(troubled.__contains__, templates[before + 1 : after]))
            gap = [job.omitted(len(gap), what, f", {errors} with errors or warnings" if errors else "")]
        selected += gap + lines[after : after + 1]
    return selected


def group_runs(lines: list[str], at_least: int, job: Job) -> list[str]:
    """OmniRoute's grouping: neighbours of one template become the first of them."""
    templates = templates_of(lines)
    troubled = troubled_templates(lines, templates)
    grouped: list[str] = []
    at = 0
    for template, run in groupby(templates):
        first, at = at, at + len(list(run))
        if at - first >= at_least and template.strip() and template not in troubled:
            grouped += (lines[first], f"[rtk:grouped ×{at - first}]")
            job.has_cut = True
        else:
            grouped += lines[first:at]
    return grouped


def shorten_long_lines(lines: list[str], job: Job) -> list[str]:
    """Only for lines that alone would take half of the limit."""
    most = max(_LONG_LINE, job.max_chars // 2)
    if not job.max_chars or sum(map(len, lines)) <= job.max_chars:
        return lines
    head, tail = most * 3 // 4, most // 4
    return [
        line[:head] + job.omitted(len(line) - head - tail, "character(s)") + line[-tail:]
        if len(line) > most + _MIN_GAP_CHARS
        else line
        for line in lines
    ]


def _telling(lines: list[str], places: dict[bytes, list[int]], troubled: set[bytes], job: Job) -> set[int]:
    """All lines of a rare template, with their neighbours if they report trouble, and examples of a common one."""
    common = job.by_intensity(24, 10, 5)
    kept = {0, len(lines) - 1}
    for template, same in places.items():
        is_trouble = template in troubled
        if len(same) < common * (2 if is_trouble else 1):
            kept.update(same)
            shown = same
        else:
            shown = same[: 3 if is_trouble else 1]
            kept.update(shown, same[-1:], rarity.odd_values(lines, same))
        if is_trouble:
            kept.update(near for at in shown for near in _around(lines, at))
    return kept


def _around(lines: list[str], at: int) -> range:
    """The line before, the line after, and the indented lines that go on from there."""
    end = min(at + 2, len(lines))
    while end < min(at + 9, len(lines)) and lines[end].startswith((" ", "\t")):
        end += 1
    return range(max(at - 1, 0), end)


def _exceeds(lines: list[str], kept: set[int], job: Job) -> bool:
    return 0 < job.max_lines < len(kept) or 0 < job.max_chars < sum(len(lines[at]) + 1 for at in kept)


def _within_limits(
    lines: list[str], candidates: set[int], places: dict[bytes, list[int]], trouble: list[int], job: Job
) -> set[int]:
    kept: set[int] = set()
    chars = 0

    def take(wanted: Iterable[int], allowance: int = 1) -> None:
        nonlocal chars
        for at in wanted:
            if 0 < job.max_lines * allowance <= len(kept):
                return
            if at not in kept and not 0 < job.max_chars * allowance < chars + len(lines[at]):
                kept.add(at)
                chars += len(lines[at]) + 1

    ordered = sorted(candidates)
    edge = max(1, min(job.by_intensity(24, 24, 16), (job.max_lines or len(lines)) // 5))
    take(at for ends in zip(ordered[::-1][:edge], ordered, strict=False) for at in ends)
    # The first of each kind of error comes before the second of any.
    firsts = {same[0] for same in places.values()}
    take(sorted(trouble, key=lambda at: at not in firsts), _TROUBLE_ALLOWANCE)
    rare = [same[0] for same in places.values() if len(same) <= 2]
    if len(rare) * 4 <= len(lines):  # in prose every line is rare, and none stands out
        take(sorted(rare), 2)
    take((near for at in trouble for near in _around(lines, at)), 2)
    take(sorted(firsts) if len(firsts) * 4 <= len(lines) else ())
    take(ordered)
    return kept
