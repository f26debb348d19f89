"""What a provider says that a reply used. Each function takes the whole reply."""

from dataclasses import dataclass

from tersewire.addon.wire.json_text import Json


@dataclass(frozen=True, slots=True)
class Usage:
    """The provider's own figures for one reply. The four kinds of input do not overlap."""

    input: int = 0  # at the plain price
    cache_read: int = 0
    cache_write: int = 0
    cache_write_1h: int = 0
    output: int = 0

    @property
    def prompt(self) -> int:
        return self.input + self.cache_read + self.cache_write + self.cache_write_1h


def count(figures: Json, name: str) -> int:
    value = figures.get(name) if isinstance(figures, dict) else None
    return value if isinstance(value, int) and 0 < value < 2**40 else 0


def openai_usage(body: Json, prompt: str, output: str) -> Usage | None:
    """OpenAI's input figure includes the cached tokens."""
    if not (usage := body.get("usage")):
        return None
    details = usage.get(f"{prompt}_details")
    read = count(details, "cached_tokens") or count(usage, "prompt_cache_hit_tokens")
    write = count(details, "cache_write_tokens")
    return Usage(max(count(usage, prompt) - read - write, 0), read, write, 0, count(usage, output))


def anthropic_usage(body: Json) -> Usage | None:
    if not (usage := body.get("usage")):
        return None
    written = count(usage, "cache_creation_input_tokens")
    for_an_hour = min(count(usage.get("cache_creation"), "ephemeral_1h_input_tokens"), written)
    read, output = count(usage, "cache_read_input_tokens"), count(usage, "output_tokens")
    return Usage(count(usage, "input_tokens"), read, written - for_an_hour, for_an_hour, output)


def gemini_usage(body: Json) -> Usage | None:
    if not (usage := body.get("usageMetadata")):
        return None
    read = count(usage, "cachedContentTokenCount")
    prompt = count(usage, "promptTokenCount") + count(usage, "toolUsePromptTokenCount")
    output = count(usage, "candidatesTokenCount") + count(usage, "thoughtsTokenCount")
    return Usage(max(prompt - read, 0), read, output=output)


def converse_usage(body: Json) -> Usage | None:
    if not (usage := body.get("usage")):
        return None
    names = ("inputTokens", "cacheReadInputTokens", "cacheWriteInputTokens", "outputTokens")
    plain, read, write, output = (count(usage, name) for name in names)
    return Usage(plain, read, write, 0, output)
