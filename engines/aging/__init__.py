"""Ages old history into summaries or pages, in rare batches that repay their cache rewrite.

`survey` finds what the agent has finished with, `economics` says whether and from where a batch pays, and
`summaries` writes it. A batch is priced twice: from lengths alone on every call, and from its real text when due.
"""

from collections.abc import Callable, Container, Mapping, Sequence

from msgspec.structs import replace

from tersewire.engines.aggressive import AggressiveConfig, names
from tersewire.engines.aggressive.config import CHARS_PER_TOKEN
from tersewire.engines.aging import summaries
from tersewire.engines.aging.economics import Bargain, CacheTerms, calls_to_come
from tersewire.engines.aging.survey import MIN_CHARS, Candidate, Survey
from tersewire.engines.blocks import Block, Call, Kind
from tersewire.engines.contract import Context, Skipped
from tersewire.engines.history import History, Shown
from tersewire.engines.pipeline import Compressed, Step, compress

__all__ = ["CacheTerms", "age", "is_aged"]

_MIN_BATCH_CHARS, _MIN_FREE_BATCH_CHARS = 8000, 1000
_RETRY_AFTER_REPLIES = 4
_SURVEYED_A_CALL = 100  # blocks; a longer history is looked at less often, so that its calls stay cheap
_PAGE_SHARE = 0.35  # of a text's cost, about what its pages and their exact strings cost

# None unless it comes out smaller than that many characters.
type _Ager = Callable[[Block, Candidate, int], Compressed | None]


def age(
    config: AggressiveConfig,
    terms: CacheTerms,
    steps: Sequence[Step],
    context: Context,
    redeemable: bool,
    images: Step | None = None,
    may_change: Callable[[int], bool] = lambda _at: True,
    spared: Container[Kind] = (),
) -> dict[int, Compressed] | Skipped:
    """The new text of entries of `context.history`, by their place: the aged ones, and those that referred to them."""
    entries, survey = context.history.entries, context.history.index(Survey)
    survey.catch_up(entries, context.tool_kinds)
    is_free = terms.caches and not terms.warm
    if survey.replies < survey.not_before and not (is_free or survey.is_new_turn):
        return Skipped("not_profitable")
    survey.not_before = survey.replies + len(survey.candidates) // _SURVEYED_A_CALL
    old = [each for each in survey.finished(config) if each.block.kind not in spared]
    horizon = calls_to_come(survey.replies, terms.lengths, terms.lapse_share)
    expected: Callable[[int], int] = summaries.expected_chars
    if images:
        from tersewire.engines import omniglyph

        assert isinstance(images.config, omniglyph.OmniglyphConfig)
        if reason := omniglyph.reason_to_skip(images.config, context):
            return Skipped(reason)
        limits = images.config.limits
        old = [each for each in old if each.at < len(entries) - limits.messages_kept]
        if len(entries) - limits.messages_kept < limits.min_old_messages:
            return Skipped("nothing_due")
        horizon, expected = limits.horizon - 1, lambda chars: int(chars * _PAGE_SHARE)

    # A back-reference that cannot be rewritten may point at anything before it.
    first_free = next((at + 1 for at in reversed(survey.referrers) if not may_change(at)), 0)
    due = {each.at: each for each in old if each.at >= first_free and may_change(each.at)}
    savings = {at: _saving(each, survey, expected) for at, each in due.items() if survey.size(at) >= MIN_CHARS}
    if not savings and not terms.freed_chars:
        return Skipped("nothing_due")

    least = max(_MIN_BATCH_CHARS, config.min_savings_threshold * survey.starts[-1])
    bargain = Bargain(survey.starts, survey.newest_reply, terms, horizon, _MIN_FREE_BATCH_CHARS if is_free else least)
    start = bargain.best_start(savings or {0: 0})
    if start is None:
        return Skipped("not_profitable")

    due = {at: each for at, each in due.items() if at >= start}
    ager = _imager(steps, images, context, redeemable) if images else _summariser(context, redeemable)
    batch = _batch(survey, due, ager, steps, context, redeemable)
    if not bargain.pays({at: survey.size(at) - _size(new) for at, new in batch.items()}):
        survey.not_before += _RETRY_AFTER_REPLIES
        return Skipped("not_profitable")
    return batch


def is_aged(block: Compressed) -> bool:
    """False for a block of a batch that was only decided again, because what it referred to has gone."""
    return bool(block.images) or any(step.engine == summaries.ENGINE_ID and step.chars_saved for step in block.steps)


def _saving(candidate: Candidate, survey: Survey, expected: Callable[[int], int]) -> int:
    size = survey.size(candidate.at)
    if candidate.superseded_by is None:
        return size - expected(size)
    # The newer text gets back the lines for which it referred to this one.
    return min(size - expected(size), survey.size(candidate.superseded_by))


def _size(block: Compressed) -> int:
    return len(block.text) + block.image_tokens * CHARS_PER_TOKEN


def _summariser(context: Context, redeemable: bool) -> _Ager:
    entries = context.history.entries
    lasting = [
        " ".join(map(str, entry.arguments.values())) if isinstance(entry, Call) else entry.sent
        for entry in entries
        if isinstance(entry, Call) or entry.block.role in ("user", "system") or summaries.is_summary(entry)
    ]
    known, lite = set(names.names_in("\n".join(lasting))), Step.of("lite")

    def summarise(block: Block, candidate: Candidate, most_chars: int) -> Compressed | None:
        newer = entries[candidate.superseded_by] if candidate.superseded_by else None
        step = summaries.summarising_step(known, newer.block.text if isinstance(newer, Shown) else "")
        summary = compress(block, [lite, step], context, redeemable)
        if not is_aged(summary) or len(summary.text) >= most_chars:
            return None
        known.update(names.names_in(summary.text))
        return summary

    return summarise


def _imager(steps: Sequence[Step], images: Step, context: Context, redeemable: bool) -> _Ager:
    # With no history, pages hold no back-reference that could be left dangling.
    alone = replace(context, history=History())
    text_steps = [step for step in steps if step.engine.id != images.engine.id]

    def to_pages(block: Block, _candidate: Candidate, most_chars: int) -> Compressed | None:
        nonlocal alone
        pages = compress(block, [*text_steps, images], alone, redeemable)
        if not pages.images or _size(pages) >= most_chars:
            return None
        alone = replace(alone, image_room=alone.image_room - len(pages.images))
        return pages

    return to_pages


def _batch(
    survey: Survey, due: Mapping[int, Candidate], ager: _Ager, steps: Sequence[Step], context: Context, redeemable: bool
) -> dict[int, Compressed]:
    """Ages what is due, and decides again each later block that refers back, against the history as it will be."""
    batch: dict[int, Compressed] = {}
    entries, history, referrers = context.history.entries, History(), set(survey.referrers)
    context = replace(context, history=history, image_room=0)
    for at, entry in enumerate(entries):
        if isinstance(entry, Shown):
            new = Compressed(entry.sent)
            if batch and at in referrers:
                new = compress(entry.block, steps, context, redeemable)
            if at in due and len(new.text) >= MIN_CHARS:
                new = ager(entry.block, due[at], len(new.text)) or new
            if new.text != entry.sent:
                batch[at], entry = new, replace(entry, sent=new.text)
        history.entries.append(entry)
    return batch
