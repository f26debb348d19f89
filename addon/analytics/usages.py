"""What a provider's usage would have been with more or fewer tokens in the prompt."""

from tersewire.addon.wire.usage import Usage


def resized(known: Usage, old_part: float, old: float, fresh: float) -> Usage:
    """Adds `old` tokens to the prompt's first `old_part` tokens, and `fresh` ones to the rest. Both may be negative.

    The cache holds a prefix, so its reads cover the old part of the prompt before any of the new.
    """
    old_cached = _share(known.cache_read, old_part)
    fresh_cached = _share(known.cache_read - old_part, known.prompt - old_part)
    return shaped(known, known.prompt + old + fresh, known.cache_read + old * old_cached + fresh * fresh_cached)


def shaped(known: Usage, prompt: float, read: float) -> Usage:
    """A prompt of this size whose uncached tokens are of the same kinds as those of the known one."""
    prompt = max(round(prompt), 0)
    read = min(max(round(read), 0), prompt)
    uncached, uncached_known = prompt - read, known.prompt - known.cache_read
    write = round(uncached * _share(known.cache_write, uncached_known))
    write_1h = min(round(uncached * _share(known.cache_write_1h, uncached_known)), uncached - write)
    return Usage(uncached - write - write_1h, read, write, write_1h)


def _share(part: float, whole: float) -> float:
    return min(max(part / whole, 0.0), 1.0) if whole > 0 else 0.0
