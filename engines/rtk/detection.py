"""Says which program printed each stretch of an output, and whether that stretch is all that it printed.

The command says the most. In a chain, an `echo` or a run's own first and last line shows where a program's output
starts and ends. Without such bounds a stretch gets only reversible layouts, and none if any program in it is unknown.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from msgspec.structs import replace

from tersewire.engines.blocks import Block, Kind
from tersewire.engines.classify.programs import Printer, printers_of
from tersewire.engines.rtk.config import RtkConfig
from tersewire.engines.rtk.library import Library
from tersewire.filters.builtin import BuiltIn, built_ins, command_that_printed, for_command
from tersewire.filters.custom.filter import Custom
from tersewire.filters.interpreter import Stretch
from tersewire.filters.steps import split

_OF_KIND = {Kind.SEARCH: "shell-grep", Kind.LISTING: "shell-find", Kind.JSON: "json-output"}
# These have no filter, and print no file.
_HARMLESS = re.compile(
    r"(?:echo|printf|pwd|which|whoami|date|uname|wc|stat|file|nproc|command -v|tar -?[xc][zjJf]*)(?!\S)"
    r"|\S+ (?:--version|-v|version)$"
    r"|git (?:add|checkout|switch|restore|reset|remote|rev-parse|tag|stash|worktree|merge-base|describe)(?!\S)"
)
_MAY_READ = re.compile(r"\b(?:cat|show|read|view|print|get|dump|type)\b")
_CUT_BY_CLIENT = re.compile(
    r"\d (?:characters|chars|tokens|lines|bytes) truncated|\[[. ]*(?:\w+ ){0,2}(?:truncated|omitted \d)"
    r"|<response clipped>|\[\.\.\. (?:\w+ )?output truncated|preview \(first \d|\[showing (?:lines|last) \d"
)
_WORDS_OF_A_CUT = "truncated", "omitted ", "clipped>", "preview (", "[showing "  # far quicker than the pattern
_SCRIPT_BANNER = re.compile(r"\n(?:\n?> \S+(?: .*)?\n> |yarn run v.*\n\$ )(.+)(?=\n)")
_PROMPT = re.compile(r"\n\$ (.+)(?=\n)")
_MAX_PROGRAMS = 64


def stretches(block: Block, text: str) -> list[Stretch]:
    """`text` is the block's, framed. So is each stretch, and together they hold every line of it."""
    printers = printers_of(block.command) if block.command else []
    if block.kind in _OF_KIND and (not printers or block.kind is Kind.JSON):
        found = [Stretch(text, (built_ins()[_OF_KIND[block.kind]],))]
    elif not block.call and (prompt := _PROMPT.match(text)) and text.count("\n$ ") == 1:
        found = _behind(prompt, text)
    else:
        found = _by_labels(text, printers) if len(printers) <= _MAX_PROGRAMS else [Stretch(text)]
    may_thin = block.kind in (Kind.OUTPUT, Kind.OTHER)
    return [replace(each, may_thin=may_thin, is_whole=each.is_whole and not block.is_part) for each in found]


def filters_of(found: list[Stretch]) -> list[BuiltIn]:
    return list(dict.fromkeys(each for stretch in found for each in stretch.filters))


def _by_labels(text: str, printers: list[Printer]) -> list[Stretch]:
    """A label counts only if the text holds it as often as the command prints it, and in the same order."""
    times = Counter(printer.label for printer in printers if printer.label)
    places = {label: [line.span() for line in re.finditer(rf"\n{re.escape(label)}(?=\n)", text)] for label in times}
    usable = {label: iter(spans) for label, spans in places.items() if len(spans) == times[label]}
    parts: list[list[Printer]] = [[]]
    bounds = [0]
    for printer in printers:
        if printer.label and printer.label in usable:
            bounds += next(usable[printer.label])
            parts += ([printer], [])
        elif printer.label is None or places.get(printer.label):
            parts[-1].append(printer)
    if bounds != sorted(bounds):
        return _of_part(text, printers)
    texts = (text[start:end] + "\n" for start, end in pairwise([*bounds, len(text) - 1]))
    return [each for part, own in zip(parts, texts, strict=True) if own != "\n" for each in _of_part(own, part)]


