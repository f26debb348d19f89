"""What the provider's cache will do for a request that has not left yet."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Outlook:
    """Prices are multiples of the input price. All are 1 where nothing caches."""

    known: bool = False  # we saw this history go out, so the token figures are the provider's
    cached: int = 0  # tokens of the request that are still cached; 0 if its messages are cold
    head: int = 0  # tokens of the tools and the system prompt
    prompt: int = 0  # tokens of the request that this one extends
    until: float = 0  # when the cached tokens lapse, in Unix time
    lifetime: float = 0  # seconds, of what this request will cache
    read: float = 1
    write: float = 1  # of new text, if all before it stays as it was sent
    rewrite: float = 1  # of all messages, if old ones change
    lapse_share: float = 0  # of this user's calls, those that come after that lifetime has run out
