"""Chooses the filters for an output: by its kind, by the programs that printed it, and by its own lines."""

import re
from dataclasses import dataclass

from tersewire.engines.blocks import Block, Kind
from tersewire.engines.rtk.config import RtkConfig
from tersewire.engines.rtk.library import Library
from tersewire.filters.builtin import BuiltIn, built_ins, for_command, for_content
from tersewire.filters.custom.filter import Custom

# Hits and patches hold lines of files, so only filters that keep such lines exact may take them.
_OF_KIND = {
    Kind.SEARCH: ("shell-grep",),
    Kind.DIFF: ("git-diff", "git-show"),
    Kind.JSON: ("json-output",),
}
# What an output of unknown origin may open with. Many a diagnostic looks like a hit, so the message must not.
_SHAPES = {
    "shell-grep": re.compile(r"(?:[\w./-]++:\d++:(?!\d+:| (?:error|warning|note)).*+\n){3}"),
    "shell-find": re.compile(r"(?:[\w.-]*+/[\w./-]++\n){6}"),
}
_PROMPT = re.compile(r"^\$ (.+)", re.MULTILINE)
_MAX_PROGRAMS = 32


@dataclass(frozen=True, slots=True)
class Detection:
    filters: tuple[BuiltIn, ...] = ()  # a chain of commands, or a task runner, may need several
    confidence: float = 0.0
    patterns: tuple[str, ...] = ()

    @property
    def output_type(self) -> str:
        return self.filters[0].output_types[0] if self.filters else "unknown"


def detect(block: Block) -> Detection:
    if block.kind in _OF_KIND:
        return Detection(tuple(built_ins()[name] for name in _OF_KIND[block.kind]), 1.0)
    if block.kind in (Kind.FILE, Kind.LOG_FILE):
        return Detection()
    programs = block.programs or _PROMPT.findall("\n".join(block.text[:1000].split("\n")[:4]))
    commanded = [each for program in programs[:_MAX_PROGRAMS] for each in for_command(program)]
    if block.kind is Kind.LISTING:
        return Detection(tuple(dict.fromkeys([*commanded, built_ins()["shell-find"]])), 1.0)
    recognised = for_content(block.text)
    if not (block.programs or commanded or recognised):
        shapes = (name for name, shape in _SHAPES.items() if shape.match(block.text, 0, 4000))
        return next((Detection((built_ins()[name],), 0.4) for name in shapes), Detection())
    confidence = 0.6 * bool(commanded) + 0.4 * bool(recognised)
    return Detection(tuple(dict.fromkeys([*commanded, *recognised])), confidence, tuple(recognised.values()))


def is_allowed(filter_id: str, config: RtkConfig) -> bool:
    def names(ids: list[str]) -> bool:
        return any(name.strip().lower() == filter_id.lower() for name in ids)

    return not names(config.disabled_filters) and (not config.enabled_filters or names(config.enabled_filters))


def custom_for(block: Block, detection: Detection, library: Library, config: RtkConfig) -> Custom | None:
    """A project's filter beats a global one. Within each, the output type counts first, then command, then content."""
    commands = [*reversed(block.programs[-_MAX_PROGRAMS:]), block.command.strip()] if block.command else []
    types = {name for each in detection.filters for name in (each.id, *each.output_types)} or {"unknown"}
    for filters in library.custom.values():
        allowed = [each for each in filters if is_allowed(each.id, config)]
        found = (
            next((each for each in allowed if types.intersection(each.output_types)), None)
            or next((each for each in allowed if any(p.found_in(c) for p in each.commands for c in commands)), None)
            or next((each for each in allowed if any(p.found_in(block.text) for p in each.patterns)), None)
        )
        if found:
            return found
    return None
