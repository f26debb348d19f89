"""The pass that ages old history, in the modes that ask for it."""

from dataclasses import replace

from tersewire.addon.analytics.prices import cache_multiples
from tersewire.addon.conversation.conversation import Conversation
from tersewire.addon.conversation.passes import first_free, image_room, may_change
from tersewire.addon.conversation.request import Rewrite
from tersewire.addon.conversation.rows import Rebase, sent_for
from tersewire.engines import aging
from tersewire.engines.blocks import Call
from tersewire.engines.contract import Skipped


def age(conversation: Conversation, rewrite: Rewrite) -> None:
    request, record, plan = rewrite.request, rewrite.record, rewrite.plan
    if plan.aging is None or request.remedy or rewrite.envelope.has_token or rewrite.setup.get("neverAges"):
        return
    if rewrite.previous:
        record.aging_skip_reason = "history_at_provider"
        return
    history, free = conversation.history_before(len(conversation.chain.parts)), first_free(conversation, rewrite)
    places, entries = conversation.shown, list[aging.Past | Call]()
    for index, entry in zip(places, history.entries, strict=True):
        if isinstance(entry, Call):
            entries.append(entry)
            continue
        sent = conversation.sent.get(index)
        rewritable = index >= free and may_change(conversation, rewrite, index, free)
        aged = bool(sent and (sent.get("aged") or "images" in sent))
        entries.append(aging.Past(entry.block, entry.sent, rewritable, aged, entry.citable))

    minutes = max(plan.cache_minutes, 5 if rewrite.wire.mark and b'"1h"' not in request.content else 60)
    read, write = cache_multiples(rewrite.settings, record.provider, record.model)
    idle_seconds = request.at - (conversation.book.used_at or request.at)
    expired = idle_seconds > 60 * minutes or rewrite.wire.mark not in request.content
    # Claude looks for its cache only in the 20 blocks before a mark, and what ages lies further back.
    is_claude = "claude" in record.model.lower() or rewrite.wire.name == "converse"
    prices = aging.CachePrices(read, write, expired, keeps_prefix=not is_claude)
    context = replace(rewrite.context, history=history, image_room=image_room(conversation, rewrite))
    batch = aging.age(entries, plan.aging, prices, plan.steps, context, rewrite.is_redeemable, plan.aging_images)
    if isinstance(batch, Skipped):
        record.aging_skip_reason = batch.reason
        return
    conversation.rebase(Rebase(batch=True))
    for at, result in batch.items():
        sent = sent_for(conversation.chain.parts[places[at]].text, result)
        conversation.decide(places[at], sent and sent | {"aged": aging.is_aged(result)}, result.cited)
