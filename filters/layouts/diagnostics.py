"""Compilers' and linters' diagnostics: a message is said once, above the places that have it.

Only neighbours are regrouped, so nothing moves past a line that we don't know. Each `file:line` stays in one piece.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import batched

from tersewire.filters.job import Job
from tersewire.filters.layouts.paths import shared_root
from tersewire.filters.lines import joined

_PATH = r"(?:[A-Z]:)?[\w./\\@~+\[\]-]{1,300}+(?<=[A-Za-z+])"
_PLACE = rf"(?:\[(?:ERROR|WARNING)\] |[ew]: (?:file://)?)?{_PATH}(?::\d+(?::\d+)?|\(\d+(?:,\d+)?\)|:\[\d+,\d+\])"
_CARETS = r"[ \t]*[~^]+ *(?=\n)"
_GUTTER = r"\d+ +(?:\||[-+~](?!\S))"
# What belongs to the diagnostic above it: a line of source over its carets, an indented or numbered line, a note.
_BODY = rf"(?:\n(?!{_PLACE}).+\n{_CARETS}|\n(?:[ \t]+\S|{_GUTTER}|\.\.\.|help: |note: |{_PLACE}: note: ).*+)*+"
_IN_FUNCTION = rf"(?:\n{_PATH}: In (?:member )?(?P<function>function .+):)?"
_PLAIN = rf"{_IN_FUNCTION}\n(?P<place>{_PLACE})(?::| -|(?<=\]))? (?!in |note: | )(?P<message>.++)(?P<body>{_BODY})"
_ARROW = rf"\n(?P<title>\S.*+)\n +--> (?P<target>.++)(?P<frame>{_BODY})"
_STYLISH_ROW = r"\n +(\d+:\d+) +((?:error|warning) .++)"
_STYLISH = rf"\n(?P<file>\S.*+)(?P<rows>(?:{_STYLISH_ROW})++)"
_DIAGNOSTIC = re.compile(rf"\n(?:{_ARROW[2:]}|{_STYLISH[2:]})|{_PLAIN}")
_START = re.compile(rf"\n(?:{_PATH}(?:[:(]\[?\d|: In )|\[[EW]|[ew]: |\S.*+\n +(?:--> |\d+:\d+ +[ew]))")
_BETWEEN = re.compile(r"(?:\n(?:make(?:\[\d+\])?: \*\*\* .*|\d+ \w+ generated\.)?(?=\n))*+")
_ROW = re.compile(_STYLISH_ROW)

# A log, too, may put a place before each line, and there the order matters.
_SOUNDS_LIKE_ONE = re.compile(r"^(?:fatal|error|warning|[A-Z]+\d+\b|[CWEFR]: |unformatted)| [(\[][a-z-]+[)\]]$")
_EMPTY_GUTTER = re.compile(r" *\|[ |]*")
_LABEL = re.compile(r"^ *\|[ |]*+(?:[~^-]++ )?(?=(?:help|note): )")
_ONLY_CARETS = re.compile(r"[ \t]*+(?:\|[ \t]*+-*+)?[~^]+-* *")
_HAS_COLUMN = re.compile(r"\d[:,]\d+[)\]]?(?: in .*)?$")
_NOTE = re.compile(r" *(?:\| +|= )?(?:help|note): ")
_SOURCE = re.compile(r" *\d* *[|+~-](?: |$)")
_VALUES = re.compile(r"`[^`]*`|'[^']*'|\"[^\"]*\"|‘[^’]*’|(?<![\w-])\d+")
_FILE = re.compile(rf"(?:\[\w+\] |[ew]: )?({_PATH})")
_PLACES_PER_LINE = 12


@dataclass(frozen=True, slots=True)
class Diagnostic:
    message: str
    place: str  # `src/a.c:7:23`, or for a linter that heads its rows with the file, `src/a.js 7:23`
    body: tuple[str, ...] = ()
    heading: str = ""  # how it opens when it stands alone


def group(text: str, job: Job) -> str:
    pieces: list[str] = []
    done = at = 0
    while start := _START.search(text, at):
        diagnostics, others, end = _read_run(text, start.start())
        at = max(end, start.start() + 1)
        if any(_SOUNDS_LIKE_ONE.search(each.message) or each.place[0] == "[" for each in diagnostics):
            original = text[start.start() : end]
            regrouped = joined(_print(diagnostics, job)) + others
            pieces += (text[done : start.start()], min(original, regrouped, key=len))
            done = end
    return "".join(pieces) + text[done:]


def _read_run(text: str, at: int) -> tuple[list[Diagnostic], str, int]:
    """The diagnostics that follow one another from `at`, the lines of `make` between them, and where they end."""
    diagnostics: list[Diagnostic] = []
    others: list[str] = []
    between, end = "", at
    while found := _DIAGNOSTIC.match(text, at):
        diagnostics += _parsed(found)
        others += filter(None, between.split("\n"))
        end = found.end()
        between = gap[0] if (gap := _BETWEEN.match(text, end)) else ""
        at = end + len(between)
    return diagnostics, joined(others), end


def _parsed(found: re.Match[str]) -> list[Diagnostic]:
    if found["file"]:
        return [
            Diagnostic(re.sub(r"  +", " ", message), f"{found['file']} {position}")
            for position, message in _ROW.findall(found["rows"])
        ]
    if found["title"]:
        message, place, body = found["title"], found["target"], found["frame"]
        heading = f"{message}\n --> {place}"
    else:
        message, body, heading = found["message"], found["body"], found.string[found.start() + 1 : found.end("message")]
        place = found["place"] + (f" in {found['function']}" if found["function"] else "")
    carets_tell_nothing = _HAS_COLUMN.search(place)
    kept = (
        _LABEL.sub("  ", line)
        for line in body.split("\n")[1:]
        if not _EMPTY_GUTTER.fullmatch(line) and not (carets_tell_nothing and _ONLY_CARETS.fullmatch(line))
    )
    return [Diagnostic(message, place, tuple(kept), heading)]


def _print(diagnostics: list[Diagnostic], job: Job) -> list[str]:
    shown, notices = _choose(diagnostics, job) if job.may_cut else (diagnostics, {})
    by_message: dict[str, list[Diagnostic]] = defaultdict(list)
    for diagnostic in shown:
        by_message[diagnostic.message].append(diagnostic)
    root = "" if any(each.heading for each in diagnostics) else shared_root([d.place for d in diagnostics], 10)
    lines = [f"[under {root}]"] if root else []
    for message, same in by_message.items():
        if len(same) == 1 and same[0].heading:
            lines += (same[0].heading, *same[0].body)
        else:
            lines += _print_group(message, same, root)
        lines += [notices[message]] if message in notices else []
    if notices:
        unnamed = {_file_of(each): None for each in diagnostics}.keys() - {_file_of(each) for each in shown}
        lines += [f"[also in {' '.join(sorted(file.removeprefix(root) for file in unnamed))}]"] if unnamed else []
    return lines


def _print_group(message: str, same: list[Diagnostic], root: str) -> list[str]:
    notes = [line for line in same[0].body if _is_remark(line) and all(line in each.body for each in same)]
    places_with: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for each in same:
        places_with[tuple(line for line in each.body if line not in notes)].append(each.place.removeprefix(root))
    lines = [message, *notes]
    for body, places in places_with.items():
        lines += (
            " at " + _listed(batch) for batch in batched(places, _PLACES_PER_LINE * (1 if same[0].heading else 4))
        )
        lines += body
    return lines


def _is_remark(line: str) -> bool:
    """Unlike a line of source or its label, a remark reads as well above the places as below each."""
    return bool(_NOTE.match(line) or re.match(r"  (?:missing type|where |  \w+ extends |symbol:|location:)", line))


def _listed(places: tuple[str, ...]) -> str:
    """Where the linter gave the file apart from the positions, it is said once for them."""
    words, last_file = [], ""
    for place in places:
        file, _, position = place.rpartition(" ")
        is_position = position.replace(":", "").isdigit()
        words.append(f" {position}" if is_position and file == last_file else f", {place}")
        last_file = file
    return "".join(words)[2:]


def _choose(diagnostics: list[Diagnostic], job: Job) -> tuple[list[Diagnostic], dict[str, str]]:
    """Of a kind of diagnostic that is common, the first few stay, and only the very first with its source."""
    kinds: dict[str, list[Diagnostic]] = defaultdict(list)
    for each in diagnostics:
        kinds[_VALUES.sub("", each.message)].append(each)
    shown: list[Diagnostic] = []
    notices: dict[str, str] = {}
    for same in kinds.values():
        is_error = "error" in same[0].message.lower()
        few = job.by_intensity(8, 3 if is_error else 2, 1)
        counts = Counter(each.message for each in same)
        # Errors that name different things are different errors, unless there is a flood of them.
        most_messages = 4 * few if is_error or len(counts) <= 3 * few else few
        left = dict.fromkeys(list(counts)[:most_messages], few if len(counts) <= few else max(1, few // 2))
        kept: list[Diagnostic] = []
        for each in same:
            if len(same) <= few + 2 or left.get(each.message, 0) > 0:
                left[each.message] = left.get(each.message, 0) - 1
                kept.append(each)
        trimmed = [_trimmed(each, is_example=not at or len(same) < few) for at, each in enumerate(kept)]
        cut_lines = sum(len(whole.body) - len(short.body) for whole, short in zip(kept, trimmed, strict=True))
        last_message = list({each.message: None for each in kept})[-1]
        if len(kept) < len(same):
            detail = f", and {cut_lines} lines of source" if cut_lines else ""
            notices[last_message] = job.omitted(len(same) - len(kept), "more like this", detail)
        elif cut_lines > 1:
            notices[last_message] = job.omitted(cut_lines, "line(s) of source")
        else:
            trimmed = kept
        shown += trimmed
    return shown, notices


def _trimmed(diagnostic: Diagnostic, is_example: bool) -> Diagnostic:
    """An example keeps all but the fix that a linter proposes. Another keeps what is not source."""
    body = diagnostic.body
    if is_example:
        is_rustc = diagnostic.message.startswith(("error", "warning"))
        fix = next((at + 1 for at, line in enumerate(body) if line.startswith("help: ") and not is_rustc), len(body))
        kept = body[:fix] + tuple(line for line in body[fix:] if not _SOURCE.match(line))
    else:
        kept = tuple(
            line
            for line, following in zip(body, (*body[1:], ""), strict=False)
            if not (_SOURCE.match(line) or _ONLY_CARETS.fullmatch(line) or _ONLY_CARETS.fullmatch(following))
        )
    return Diagnostic(diagnostic.message, diagnostic.place, kept, diagnostic.heading)


def _file_of(diagnostic: Diagnostic) -> str:
    found = _FILE.match(diagnostic.place)
    return found[1] if found else diagnostic.place
