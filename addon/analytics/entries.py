"""Turns a call's record into an entry that can wait in a queue.

Every call resends its history, so a queue of records would hold that history many times over. An entry keeps only
the text that has not been counted before, and shares one `Size` a changed block with all other calls that send it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from tersewire.addon.analytics.records import CallRecord, Change, Decided
from tersewire.engines.blocks import Kind

CHARS_PER_TOKEN = 3.8  # of agents' conversations; used only for text that can't be counted

# Who gets the credit, or the blame, for a change that no engine made on a call that we saw.
ADDED, AGING, EARLIER = "added", "aging", "earlier"

_SIZES_PER_GENERATION = 6000
_SAMPLE_SLICES, _SLICE_CHARS = 64, 4000


class Tally:
    """The tokens of a text: guessed from its length until it is counted. A huge text is counted by a sample."""

    __slots__ = ("chars", "sample", "tokens")

    def __init__(self, text: str) -> None:
        self.chars = len(text)
        self.tokens = round(self.chars / CHARS_PER_TOKEN)
        self.sample = text
        if (stride := self.chars // _SAMPLE_SLICES) > _SLICE_CHARS:
            self.sample = "".join(text[n * stride : n * stride + _SLICE_CHARS] for n in range(_SAMPLE_SLICES))

    def settle(self, tokens_in_sample: int | None = None) -> None:
        """Lets go of the text. Without a count, the guess stands."""
        if tokens_in_sample is not None and self.sample:
            self.tokens = round(tokens_in_sample * self.chars / len(self.sample))
        self.sample = ""


@dataclass(frozen=True, slots=True)
class Size:
    """A block at each stage from the client's text to ours, and the engine that led from each stage to the next."""

    stages: tuple[Tally, ...]
    engines: tuple[str, ...] = ()
    image_tokens: int = 0

    @property
    def before(self) -> int:
        return self.stages[0].tokens

    @property
    def after(self) -> int:
        return self.stages[-1].tokens + self.image_tokens

    def savings(self) -> list[tuple[str, int]]:
        tokens = [*(stage.tokens for stage in self.stages[:-1]), self.after]
        return [(engine, a - b) for engine, (a, b) in zip(self.engines, pairwise(tokens), strict=True)]


@dataclass(slots=True)
class Entry:
    call: CallRecord  # without its `changes`
    old: list[Size] = field(default_factory=list)  # the changes that the call before held too
    fresh: list[Size] = field(default_factory=list)
    decided: list[Size] = field(default_factory=list)  # one for each of `call.decided`
    retrieved: list[Size] = field(default_factory=list)  # what the agent fetched back with its own retrieve tool
    only_retrieved: bool = False  # the call brings no other news, so without us it would not have been made
    uncounted: list[Tally] = field(default_factory=list)


class Entries:
    """Not thread-safe."""

    def __init__(self) -> None:
        # Two generations are a cache of the recently used that costs no more than a dictionary.
        self._recent: dict[bytes, Size] = {}
        self._older: dict[bytes, Size] = {}

    def make(self, call: CallRecord) -> Entry:
        entry = Entry(replace(call, changes=(), usages=list(call.usages)))
        entry.decided = [_size_of_decided(decided) for decided in call.decided]
        entry.uncounted = [stage for size in entry.decided for stage in size.stages]
        pairs = list(zip(call.decided, entry.decided, strict=True))
        entry.retrieved = [size for decided, size in pairs if decided.result.kind is Kind.RETRIEVED]
        news = sum(decided.block.role != "assistant" for decided in call.decided)
        entry.only_retrieved = 0 < len(entry.retrieved) == news

        just_decided = {decided.result.text: size for decided, size in pairs if size.engines}
        for change in call.changes:
            size = self._recent.get(change.key)
            if size is None:
                size = self._older.get(change.key) or just_decided.get(change.sent)
                if size is None or size.stages[0].chars != len(change.original):
                    size = _size_of_change(change, call.rebased)
                    entry.uncounted += size.stages
                self._keep(change.key, size)
            (entry.fresh if change.fresh else entry.old).append(size)
        return entry

    def _keep(self, key: bytes, size: Size) -> None:
        if len(self._recent) >= _SIZES_PER_GENERATION:
            self._older, self._recent = self._recent, {}
        self._recent[key] = size


def _size_of_decided(decided: Decided) -> Size:
    original, result = decided.block.text, decided.result
    if result.text == original:
        return Size((Tally(original),))
    steps = [step for step in result.steps if step.before != step.after]
    texts: Sequence[str] = [original, *(step.after for step in steps[:-1]), result.text]
    return Size(tuple(map(Tally, texts)), tuple(step.engine for step in steps) or (EARLIER,), result.image_tokens)


def _size_of_change(change: Change, rebased: bool) -> Size:
    cause = ADDED if len(change.sent) > len(change.original) else AGING if rebased else EARLIER
    return Size((Tally(change.original), Tally(change.sent)), (cause,), change.image_tokens)
