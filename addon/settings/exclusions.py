"""Which results the user wants left alone: by tool, by command and by path. And what their own tools are."""

import re
from collections.abc import Iterable, Iterator

from tersewire.addon.settings.model import Settings
from tersewire.addon.settings.patterns import matches, specificity
from tersewire.engines.blocks import Block, Runs, ToolKind

_PATH_ARGUMENT = re.compile(r"path|file|dir", re.IGNORECASE)
_COMMAND_SEPARATOR = re.compile(r"[;&|\n()]+")
_WORD = re.compile(r"""'([^']*)'|"([^"]*)"|([^\s'";&|<>()=]+)""")


def is_excluded(settings: Settings, block: Block) -> bool:
    if block.call is None:
        return False
    return (
        any(matches(pattern, name) for pattern in settings.excluded_tools for name in _tool_names(block.call.name))
        or _any_match(_with_arguments(_listed(settings.excluded_commands)), _commands(block))
        or _any_match(_at_any_depth(_listed(settings.excluded_paths)), _paths(block))
    )


def kind_of_tool(settings: Settings, tool: str) -> ToolKind | None:
    fitting = [pattern for pattern in settings.tool_kinds if any(matches(pattern, name) for name in _tool_names(tool))]
    kind = settings.tool_kinds[max(fitting, key=specificity)] if fitting else None
    return kind if kind is None or isinstance(kind, str) else Runs(kind.command)


def _any_match(patterns: list[str], texts: Iterable[str]) -> bool:
    return bool(patterns) and any(matches(pattern, text) for text in texts for pattern in patterns)


def _tool_names(name: str) -> set[str]:
    """An MCP tool also goes by its name without the server's."""
    return {name, name.rpartition("__")[2]}


def _listed(patterns: Iterable[str]) -> Iterator[str]:
    """A comma may be part of a command or a path, or may part two of them. Both readings count."""
    for pattern in patterns:
        yield pattern
        yield from (part.strip() for part in pattern.split(",") if part != pattern and part.strip(" *"))


def _with_arguments(commands: Iterable[str]) -> list[str]:
    return [" ".join(command.split()) + rest for command in commands for rest in ("", " *")]


def _commands(block: Block) -> Iterator[str]:
    """The whole line, and each command in it, with and without its launcher."""
    for line in filter(None, (block.command, *block.programs)):
        for command in (line, *_COMMAND_SEPARATOR.split(line)):
            yield " ".join(command.split())


def _at_any_depth(paths: Iterable[str]) -> list[str]:
    """A path may stand under any folder, and a folder covers all that is in it."""
    plain = (_plain(path).replace("**/", "*").rstrip("/") for path in paths)
    return [f"{above}{path}{below}" for path in plain for above in ("", "*/") for below in ("", "/*")]


def _paths(block: Block) -> set[str]:
    named = [block.path, *("".join(word) for word in _WORD.findall(block.command))]
    for name, value in block.call.arguments.items() if block.call else ():
        if _PATH_ARGUMENT.search(name):
            named += [path for path in (value if isinstance(value, list) else [value]) if isinstance(path, str)]
    return {_plain(path) for path in named if path}


def _plain(path: str) -> str:
    return path.replace("\\", "/").removeprefix("./").removeprefix("~/")
