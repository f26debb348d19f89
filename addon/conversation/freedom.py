"""Which parts of a history a pass may still change, and how many images it may add."""

from tersewire.addon.conversation.conversation import Conversation
from tersewire.addon.conversation.request import Rewrite
from tersewire.addon.wire.transcript import MEDIA

# Anthropic takes 100 images, but past 20 it wants each under 2,000 px, which the client's own may not be.
_MOST_IMAGES, _MOST_IMAGES_BESIDE_THEIRS = 100, 20


def first_free(conversation: Conversation, rewrite: Rewrite) -> int:
    """No part before this one may change from what was sent: a signature or the provider's own copy holds it."""
    signed = conversation.chain.signed if rewrite.is_bound else None
    return max(conversation.held, signed[1].stop if signed else 0)


def may_change(conversation: Conversation, rewrite: Rewrite, index: int, free: int) -> bool:
    chain = conversation.chain
    part = chain.parts[index]
    if not part.key or conversation.is_for_code(index):
        return False
    if part.role == "tool":  # without its call, a file that was read could pass for a log
        return rewrite.previous is None or index in chain.calls
    if part.role != "assistant":
        return True
    is_prefill = index >= chain.turns[-1].start and chain.turns[-1].stop == len(chain.parts)
    return index >= free and not is_prefill and not any(index in turn for turn in conversation.rounds)


def image_room(conversation: Conversation, rewrite: Rewrite) -> int:
    # A delta doesn't show how many images the provider holds already.
    if not (rewrite.plan.cuts and rewrite.wire.takes_images) or rewrite.previous:
        return 0
    theirs = sum(part.kind is MEDIA for part in conversation.chain.parts)
    ours = sum(len(sent.get("images", ())) for sent in conversation.sent.values())
    return max((_MOST_IMAGES_BESIDE_THEIRS if theirs else _MOST_IMAGES) - theirs - ours, 0)
