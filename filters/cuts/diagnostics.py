"""Of a kind of diagnostic that is common, the first few stay, and only the very first with its source."""

import re
from collections import Counter, defaultdict

from tersewire.filters.job import Job
from tersewire.filters.layouts import laid_out, shared_root
from tersewire.filters.layouts.builds import COMMANDS_FIRST
from tersewire.filters.layouts.diagnostics import PATH, Diagnostic, Sections, rewritten
from tersewire.filters.lines import joined

_VALUES = re.compile(r"`[^`]*`|'[^']*'|\"[^\"]*\"|‘[^’]*’|(?<![\w-])\d+")
_SOURCE = re.compile(r" *\d* *[|+~-](?: |$)")
_CARETS = re.compile(r"[ \t]*+[~^]+ *")
_FILE = re.compile(rf"(?:\[\w+\] |[ew]: )?({PATH})")


def common(text: str, job: Job) -> str:
    def cut(sections: Sections) -> str:
        first, rest, last = sections
        shown = _choose(rest, job)
        return "" if shown == rest else joined(line for each in (*first, *shown, *last) for line in each.plain())

    return rewritten(text, cut)


def common_in_a_build(text: str, job: Job) -> str:
    together = laid_out(text, COMMANDS_FIRST, job)
    return text if (cut := common(together, job)) == together else cut


def _choose(diagnostics: list[Diagnostic], job: Job) -> list[Diagnostic]:
    kinds: dict[str, list[Diagnostic]] = defaultdict(list)
    for each in diagnostics:
        kinds[_VALUES.sub("", each.message)].append(each)
    chosen = [(same, _examples(same, job)) for same in kinds.values()]
    named = {_file_of(each) for _, kept in chosen for each in kept}
    root = shared_root([each.place for each in diagnostics])
    shown: list[Diagnostic] = []
    for same, kept in chosen:
        trimmed = [_trimmed(each) if at and len(same) > 2 else _without_fix(each) for at, each in enumerate(kept)]
        source = sum(len(whole.body) - len(short.body) for whole, short in zip(kept, trimmed, strict=True))
        if len(kept) < len(same):
            files = list({file: None for each in same if (file := _file_of(each)) not in named})
            named.update(files)
            where = f", some in {' '.join(file.removeprefix(root) for file in files)}" if files else ""
            notice = job.omitted(
                len(same) - len(kept), "similar", where + f"; {source} lines of source too" * (source > 0)
            )
        elif source > 1:
            notice = job.omitted(source, "line(s) of source")
        else:
            shown += kept
            continue
        shown += [*trimmed[:-1], trimmed[-1]._replace(body=(*trimmed[-1].body, f" {notice}"))]
    return shown if _lines(shown) < _lines(diagnostics) else diagnostics


def _lines(diagnostics: list[Diagnostic]) -> int:
    return sum(len(each.body) + 1 for each in diagnostics)


def _examples(same: list[Diagnostic], job: Job) -> list[Diagnostic]:
    is_error = "error" in same[0].message.lower()
    few = job.by_intensity(8, 3 if is_error else 2, 1)
    if len(same) <= few + 2:
        return same
    counts = Counter(each.message for each in same)
    # Errors that name different things are different errors, unless there is a flood of them.
    most_messages = 4 * few if is_error or len(counts) <= 3 * few else few
    left = Counter(dict.fromkeys(list(counts)[:most_messages], few if len(counts) <= few else max(1, few // 2)))
    kept = []
    for each in same:
        left[each.message] -= 1
        if left[each.message] >= 0:
            kept.append(each)
    return kept


def _without_fix(diagnostic: Diagnostic) -> Diagnostic:
    """A linter names its fix in words, and then shows it. A compiler's own is often the only answer, so it stays."""
    body = diagnostic.body
    fix = next((at + 1 for at, line in enumerate(body) if line.startswith("help: ")), len(body))
    if diagnostic.message.startswith(("error", "warning")):
        return diagnostic
    return diagnostic._replace(body=body[:fix] + tuple(line for line in body[fix:] if not _SOURCE.match(line)))


def _trimmed(diagnostic: Diagnostic) -> Diagnostic:
    body = diagnostic.body
    kept = (
        line
        for line, following in zip(body, (*body[1:], ""), strict=False)
        if not (_SOURCE.match(line) or _CARETS.fullmatch(line) or _CARETS.fullmatch(following))
    )
    return diagnostic._replace(body=tuple(kept))


def _file_of(diagnostic: Diagnostic) -> str:
    found = _FILE.match(diagnostic.place)
    return found[1] if found else diagnostic.place