def _of_part(text: str, printers: list[Printer]) -> list[Stretch]:
    chosen = [_filter_of(printer) for printer in printers]
    known = tuple(dict.fromkeys(filter(None, chosen)))
    if not known:
        may_be_read = any(each.kind is Kind.FILE or _MAY_READ.search(each.program) for each in printers)
        own = for_command(command_that_printed(text)) if len(printers) < 2 and not may_be_read else None
        if own and printers and own.category in ("shell", "git"):  # any script may print paths, hits or a patch
            own = None
        is_whole = own is not None and not _is_cut(text) and all(each.whole_below for each in printers)
        return [Stretch(text, (own,), is_whole) if own else Stretch(text)]

    is_one_program = len(set(chosen)) == 1
    if is_one_program and known[0].signs_lines:
        return [Stretch(text, known, True)]
    lines = text.count("\n") + 2  # clients trim the empty lines at an output's ends
    if is_one_program and all(lines < each.whole_below for each in printers) and not _is_cut(text):
        if not known[0].runs_tasks and (len(printers) == 1 or "closes" not in known[0].run):
            return [Stretch(text, known, True)]
        banner = _SCRIPT_BANNER.match(text) if len(printers) == 1 else None
        if banner and not _SCRIPT_BANNER.search(text, banner.end()):
            return _behind(banner, text)

    all_known = all(
        (is_one_program or not own.relays) if own else printer.is_plain and _HARMLESS.match(printer.program)
        for own, printer in zip(chosen, printers, strict=True)
    )
    found = [Stretch(text, tuple(sorted(known, key=lambda each: -each.priority)) if all_known else ())]
    # A pipe through `grep` may leave a run's first and last line, and not all between them.
    if all(each.whole_below for each in printers):
        tests = (each for each in built_ins().values() if each.category == "test")
        for own in dict.fromkeys([*known, *(tests if any(each.runs_tasks for each in known) else ())]):
            if "closes" in own.run:
                found = [each for stretch in found for each in _with_runs(stretch, own)]
    return found


def _behind(banner: re.Match[str], text: str) -> list[Stretch]:
    """The text's first lines name the command that printed the rest."""
    return [Stretch(text[: banner.end() + 1]), *_by_labels(text[banner.end() :], printers_of(banner[1]))]


def _with_runs(stretch: Stretch, own: BuiltIn) -> Iterator[Stretch]:
    if stretch.is_whole:
        yield stretch
        return
    for piece, is_run in split(stretch.text, *own.bounds):
        if is_run:
            yield Stretch(f"{piece}\n", (own,), not _is_cut(piece))
        elif piece:
            yield replace(stretch, text=f"{piece}\n")


def _filter_of(printer: Printer) -> BuiltIn | None:
    if printer.kind in (Kind.FILE, Kind.LOG_FILE) or not (printer.is_plain or printer.kind in _OF_KIND):
        return None
    own = for_command(printer.program)
    if own and own.runs_tasks and _MAY_READ.search(printer.program):
        return None
    searches = own is not None and own.id in ("shell-grep", "shell-rg")
    if printer.kind in _OF_KIND and (not own or searches != (printer.kind is Kind.SEARCH)):
        return built_ins()[_OF_KIND[printer.kind]]
    return own


def _is_cut(text: str) -> bool:
    lowered = text.lower()
    return any(word in lowered for word in _WORDS_OF_A_CUT) and _CUT_BY_CLIENT.search(lowered) is not None


def is_allowed(filter_id: str, config: RtkConfig) -> bool:
    def names(ids: list[str]) -> bool:
        return any(name.strip().lower() == filter_id.lower() for name in ids)

    return not names(config.disabled_filters) and (not config.enabled_filters or names(config.enabled_filters))


def custom_for(block: Block, found: list[BuiltIn], library: Library, config: RtkConfig) -> Custom | None:
    """A project's filter beats a global one. Within each, the output type counts first, then command, then content."""
    commands = [*reversed(block.programs[-_MAX_PROGRAMS:]), block.command.strip()] if block.command else []
    types = {name for each in found for name in (each.id, *each.output_types)} or {"unknown"}
    for filters in library.custom.values():
        allowed = [each for each in filters if is_allowed(each.id, config)]
        chosen = (
            next((each for each in allowed if types.intersection(each.output_types)), None)
            or next((each for each in allowed if any(p.found_in(c) for p in each.commands for c in commands)), None)
            or next((each for each in allowed if any(p.found_in(block.text) for p in each.patterns)), None)
        )
        if chosen:
            return chosen
    return None
