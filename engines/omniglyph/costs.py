"""What pages and text cost in tokens, and whether the change repays what it does to the provider's cache."""

import math
import re

from tersewire.engines.blocks import Call
from tersewire.engines.contract import Context

CACHE_WRITE = 1.25
CALLS_AHEAD = 20  # that a new result is expected to be sent in
MARGIN = 0.85  # pages must cost less than this share of the text, whose tokens are only estimated

_PATCH_MULTIPLIERS = {"mini": 1.62, "nano": 2.46}
_ABOUT_A_TOKEN = re.compile(
    r"[^\w\n]?(?:[A-Z]?[a-z]{1,12}|[A-Z]{1,6})|_[a-z]{1,12}|\d{1,3}"
    r"| ?(?:([^\w\s])\1{3,63}|[^\w\s]{1,3})\n*|\s{1,64}|\w{1,3}"
)


def page_tokens(width: int, height: int, model: str, wire: str) -> int:
    if wire == "anthropic":
        return math.ceil(width / 28) * math.ceil(height / 28) + 4
    multiplier = next((factor for name, factor in _PATCH_MULTIPLIERS.items() if name in model.lower()), 1)
    return math.ceil(math.ceil(width / 32) * math.ceil(height / 32) * multiplier)


def text_tokens(text: str) -> int:
    """An estimate that, unlike a count of characters, knows that padding and rules are cheap and hashes dear."""
    return sum(1 for _ in _ABOUT_A_TOKEN.finditer(text))


def repays_cache(tokens_saved: int, context: Context, notice_opening: str) -> bool:
    """Anthropic discards a conversation's cached messages when its first image appears; OpenAI keeps them."""
    if context.wire != "anthropic":
        return True
    chars = cached_chars = 0
    for entry in context.history.entries:
        if isinstance(entry, Call):
            cached_chars = chars
            chars += len(str(entry.arguments))
        elif entry.sent != entry.block.text and notice_opening in entry.sent:
            return True
        elif entry.block.role != "system":
            chars += len(entry.sent)
    lost = cached_chars / 4 * (CACHE_WRITE - context.read_price)
    return tokens_saved * (CACHE_WRITE + context.read_price * (CALLS_AHEAD - 1)) > lost
