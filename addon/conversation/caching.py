"""The passes that look at the provider's cache and place its marks, and what a reply's usage then tells of it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import takewhile

from tersewire.addon.bill.prices import cache_rules
from tersewire.addon.cache.heads import HeadText
from tersewire.addon.cache.misses import AGED, OUR_SETTINGS
from tersewire.addon.cache.situation import Situation, keys_for
from tersewire.addon.cache.visit import NO_LEVERS, Visit
from tersewire.addon.conversation.conversation import Conversation
from tersewire.addon.conversation.request import Remedy, Rewrite
from tersewire.addon.store.ledger import Pointer, fingerprint
from tersewire.addon.wire.cache_rules import why_no_refresh
from tersewire.addon.wire.format import MALFORMED
from tersewire.addon.wire.transcript import CALL, TEXT, Part, Reply

_NOT_CLAUDE = "the model is not Claude"
_QUOTED_CHARS, _ENDING_CHARS = 80, 1000


def pointer_keys(conversation: Conversation) -> list[bytes]:
    """For the call's one read."""
    hashes, place = conversation.chain.hashes, conversation.place
    return keys_for(conversation.principal, hashes, _turn_starts(conversation), place.conversation)


def look(conversation: Conversation, rewrite: Rewrite) -> None:
    """Before aging, which asks what is cached."""
    request, record, chain, document = rewrite.request, rewrite.record, conversation.chain, rewrite.document
    if request.endpoint.only_counts:
        return
    chosen = NO_LEVERS if rewrite.keeps_clients_marks else rewrite.settings.current().cache
    model = rewrite.caches.model_behind(request.endpoint.host, record.model)
    rules = cache_rules(rewrite.settings, rewrite.wire.name, record.provider, model)
    if request.endpoint.only_compacts or request.endpoint.host.endswith("chatgpt.com"):  # both refuse a lifetime
        rules = replace(rules, takes_ours=False)
    try:
        seen = Situation(
            rewrite.caches,
            request.at,
            request.principal,
            f"{request.endpoint.host} {record.model}",
            rules,
            _head_text(conversation, rewrite),
            chain.hashes.copy(),
            _turn_starts(conversation),
            conversation.place.conversation,
            chain.chars,
            partial(_described, chain.parts),
            _ending(conversation, len(chain.parts)),
            _ending(conversation, chain.turns[-1].start if chain.turns else 0),
            is_delta=rewrite.previous is not None,
            repeats_head=not rewrite.previous or (rewrite.wire.keeps_head and not rewrite.envelope.head_held),
            has_results=bool(chain.calls),
            ends_in_code=conversation.is_for_code(len(chain.parts) - 1),
            compacts=chain.asks_for_summary,
        )
        rewrite.cache = visit = Visit(seen, rewrite.recalled.pointers, chosen, document, _marked(conversation))
        obstacle = why_no_refresh(rewrite.wire.name, bool(request.endpoint.model), document)
        obstacle = obstacle or ("" if rules.takes_ours else _NOT_CLAUDE)
        obstacle = obstacle or ("" if request.refreshable else "the call did not come through the proxy")
        visit.no_refresh = "the call is on a subscription login" if request.flat_rate else obstacle
    except MALFORMED:  # the provider will say what is wrong with it
        rewrite.cache = None


def place_marks(_conversation: Conversation, rewrite: Rewrite) -> None:
    rebase = (AGED if rewrite.has_batch else OUR_SETTINGS) if rewrite.record.rebased else ""
    try:
        rewrite.marks_changed = rewrite.cache is not None and rewrite.cache.mark(
            rewrite.document, rewrite.marked, rebase
        )
    except MALFORMED:
        return
    rewrite.edited |= rewrite.marks_changed


def note_usage(rewrite: Rewrite, first: Rewrite, replies: Sequence[Reply]) -> dict[bytes, Pointer]:
    """`rewrite` is what the provider took, and `first` what we tried first. Gives what must be stored."""
    if rewrite.cache is None or rewrite.cache.prefix or not rewrite.record.conversation:
        return {}
    if rewrite.request.remedy is Remedy.CLIENT_MARKS and first.cache:
        rewrite.cache.refused(first.cache.lever_at_risk)
    if replies[0].model and "claude" not in replies[0].model.lower():  # a local server may take any name
        rewrite.cache.no_refresh = rewrite.cache.no_refresh or _NOT_CLAUDE
    usage, awaits_tool = replies[0].usage, False
    with suppress(*MALFORMED):
        awaits_tool = any(part.kind is CALL for part in rewrite.wire.parts(replies[-1].messages, set()))
    owner = bytes.fromhex(rewrite.record.conversation)
    rewrite.record.cache, records = rewrite.cache.replied(usage if usage and usage.prompt else None, awaits_tool, owner)
    rewrite.record.unsent_refreshes = rewrite.cache.unsent_refreshes
    return records


def _turn_starts(conversation: Conversation) -> tuple[int, ...]:
    turns = conversation.chain.turns
    return (turns[0].start, turns[-1].start) if turns else ()


def _ending(conversation: Conversation, length: int) -> bytes:
    if not length or conversation.held:
        return b""
    part = conversation.chain.parts[length - 1]
    return fingerprint(conversation.principal, str(length), part.call_id, part.text[:_ENDING_CHARS])


def _head_text(conversation: Conversation, rewrite: Rewrite) -> HeadText:
    """As the client wrote it: what we change there is the same on every call of a conversation."""
    envelope, document = rewrite.envelope, rewrite.document
    leading = takewhile(lambda at: not conversation.starts[at], sorted(conversation.system))
    system = [*envelope.system, *(part for at in leading for part in conversation.system[at])]
    tools = document["tools"] if isinstance(document.get("tools"), list) else [each.node for each in envelope.tools]
    return HeadText.of(rewrite.record.model, tools, [part.text for part in system], document)


def _marked(conversation: Conversation) -> list[int]:
    """Those of the client's messages that may hold a mark."""
    if not (mark := conversation.wire.mark):
        return []
    in_rounds = (at for at, written in conversation.rendered.items() if not written) if conversation.rounds else ()
    candidates = {*conversation.stale, *conversation.marked, *in_rounds}
    return sorted(at for at in candidates if mark in bytes(conversation.messages[at]))


def _described(parts: Sequence[Part], index: int) -> str:
    part = parts[index]
    what = f"a call of {part.text}" if part.kind is CALL else "a tool's result" if part.role == "tool" else ""
    start = f', which begins "{part.text[:_QUOTED_CHARS]}"' if part.kind is TEXT else ""
    return f"message {part.message + 1}, in {what or f'what the {part.role} sent'}{start}"
