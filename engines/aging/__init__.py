"""Ages old history into summaries or pages, in rare batches that repay their cache rewrite.

`survey` finds what the agent has finished with, `economics` says whether and from where a batch pays, and
`summaries` writes it. A batch is priced twice: from lengths alone on every call, and from its real text when due.
"""

from collections.abc import Callable, Mapping, Sequence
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

__all__ = ["CachePrices", "Past", "age"]

_MIN_BATCH_CHARS = 8000
_RETRY_AFTER_ENTRIES = 8
_PAGE_SHARE = 0.35  # of a text's cost, about what its pages and their exact strings cost

type _Ager = Callable[[Past], Compressed | None]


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
    horizon, expected = calls_to_come(age_of[0] if entries else 0), summaries.expected_chars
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
    old = [at for at in old if not past[at].aged and len(past[at].sent) >= survey.MIN_CHARS]
    first_free = survey.first_free(entries) if old else 0
    free = [at for at in old if at >= first_free and past[at].rewritable]
    if not free:
        return Skipped("bound" if old else "nothing_due")

    sizes = [len(past[at].sent) if at in past else note.chars for at, note in enumerate(notes)]
    least = max(_MIN_BATCH_CHARS, config.min_savings_threshold * sum(sizes))
    # The newest reply and all after it are being sent for the first time.
    bargain = Bargain(sizes, sum(turns > 1 for turns in age_of), prices, horizon, least)
    start = bargain.best_start({at: sizes[at] - expected(sizes[at]) for at in free})
    if start is None or (len(entries) < memory.not_before and not prices.expired):
        return Skipped("not_profitable")

    chosen = [at for at in free if at >= start and not context.excluded(survey.classify(past[at].block)[0])]
    ager = _imager(steps, images, context, redeemable) if images else _summariser(entries, chosen, context, redeemable)
    batch = {at: aged for at in chosen if (aged := ager(past[at])) and _size(aged) < sizes[at]}
    batch |= _mended(entries, batch, steps, context, redeemable)
    if not batch or not bargain.pays({at: sizes[at] - _size(new) for at, new in batch.items()}):
        memory.not_before = len(entries) + _RETRY_AFTER_ENTRIES
        return Skipped("not_profitable")
    return batch


def _size(block: Compressed) -> int:
    return len(block.text) + block.image_tokens * CHARS_PER_TOKEN


def _summariser(entries: Sequence[Past | Call], chosen: list[int], context: Context, redeemable: bool) -> _Ager:
    lasting = [
        " ".join(map(str, entry.arguments.values())) if isinstance(entry, Call) else entry.sent
        for entry in entries
        if isinstance(entry, Call) or entry.aged or entry.block.role in ("user", "system")
    ]
    steps = [Step.of("lite"), summaries.summarising_step(set(names.names_in("\n".join(lasting))))]
    return lambda entry: compress(entry.block, steps, context, redeemable)


def _imager(steps: Sequence[Step], images: Step, context: Context, redeemable: bool) -> _Ager:
    # With no history, pages hold no back-reference that could be left dangling.
    alone = replace(context, history=History())
    text_steps = [step for step in steps if step.engine.id != images.engine.id]

    def to_pages(entry: Past) -> Compressed | None:
        nonlocal alone
        pages = compress(entry.block, [*text_steps, images], alone, redeemable)
        alone = replace(alone, image_room=alone.image_room - len(pages.images))
        return pages if pages.images else None

    return to_pages


def _mended(
    entries: Sequence[Past | Call],
    batch: Mapping[int, Compressed],
    steps: Sequence[Step],
    context: Context,
    redeemable: bool,
) -> dict[int, Compressed]:
    """Decides again each later block that refers back, against the history as it will be."""
    mended: dict[int, Compressed] = {}
    history, first = History(), min(batch, default=len(entries))
    context = replace(context, history=history, image_room=0)
    for at, entry in enumerate(entries):
        if isinstance(entry, Call):
            history.entries.append(entry)
            continue
        sent = batch[at].text if at in batch else entry.sent
        if at > first and at not in batch and survey.refers_back(entry):
            again = compress(entry.block, steps, context, redeemable)
            if again.text != sent:
                mended[at], sent = again, again.text
        history.entries.append(Shown(entry.block, sent, entry.citable))
    return mended
