"""Ages old history into summaries or pages, in rare batches that repay their cache rewrite.

`survey` finds what the agent has finished with, `economics` says whether and from where a batch pays, and
`summaries` writes it. A batch is priced twice: from lengths alone on every call, and from its real text when due.
"""

from collections.abc import Callable, Container, Sequence
from dataclasses import replace

from tersewire.engines.aggressive import AggressiveConfig, names
from tersewire.engines.aggressive.config import CHARS_PER_TOKEN
from tersewire.engines.aging import summaries, survey
from tersewire.engines.aging.economics import Bargain, calls_to_come
from tersewire.engines.aging.entries import CachePrices, Past
from tersewire.engines.blocks import Call
from tersewire.engines.contract import Context, Skipped
from tersewire.engines.history import History, Shown
from tersewire.engines.pipeline import Compressed, Step, compress

__all__ = ["CachePrices", "Past", "age", "is_aged"]

_MIN_BATCH_CHARS = 8000
_RETRY_AFTER_ENTRIES = 8
_PAGE_SHARE = 0.35  # of a text's cost, about what its pages and their exact strings cost

type _Ager = Callable[[Past, int], Compressed | None]  # None unless it comes out smaller than that many characters


def age(
    entries: Sequence[Past | Call],
    config: AggressiveConfig,
    prices: CachePrices,
    steps: Sequence[Step],
    context: Context,
    redeemable: bool,
    images: Step | None = None,
) -> dict[int, Compressed] | Skipped:
    """The new text of entries, by their place: the aged ones, and those that referred back to them."""
    memory = context.history.index(survey.Notes)
    notes, age_of = memory.of(entries), survey.ages(entries)
    old = survey.finished(entries, notes, age_of, config)
    horizon = calls_to_come(age_of[0] if entries else 0)
    expected: Callable[[int], int] = summaries.expected_chars
    if images:
        from tersewire.engines import omniglyph

        assert isinstance(images.config, omniglyph.OmniglyphConfig)
        if reason := omniglyph.reason_to_skip(images.config, context):
            return Skipped(reason)
        limits = images.config.limits
        old = [at for at in old if at < len(entries) - limits.messages_kept]
        if len(entries) - limits.messages_kept < limits.min_old_messages:
            return Skipped("nothing_due")
        horizon, expected = limits.horizon - 1, lambda chars: int(chars * _PAGE_SHARE)

    past = {at: entry for at, entry in enumerate(entries) if isinstance(entry, Past)}
    old = [at for at in old if not past[at].aged]
    large = [at for at in old if len(past[at].sent) >= survey.MIN_CHARS]
    first_free = survey.first_free(entries) if large else 0
    free = [at for at in large if at >= first_free and past[at].rewritable]
    if not free:
        return Skipped("bound" if large else "nothing_due")

    sizes = [len(past[at].sent) if at in past else note.chars for at, note in enumerate(notes)]
    least = max(_MIN_BATCH_CHARS, config.min_savings_threshold * sum(sizes))
    # The newest reply and all after it are being sent for the first time.
    bargain = Bargain(sizes, sum(turns > 1 for turns in age_of), prices, horizon, least)
    start = bargain.best_start({at: sizes[at] - expected(sizes[at]) for at in free})
    if start is None or (len(entries) < memory.not_before and not prices.expired):
        return Skipped("not_profitable")

    due = {at for at in old if at >= start and past[at].rewritable}
    ager = _imager(steps, images, context, redeemable) if images else _summariser(entries, context, redeemable)
    batch = _batch(entries, due, ager, steps, context, redeemable)
    if not batch or not bargain.pays({at: sizes[at] - _size(new) for at, new in batch.items()}):
        memory.not_before = len(entries) + _RETRY_AFTER_ENTRIES
        return Skipped("not_profitable")
    return batch


def is_aged(block: Compressed) -> bool:
    """False for a block of a batch that was only decided again, because what it referred to has gone."""
    return bool(block.images) or any(step.engine == summaries.ENGINE_ID and step.chars_saved for step in block.steps)


def _size(block: Compressed) -> int:
    return len(block.text) + block.image_tokens * CHARS_PER_TOKEN


def _summariser(entries: Sequence[Past | Call], context: Context, redeemable: bool) -> _Ager:
    lasting = [
        " ".join(map(str, entry.arguments.values())) if isinstance(entry, Call) else entry.sent
        for entry in entries
        if isinstance(entry, Call) or entry.aged or entry.block.role in ("user", "system")
    ]
    known = set(names.names_in("\n".join(lasting)))
    steps = [Step.of("lite"), summaries.summarising_step(known)]

    def summarise(entry: Past, most_chars: int) -> Compressed | None:
        summary = compress(entry.block, steps, context, redeemable)
        if not is_aged(summary) or len(summary.text) >= most_chars:
            return None
        known.update(names.names_in(summary.text))
        return summary

    return summarise


def _imager(steps: Sequence[Step], images: Step, context: Context, redeemable: bool) -> _Ager:
    # With no history, pages hold no back-reference that could be left dangling.
    alone = replace(context, history=History())
    text_steps = [step for step in steps if step.engine.id != images.engine.id]

    def to_pages(entry: Past, most_chars: int) -> Compressed | None:
        nonlocal alone
        pages = compress(entry.block, [*text_steps, images], alone, redeemable)
        if not pages.images or _size(pages) >= most_chars:
            return None
        alone = replace(alone, image_room=alone.image_room - len(pages.images))
        return pages

    return to_pages


def _batch(
    entries: Sequence[Past | Call],
    due: Container[int],
    ager: _Ager,
    steps: Sequence[Step],
    context: Context,
    redeemable: bool,
) -> dict[int, Compressed]:
    """Ages what is due, and decides again each later block that refers back, against the history as it will be."""
    batch: dict[int, Compressed] = {}
    history = History()
    context = replace(context, history=history, image_room=0)
    for at, entry in enumerate(entries):
        if isinstance(entry, Call):
            history.entries.append(entry)
            continue
        new = Compressed(entry.sent)
        if batch and survey.refers_back(entry):
            new = compress(entry.block, steps, context, redeemable)
        if at in due and len(new.text) >= survey.MIN_CHARS:
            new = ager(entry, len(new.text)) or new
        if new.text != entry.sent:
            batch[at] = new
        history.entries.append(Shown(entry.block, new.text, entry.citable))
    return batch
