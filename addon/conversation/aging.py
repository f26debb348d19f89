"""The pass that ages old history, in the modes that ask for it. `engines.aging` chooses the texts, and prices them."""

from bisect import bisect_left
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from tersewire.addon.cache.visit import Outlook
from tersewire.addon.conversation import rows
from tersewire.addon.conversation.conversation import Conversation
from tersewire.addon.conversation.freedom import image_room, may_change
from tersewire.addon.conversation.request import Remedy, Rewrite
from tersewire.addon.conversation.rows import Rebase, sent_for
from tersewire.addon.retrieval.accounts import aged_kind
from tersewire.addon.store.ledger import Pointer
from tersewire.addon.wire.transcript import THINKING
from tersewire.engines import aging
from tersewire.engines.aggressive import AggressiveConfig
from tersewire.engines.blocks import Kind
from tersewire.engines.classify import classify
from tersewire.engines.contract import Skipped
from tersewire.engines.pipeline import Compressed

IMAGE_NOTICE = "[COMPRESSED:aging 1 old image omitted]"
_IMAGE_CHARS = 5000  # about the text that costs as much as a screenshot
_IMAGES_KEPT = 3
_IMAGE_FILE_CALLS = 24  # a picture that was opened from a file may be what the agent works towards
_CONVERSATIONS_KNOWN, _NOTED_EVERY = 64, 4


def age(conversation: Conversation, rewrite: Rewrite, config: AggressiveConfig) -> None:
    chain, plan, record = conversation.chain, rewrite.plan, rewrite.record
    if rewrite.previous:
        record.aging_skip_reason = "history_at_provider"
        return
    lengths = _other_lengths(conversation, rewrite)
    is_tied = rewrite.is_bound and chain.signed is not None
    if reason := _reason_to_wait(conversation, rewrite, is_tied):
        record.aging_skip_reason = reason
        return

    outlook = rewrite.cache.outlook(60 * plan.cache_minutes) if rewrite.cache else Outlook()
    must_shrink = rewrite.request.remedy is Remedy.AGED
    is_warm = outlook.cached > 0 and not must_shrink
    if is_warm and _is_side_call(conversation, rewrite):
        record.aging_skip_reason = "side_call"
        return

    images = [] if plan.aging_images else _old_images(conversation, rewrite, config)
    thinking = _thinking_chars(conversation) if is_tied else 0
    # Claude looks for its cache only in the 20 blocks before a mark, and what ages lies further back.
    is_claude = "claude" in record.model.lower() or rewrite.wire.name == "converse"
    terms = aging.CacheTerms(
        outlook.read,
        outlook.rewrite,
        warm=is_warm,
        keeps_prefix=not (is_claude or is_tied or images),
        caches=outlook.read < 1 or must_shrink,
        lengths=lengths,
        lapse_share=outlook.lapse_share,
        other_chars=thinking + _IMAGE_CHARS * (len(chain.images) - len(conversation.image_notices)),
        freed_chars=thinking + _IMAGE_CHARS * len(images),
    )
    history, places = conversation.history_before(len(chain.parts)), conversation.shown
    losing = () if must_shrink else rewrite.accounts.losing(chain.chars)
    batch = aging.age(
        config,
        terms,
        plan.steps,
        replace(
            rewrite.context, history=history, image_room=image_room(conversation, rewrite) if plan.aging_images else 0
        ),
        rewrite.is_redeemable,
        plan.aging_images,
        may_change=lambda at: may_change(conversation, rewrite, places[at], free=0),
        spared=[kind for kind in Kind if aged_kind(kind) in losing],
    )
    if isinstance(batch, Skipped) or not (batch or images):  # thinking goes only to make way for more
        record.aging_skip_reason = batch.reason if isinstance(batch, Skipped) else "nothing_due"
        return
    _make_batch(conversation, rewrite, {places[at]: result for at, result in batch.items()}, images)
    if is_tied:
        conversation.drop_thinking(len(chain.parts))


def _reason_to_wait(conversation: Conversation, rewrite: Rewrite, is_tied: bool) -> str:
    chain = conversation.chain
    if rewrite.setup.get("neverAges"):
        return "batch_refused"
    if is_tied and chain.user_turn_start() < len(chain.parts):  # an open tool round needs its thinking
        return "bound"
    # The summary should be made from all that there is, and no later call would repay the batch.
    return "compaction" if chain.asks_for_summary and rewrite.request.remedy is not Remedy.AGED else ""


def _is_side_call(conversation: Conversation, rewrite: Rewrite) -> bool:
    """A client that will throw this call's question away ends its cache marks at the reply before it."""
    reply = conversation.chain.parts[conversation.chain.turns[-1].start].message
    return rewrite.cache is not None and rewrite.cache.seen.client_mark == reply


def _make_batch(conversation: Conversation, rewrite: Rewrite, texts: dict[int, Compressed], images: list[int]) -> None:
    chain, rebase = conversation.chain, Rebase(batch=True)
    if images:
        rebase["images"] = {chain.hashes[index + 1].hex(): IMAGE_NOTICE for index in images}
    conversation.rebase(rebase)
    for index, result in texts.items():
        sent, is_aged = sent_for(chain.parts[index].text, result), aging.is_aged(result)
        if is_aged and sent and "cites" in sent:
            saved = len(conversation.sent_text(index)) - len(result.text) - 4 * result.image_tokens
            rewrite.accounts.note_cut(aged_kind(result.kind), sent["cites"], saved)
        conversation.decide(index, sent and sent | {"aged": is_aged}, result.cited)


def _old_images(conversation: Conversation, rewrite: Rewrite, config: AggressiveConfig) -> list[int]:
    """Of those that tools gave, and that still go out. A person's own stay."""
    chain, found = conversation.chain, []
    least = max(config.thresholds.full_summary, config.thresholds.verbatim + 1)
    for index in chain.images[:-_IMAGES_KEPT]:
        if index in conversation.image_notices or conversation.is_for_code(index):
            continue
        calls_since = len(chain.turns) - bisect_left(chain.turns, index, key=lambda turn: turn.start)
        if calls_since < least:
            break
        block, _ = classify(replace(conversation.block(index), text=""), rewrite.context.tool_kinds)
        is_wanted = block.kind is Kind.FILE and calls_since < _IMAGE_FILE_CALLS
        if config.allows(block) and not is_wanted and not rewrite.context.excluded(block):
            found.append(index)
    return found


def _thinking_chars(conversation: Conversation) -> int:
    """Of what can be read. The provider bills more where it shows only a summary."""
    parts, pieces = conversation.chain.parts, conversation.pieces
    return sum(pieces[at].chars for at in range(conversation.thinking_from, len(parts)) if parts[at].kind is THINKING)


def _other_lengths(conversation: Conversation, rewrite: Rewrite) -> list[int]:
    """The calls that this user's latest conversations had. Now and then it adds this one's to them."""
    key, own = rows.lengths_key(conversation.principal), conversation.place.conversation
    lengths: dict[bytes, int] = {}
    with suppress(KeyError, msgspec.DecodeError):
        lengths = msgspec.msgpack.decode(rewrite.recalled.pointers[key].value, type=dict[bytes, int])
    calls = len(conversation.chain.turns)
    if calls >= lengths.pop(own[:6], 0) + _NOTED_EVERY:
        latest = dict([*lengths.items(), (own[:6], calls)][-_CONVERSATIONS_KNOWN:])
        rewrite.pointers[key] = Pointer(own, msgspec.msgpack.encode(latest), final=False)
    return list(lengths.values())
