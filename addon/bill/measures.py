"""Reduces a call's record, as `News` gives it, to sizes."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from cachetools import LRUCache
from msgspec.structs import replace

from tersewire.addon.bill import capture, context, tokens
from tersewire.addon.bill.context import Filling
from tersewire.addon.bill.records import CONVERSATIONS_FOLLOWED, CallRecord, Change, Decided, Size
from tersewire.addon.wire.usage import Usage
from tersewire.engines.blocks import Kind

# Who gets the credit, or the blame, for a change that no engine made on a call that we saw.
ADDED, AGING, EARLIER = "added", "aging", "earlier"

_SIZES_KEPT, _CALLS_KEPT = 6000, 3 * CONVERSATIONS_FOLLOWED  # so that no record extends a call that is gone


@dataclass(slots=True)
class Measure:
    """All that the bill knows of a call. Once it is booked, it stays as the `previous` of the next."""

    call: CallRecord
    previous: "Measure | None"
    filling: Filling
    old: Mapping[str, int]  # o200k tokens removed from what the call before held too, by engine
    fresh: Mapping[str, int]
    new: Size  # of the blocks that this call brought, as far as they were counted
    new_chars: int  # of the same blocks, as the client wrote them
    retrieved: list[int]  # the tokens of each block that the agent fetched back with its own retrieve tool
    retrieved_before: int  # the same in all, for earlier calls
    only_retrieved: bool  # the call brings no other news, so without us it would not have been made
    unsent: frozenset[bytes]  # the keys of a rebase whose call failed, which its retry sends
    blocks: list[dict[str, Any]]  # for the capture
    recorded: Usage | None = None  # of a replayed call, as it was made without us
    # The rest is set when the call is priced.
    usage: Usage | None = None
    prompt_before: int = 0
    unseen: int = 0  # tokens of the prompt that the request does not account for
    head: int = 0  # tokens that no summary replaces: the tools and the system prompt
    dropped: tuple[int, ...] = ()  # by summaries, had the agent compacted at each of `waste.COMPACTION_LIMITS`

    @property
    def removed(self) -> Mapping[str, int]:
        """`old` and `fresh` together."""
        old, fresh = self.old, self.fresh
        return {engine: old.get(engine, 0) + fresh.get(engine, 0) for engine in {*old, *fresh}} if fresh else old

    def drop_texts(self) -> None:
        self.call, self.blocks = replace(self.call, pieces=(), changes=(), decided=()), []


class Measurer:
    """Give it each conversation's calls in order. Not thread-safe."""

    def __init__(self, count: Callable[[str], int] = tokens.estimate) -> None:
        self._count, self._capturer = count, capture.Capturer()
        self._sizes: LRUCache[bytes, Size] = LRUCache(_SIZES_KEPT)
        self._by_tip: LRUCache[bytes, Measure] = LRUCache(_CALLS_KEPT)

    def measure(self, call: CallRecord, captures: bool = False) -> Measure:
        previous, failed = self._by_tip.get(call.previous_tip), self._by_tip.get(call.tip)
        if unsent := failed.unsent if failed else frozenset():
            call = replace(call, rebased=True)
        decided = [(each, self._size_of_decided(each)) for each in call.decided]
        just_decided = {(each.block.text, each.result.text): size for each, size in decided if size.savings}
        shown: list[tuple[Change, Size]] = []  # what went out changed for the first time, though no engine ran

        def size_of(change: Change) -> Size:
            known = self._sizes.get(change.key)
            size = just_decided.get((change.original, change.sent)) if change.fresh or not known else None
            if size is None:
                size = known or self._size_of_change(change, call.rebased)
                is_news = call.rebased if change.cause in ("", AGING) else True
                if change.fresh or (is_news and not known) or change.key in unsent:
                    shown.append((change, size))
            if not known:
                self._sizes[change.key] = size
            return size

        fresh_changes = [change for change in call.changes if change.fresh]
        if previous and call.extends:
            old = previous.removed
        else:
            old = _by_engine(size_of(change) for change in call.changes if not change.fresh)
        fresh_sizes = [size_of(change) for change in fresh_changes]

        retrieved = [size.after for each, size in decided if each.result.kind is Kind.RETRIEVED]
        counted = [size for _, size in decided] or fresh_sizes
        measure = Measure(
            call,
            previous,
            context.fill(call, previous.filling if previous else None),
            old,
            fresh=_by_engine(fresh_sizes),
            new=Size(sum(size.before for size in counted), sum(size.after for size in counted)),
            new_chars=sum(len(each.block.text) for each in call.decided),
            retrieved=retrieved,
            retrieved_before=previous.retrieved_before + sum(previous.retrieved) if previous else 0,
            only_retrieved=0 < len(retrieved) == sum(each.block.role != "assistant" for each in call.decided),
            unsent=frozenset(change.key for change, _ in shown if call.rebased and call.failed),
            blocks=self._capturer.blocks_of(call, decided, shown) if captures else [],
        )
        if call.tip and not call.own:
            self._by_tip[call.tip] = measure
            if previous and (older := previous.call.previous_tip) not in (call.tip, call.previous_tip):
                self._by_tip.pop(older, None)  # the call before stays, for a retry
        return measure

    def _size_of_decided(self, decided: Decided) -> Size:
        original, result = decided.block.text, decided.result
        before = self._count(original)
        if result.text == original:
            return Size(before, before)
        steps = [step for step in result.steps if step.before != step.after]
        after = self._count(result.text) + result.image_tokens
        stages = pairwise([before, *(self._count(step.after) for step in steps[:-1]), after])
        engines = [step.engine for step in steps] or [EARLIER]
        return Size(before, after, tuple((engine, a - b) for engine, (a, b) in zip(engines, stages, strict=True)))

    def _size_of_change(self, change: Change, rebased: bool) -> Size:
        before, after = self._count(change.original), self._count(change.sent) + change.image_tokens
        cause = change.cause or (ADDED if len(change.sent) > len(change.original) else AGING if rebased else EARLIER)
        return Size(before, after, ((cause, before - after),))


def _by_engine(sizes: Iterable[Size]) -> dict[str, int]:
    removed: dict[str, int] = {}
    for size in sizes:
        for engine, count in size.savings:
            removed[engine] = removed.get(engine, 0) + count
    return removed
