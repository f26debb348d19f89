"""Finds the blocks that the agent has finished with. Each entry of the history is read once, when it is new."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from tersewire.engines.aggressive import AggressiveConfig
from tersewire.engines.aggressive.instructions import holds_instructions
from tersewire.engines.aging import summaries
from tersewire.engines.blocks import Block, Call, Kind, ToolKinds
from tersewire.engines.classify import classify, gutters
from tersewire.engines.classify.tools import is_edit, path_of
from tersewire.engines.history import Shown
from tersewire.engines.session_dedup import MARKER_START

MIN_CHARS = 400  # a summary and its marker are not much shorter

# For how many calls nobody must have named a file before its text may go.
_IDLE_AFTER_THE_TASK = 5
_IDLE_FOR_REFERENCE = 12  # a diff or a document is read to be understood, and seldom to be edited
_IDLE_WITHIN_THE_TASK = 22
_IDLE_WHILE_EDITS_SPREAD = 40  # agents read several files, and then edit one after another
_IDLE_ONCE_EDITED = 28  # they come back most to those that they have changed,
_IDLE_IF_ALSO_LONG = 8  # but read the place again if the file is long

_SPREADING_CALLS = 8  # since a file was edited for the first time
_LONG_CHARS = 16_000
_DOCUMENTS = (".md", ".mdx", ".rst", ".txt", ".adoc")
_QUOTABLE = (Kind.FILE, Kind.DIFF, Kind.OTHER)
_SAMPLE_LINES, _SHARE_REPEATED, _READS_COMPARED = 24, 0.85, 16
_FILE_NAME = re.compile(r"(?<![\w.-])[\w.-]+\.[A-Za-z]\w{0,7}\b")
_PATCHED = re.compile(r"\*\*\* (?:Update|Add) File: [^\n\\]+")


@dataclass(slots=True)
class Candidate:
    """A block that may age some day."""

    at: int
    block: Block  # classified, without its text
    reply: int  # how many replies of the model had begun when it came
    files: frozenset[str]
    sample: tuple[str, ...]  # of its lines, if it is a read
    superseded_by: int | None = None  # a later result that shows the same lines, or answers the same request


class Survey:
    """An index of a history."""

    def __init__(self) -> None:
        self.replies = 0
        self.starts = [0]  # the characters sent before each entry
        self.newest_reply = 0  # the entry at which it begins
        self.referrers: list[int] = []  # the entries that hold a back-reference
        self.not_before = 0  # no batch paid: wait for this many replies
        self.candidates: list[Candidate] = []
        self._by_source: dict[str, list[Candidate]] = defaultdict(list)
        self._named_at: dict[str, int] = {}  # a file's name, and the latest reply at which a call or message held it
        self._edited: set[str] = set()
        self._last_edit = 0  # an entry
        self._spreading_until = 0  # a reply
        self._settled = 0  # the entries before it were followed by an edit, and then by a new turn of the user's
        self._answered = 0  # the reply that the user answered last, which may be the plan that is being carried out
        self._in_reply = self._calls_tools = False

    def catch_up(self, entries: Sequence[Shown | Call], tool_kinds: ToolKinds) -> None:
        for at in range(len(self.starts) - 1, len(entries)):
            entry = entries[at]
            from_model = isinstance(entry, Call) or entry.block.role == "assistant"
            if from_model and not self._in_reply:
                self.replies, self.newest_reply, self._calls_tools = self.replies + 1, at, False
            self._in_reply = from_model
            size = self._add_call(at, entry) if isinstance(entry, Call) else self._add_block(at, entry, tool_kinds)
            self.starts.append(self.starts[-1] + size)

    @property
    def is_new_turn(self) -> bool:
        return self._answered == self.replies

    def size(self, at: int) -> int:
        return self.starts[at + 1] - self.starts[at]

    def finished(self, config: AggressiveConfig) -> list[Candidate]:
        return [each for each in self.candidates if self._is_due(each, config) and config.allows(each.block)]

    def _is_due(self, candidate: Candidate, config: AggressiveConfig) -> bool:
        thresholds, kind, age = config.thresholds, candidate.block.kind, self.replies - candidate.reply
        if age <= thresholds.verbatim:
            return False
        if candidate.superseded_by is not None:
            return age > thresholds.light
        if kind is Kind.PROSE:
            is_answered = candidate.block.role == "assistant" and candidate.reply == self._answered
            return age >= thresholds.full_summary and not is_answered
        if kind not in _QUOTABLE:
            return age > thresholds.moderate
        idle = min([age, *(self.replies - self._named_at.get(name, 0) for name in candidate.files)])
        return age >= thresholds.full_summary and idle >= self._least_idle(candidate)

    def _least_idle(self, candidate: Candidate) -> int:
        if not self._edited.isdisjoint(candidate.files):
            return _IDLE_IF_ALSO_LONG if self.size(candidate.at) >= _LONG_CHARS else _IDLE_ONCE_EDITED
        if candidate.at < self._settled:
            return _IDLE_AFTER_THE_TASK
        if candidate.block.kind is Kind.DIFF or candidate.block.path.endswith(_DOCUMENTS):
            return _IDLE_FOR_REFERENCE
        return _IDLE_WHILE_EDITS_SPREAD if self.replies < self._spreading_until else _IDLE_WITHIN_THE_TASK

    def _add_call(self, at: int, call: Call) -> int:
        text = " ".join(map(str, call.arguments.values()))
        files = self._note_names(path_of(call.arguments) or " ".join(_PATCHED.findall(text)) or text[:1000])
        self._calls_tools = True
        if is_edit(call):
            if not files <= self._edited:
                self._spreading_until = self.replies + _SPREADING_CALLS
            self._edited |= files
            self._last_edit = at
        return len(text)

    def _add_block(self, at: int, shown: Shown, tool_kinds: ToolKinds) -> int:
        raw = shown.block
        if raw.role != "tool":
            self._note_names(raw.text)
        if raw.role == "user" and not self._calls_tools:
            self._settled, self._answered = self._last_edit, self.replies
        if summaries.is_summary(shown):
            return len(shown.sent)
        if shown.sent != raw.text and MARKER_START in shown.sent:
            self.referrers.append(at)
        if len(raw.text) >= MIN_CHARS and raw.role in ("tool", "assistant"):
            self._add_candidate(at, classify(raw, tool_kinds)[0])
        return len(shown.sent)

    def _add_candidate(self, at: int, block: Block) -> None:
        if holds_instructions(block):
            return
        files = _files(block.path or block.command[:1000])
        sample = _sample(block) if block.kind in _QUOTABLE else ()
        new = Candidate(at, replace(block, text="", call=None), self.replies, files, sample)
        self.candidates.append(new)
        if block.call and not block.is_error:
            earlier = self._by_source[block.path.rpartition("/")[2] or block.command or repr(block.call)]
            for old in earlier[-_READS_COMPARED:]:
                if sum(line in block.text for line in old.sample) >= _SHARE_REPEATED * len(old.sample):
                    old.superseded_by = at
            earlier[:] = [*(old for old in earlier[-_READS_COMPARED:] if old.superseded_by is None), new]

    def _note_names(self, text: str) -> frozenset[str]:
        files = _files(text)
        self._named_at |= dict.fromkeys(files, self.replies)
        return files


def _files(text: str) -> frozenset[str]:
    return frozenset(_FILE_NAME.findall(text))


def _sample(block: Block) -> tuple[str, ...]:
    lines = sorted(gutters.split(block.text, block.numbered)[1], key=len, reverse=True)
    telling = lines[: len(lines) // 2 + 1]  # a short line could be found anywhere
    return tuple(line[:200] for line in telling[:: len(telling) // _SAMPLE_LINES + 1])
