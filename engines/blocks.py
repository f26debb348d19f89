"""What engines work on: a piece of a conversation's text, and what is known of its origin."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Literal

from msgspec import Struct

type Role = Literal["system", "user", "assistant", "tool"]


class Kind(StrEnum):
    """What a block is. `classify` decides it, once; engines only read it."""

    PROSE = "prose"  # written by a person or a model, a sub-agent's report included
    FILE = "file"  # holds, or may hold, lines of a file: every line shown stays exact, and none is cut
    LOG_FILE = "log-file"  # a log that was read: lines stay exact, but a cutting mode may drop whole ones
    SEARCH = "search"  # hits of grep and its kin: the text of each hit stays exact
    DIFF = "diff"  # holds a patch, which must still apply
    LISTING = "listing"  # names of files
    JSON = "json"  # JSON from a command or an API, never a file that was read
    SNAPSHOT = "snapshot"  # holds a browser's accessibility tree
    PAGE = "page"  # a whole HTML page that was fetched
    OUTPUT = "output"  # anything else that a shell command printed
    RETRIEVED = "retrieved"  # the answer to a CCR retrieve call: no engine sees it
    OTHER = "other"  # the result of a tool that we know nothing about


class Call(Struct, frozen=True):
    """A tool call. One whose input is raw text has it under the argument `input`."""

    name: str
    arguments: Mapping[str, Any] = {}


@dataclass(frozen=True, slots=True)
class Runs:
    """A tool that always runs this command."""

    command: str


type ToolKind = Literal["shell", "read"] | Runs
type ToolKinds = Callable[[str], ToolKind | None]  # what the user says that the tool of this name is


def no_tool_kinds(_name: str) -> None:
    return None


class Block(Struct, frozen=True):
    role: Role
    text: str
    call: Call | None = None  # the call that this result answers
    is_error: bool = False

    # Filled in by `classify`, which also takes the client's wrapper off `text`.
    kind: Kind = Kind.PROSE
    command: str = ""  # the whole shell command line
    programs: tuple[str, ...] = ()  # each pipeline in it that prints, without launchers: ("pytest -q | tail",)
    path: str = ""  # the file read, if there is just one
    numbered: bool = False  # the tool or command put a line number before each line

    # Filled in by the pipeline: the marker that redeems the original, or "" where the model could not redeem one.
    marker: str = ""

    # Filled in by `classify` too.
    reports: bool = False  # a known program's report or data, and so surely not a file
    head: str = ""  # the part of the client's wrapper that comes before `text`

    is_part: bool = False  # the client says that this is only the start or the end of an output
    written: str = ""  # what `text` was, once an engine has changed it
