"""Finds the blocks that the agent has finished with."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from tersewire.engines.aggressive import AggressiveConfig
from tersewire.engines.aging.entries import Past
from tersewire.engines.blocks import Block, Call, Kind
from tersewire.engines.classify import classify
from tersewire.engines.classify.tools import path_of
from tersewire.engines.session_dedup import MARKER_START

MIN_CHARS = 400  # a summary and its marker are not much shorter
_WORKING_TURNS = 5  # a file named by a call this recently is being worked on
_SETTLING_TURNS = 12
_IDLE_TURNS = 30
_FILE_NAME = re.compile(r"(?<![\w.-])[\w.-]+\.[A-Za-z]\w{0,7}\b")
_EDITING = re.compile(r"edit$|^write$|write_?file|replace$|patch", re.IGNORECASE)
_PATCHED = re.compile(r"\*\*\* Update File: [^\n\\]+")


@dataclass(frozen=True, slots=True)
class Note:
    """What is worked out once about an entry."""

    chars: int  # of a call
    files: frozenset[str] = frozenset()
    block: Block | None = None  # classified, without its text; None if it can never age
    edits: bool = False  # a call that changes a file
    request: int = 0  # equal for results that answer the same request


class Notes:
    """Kept with the history, so that a call on which nothing is due classifies only its new blocks."""

    def __init__(self) -> None:
        self.notes: list[Note] = []
        self.not_before = 0  # a batch was drawn up and did not pay: wait for this many entries

    def of(self, entries: Sequence[Past | Call]) -> list[Note]:
        self.notes += map(_note, entries[len(self.notes) :])
        return self.notes[: len(entries)]


def ages(entries: Sequence[Past | Call]) -> list[int]:
    """For each entry, how many replies of the model have followed it."""
    found: list[int] = []
    replies, in_reply = 0, False
    for entry in reversed(entries):
        from_model = isinstance(entry, Call) or entry.block.role == "assistant"
        replies += from_model and not in_reply
        in_reply = from_model
        found.append(replies)
    return found[::-1]


def first_free(entries: Sequence[Past | Call]) -> int:
    """Nothing before this place may change: a back-reference that cannot be rewritten may point at it."""
    for at in range(len(entries) - 1, -1, -1):
        entry = entries[at]
        if isinstance(entry, Past) and not entry.rewritable and refers_back(entry):
            return at + 1
    return 0


def refers_back(entry: Past) -> bool:
    return not entry.aged and entry.sent != entry.block.text and MARKER_START in entry.sent


def finished(
    entries: Sequence[Past | Call], notes: list[Note], age_of: list[int], config: AggressiveConfig
) -> list[int]:
    thresholds = config.thresholds
    working: set[str] = set()
    later_requests: set[int] = set()
    editing_for = 0  # turns since the first edit after the entry in hand
    found: list[int] = []
    for at in range(len(entries) - 1, -1, -1):
        entry, note, age = entries[at], notes[at], age_of[at]
        if isinstance(entry, Call):
            if age <= _WORKING_TURNS:
                working |= note.files
            if note.edits:
                editing_for = age
            continue
        if note.block is None:
            continue
        if note.request in later_requests:
            due = age > thresholds.light
        elif note.block.kind in (Kind.FILE, Kind.DIFF, Kind.PROSE, Kind.OTHER):
            settled = note.block.kind is Kind.PROSE or editing_for >= _SETTLING_TURNS or age >= _IDLE_TURNS
            due = age >= thresholds.full_summary and settled and working.isdisjoint(note.files)
        else:
            due = age > thresholds.moderate
        if due and age > thresholds.verbatim and config.allows(note.block):
            found.append(at)
        if note.request and not note.block.is_error:
            later_requests.add(note.request)
    return found[::-1]


def _note(entry: Past | Call) -> Note:
    if isinstance(entry, Call):
        text = " ".join(map(str, entry.arguments.values()))
        subject = path_of(entry.arguments) or " ".join(_PATCHED.findall(text)) or text[:1000]
        return Note(
            len(text),
            _files(subject),
            edits=bool(_EDITING.search(entry.name))
            or "*** Begin Patch" in text
            or entry.arguments.get("command") in ("str_replace", "create", "insert"),
        )
    if len(entry.block.text) < MIN_CHARS or entry.block.role not in ("tool", "assistant"):
        return Note(0)
    block, _ = classify(entry.block)
    request = hash(block.command or repr(block.call)) if block.call else 0
    return Note(0, _files(block.path or block.command[:1000]), replace(block, text="", call=None), request=request)


def _files(text: str) -> frozenset[str]:
    return frozenset(_FILE_NAME.findall(text))
