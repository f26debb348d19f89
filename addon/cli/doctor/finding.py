"""What `tersewire doctor` says: `checks` looks at the set-up, and `history` at the faults that were recorded."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    level: Literal["ok", "note", "warning", "error"]  # only an error fails the command
    text: str
    fix: str = ""
