"""Which models refuse a signed thinking block once anything before it has changed."""

import re
from functools import lru_cache

_CLAUDE = re.compile(r"claude-([a-z]+)-(\d{1,2})(?!\d)(?:[.-](\d{1,2})(?!\d))?")
_FIRST_BOUND = {"opus": (5, 5), "sonnet": (5, 5), "haiku": (5, 5)}
_FIRST_BOUND_OF_OTHERS = (5, 1)


@lru_cache(256)
def binds_thinking(model: str) -> bool:
    if found := _CLAUDE.search(model.lower()):
        return (int(found[2]), int(found[3] or 0)) >= _FIRST_BOUND.get(found[1], _FIRST_BOUND_OF_OTHERS)
    # An alias or a Bedrock profile hides the version, and to guess wrong the other way costs a 400.
    return model.startswith("arn:") or ("claude" in model.lower() and not re.search(r"claude-?v?[1-4]", model.lower()))
