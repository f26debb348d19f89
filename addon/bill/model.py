"""The one model of the bill: what a prompt costs, given what is cached, its marks and the time.

Under the client's own marks that is the bill without us. Under other marks it is a policy's shadow bill. Costs are in
plain input tokens, and times in seconds.
"""

from dataclasses import replace

from msgspec import Struct, structs

from tersewire.addon.wire.cache_rules import CacheRules
from tersewire.addon.wire.usage import Usage


class Cached(Struct, frozen=True, array_like=True, gc=False):
    """A prefix in the provider's cache: a head, which conversations share, or one conversation's history."""

    tokens: int = 0
    used_at: float = 0  # when the last request that wrote or read it began
    lifetime: float = 0

    @property
    def until(self) -> float:
        return self.used_at + self.lifetime

    def is_warm(self, at: float) -> bool:
        return self.tokens > 0 and at < self.used_at + self.lifetime


class Prompt(Struct, frozen=True, gc=False):
    at: float
    tokens: int
    head: int = 0  # tokens at its start that other conversations share: the tools, and the system prompt to its mark
    kept: int = 0  # tokens at its start that are as in its conversation's last prompt
    least_read: int = 0  # whatever the marks were, since somebody else keeps so much cached
    most_read: int = 2**40  # whatever the marks were, since the provider lost the rest


class Marks(Struct, frozen=True, gc=False):
    """What a request asks to have cached. Where a provider caches unasked, that is all of it."""

    head: float = 0  # the lifetime of the mark on the head; 0 if there is none
    history: float = 0  # the lifetime of the last mark in the messages
    tokens: int = 0  # as far as that mark


class Bill(Struct, frozen=True, gc=False):
    read: int
    written: int
    written_long: int
    plain: int
    cost: float
    head: Cached  # as they are afterwards
    history: Cached

    def usage(self, like: Usage) -> Usage:
        """With the output and the terms of `like`."""
        return replace(
            like,
            input=self.plain,
            cache_read=self.read,
            cache_write=self.written,
            cache_write_1h=self.written_long,
            lifetime_unsaid=False,
        )


NOTHING = Cached()


def bill(rules: CacheRules, prompt: Prompt, marks: Marks, head: Cached = NOTHING, history: Cached = NOTHING) -> Bill:
    """The longest warm prefix is read, the rest is written as far as the last mark, and what follows is plain."""
    at, read, longest = prompt.at, 0, max(rules.long, marks.head, marks.history)
    if (marks.head or marks.history) and prompt.head and head.is_warm(at):
        read, longest = prompt.head, head.lifetime
        head = Cached(prompt.head, max(at, head.used_at), longest)
    if marks.history and history.is_warm(at) and (found := min(history.tokens, prompt.kept, marks.tokens)) > read:
        read, longest = found, history.lifetime
    if marks.head or marks.history:
        read = min(max(read, prompt.least_read), prompt.most_read, prompt.tokens)

    # Whether an entry outlives a shorter-lived one that it extends is not documented, so here it does not.
    head_end = max(read, prompt.head) if marks.head and prompt.head >= rules.minimum else read
    if head_end > read or (marks.head and prompt.head and not head.is_warm(at) and read >= prompt.head):
        head = Cached(prompt.head, at, min(marks.head, longest))
    end = max(head_end, marks.tokens) if marks.history and marks.tokens >= rules.minimum else head_end
    history = Cached(end, at, min(marks.history, longest)) if marks.history else NOTHING

    long = (head_end - read if marks.head > rules.short else 0) + (end - head_end if marks.history > rules.short else 0)
    short, plain = end - read - long, prompt.tokens - end
    return Bill(read, short, long, plain, _cost(rules, read, short, long, plain), head, history)


def fitted(prompt: Prompt, expected: Bill, usage: Usage) -> Prompt:
    """The prompt with what the provider's usage adds: a hit or a miss that time does not explain is every policy's."""
    if usage.cache_read > expected.read:
        return structs.replace(prompt, least_read=usage.cache_read)
    return structs.replace(prompt, most_read=usage.cache_read) if usage.cache_read < expected.read else prompt


def shares_read(usage: Usage, head: float, kept: float) -> tuple[float, float]:
    """How much of the old history, which lies between `head` and `kept`, and of the new was read from the cache."""
    head = min(head, kept, usage.cache_read)
    old = _share(usage.cache_read - head, kept - head) if kept > head else float(usage.cache_read > 0)
    return old, _share(usage.cache_read - kept, usage.prompt - kept)


def resized(usage: Usage, tokens: float, read: float) -> Usage:
    """For so many tokens, of which so many are read. The others are of the same kinds as in `usage`."""
    tokens = max(round(tokens), 0)
    read = min(max(round(read), 0), tokens)
    unread, unread_before = tokens - read, usage.prompt - usage.cache_read
    short = round(unread * _share(usage.cache_write, unread_before))
    long = min(round(unread * _share(usage.cache_write_1h, unread_before)), unread - short)
    return replace(usage, input=unread - short - long, cache_read=read, cache_write=short, cache_write_1h=long)


def cost(rules: CacheRules, usage: Usage) -> float:
    """Of a prompt that the provider has billed."""
    return _cost(rules, usage.cache_read, usage.cache_write, usage.cache_write_1h, usage.input)


def _cost(rules: CacheRules, read: int, written: int, written_long: int, plain: int) -> float:
    return read * rules.read + written * rules.write + written_long * rules.write_long + plain


def _share(part: float, whole: float) -> float:
    return min(max(part / whole, 0.0), 1.0) if whole > 0 else 0.0
