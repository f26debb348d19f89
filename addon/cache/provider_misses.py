"""Misses that are the provider's doing: the prompt began as the last one did, and its lifetime was not over."""

import re

from tersewire.addon.wire.cache_rules import CacheRules
from tersewire.addon.wire.usage import Usage

# A shorter read is no miss: providers that cache unasked do so in steps, and leave out a prompt's end.
_SLACK_SHARE, _UNASKED_SLACK_TOKENS = 0.02, 1024
_SURELY_KEPT_SECONDS = 300  # OpenAI may drop an idle prefix from then on
_OPENAI = re.compile(r"gpt-(?!oss)|codex|^o\d")
_FORGETS_REASONING = re.compile(r"gpt-5(?!\.[6-9]|\.\d\d)|^o\d")  # from GPT-5.6 on, earlier turns' reasoning stays


def missed_tokens(rules: CacheRules, cached: int, usage: Usage) -> int:
    """Of so many that were cached; 0 if they are too few to be a miss."""
    tokens = min(cached, usage.prompt) - usage.cache_read
    return tokens if tokens > _SLACK_SHARE * cached + (0 if rules.needs_marks else _UNASKED_SLACK_TOKENS) else 0


def providers_cause(model: str, pause: float, usage: Usage, reasoning_from: int) -> str:
    """`reasoning_from` is 0 unless the user has just spoken: then, the tokens before the last turn's reasoning."""
    if not _OPENAI.search(model):
        return "unknown"
    is_read_that_far = usage.cache_read >= reasoning_from * (1 - _SLACK_SHARE) - _UNASKED_SLACK_TOKENS
    if reasoning_from and is_read_that_far and _FORGETS_REASONING.search(model):
        return "reasoning_dropped"
    return "evicted" if pause >= _SURELY_KEPT_SECONDS else "routing"
