"""What a provider says that a reply used. Each function takes the whole reply."""

import re
from dataclasses import dataclass, field, replace

from tersewire.addon.wire.json_text import Json

type Terms = tuple[tuple[str, str], ...]

MAX_DOLLARS = 10_000  # that one reply can have cost

_TICKS_PER_DOLLAR = 1e10
_STATUSES = {"overloaded": 529, "rate_limit": 429, "quota": 429, "invalid": 400, "context_length": 400}
_USUAL_TERMS = ("", "standard", "default", "auto", "global", "not_available", "unspecified", "on_demand")
_MAX_NAME_CHARS = 200
_MAX_ITERATIONS = 1000


@dataclass(frozen=True, slots=True)
class Usage:
    """The provider's own figures for one reply. The four kinds of input do not overlap."""

    input: int = 0  # at the plain price
    cache_read: int = 0
    cache_write: int = 0
    cache_write_1h: int = 0  # at the longer lifetime, which is 12 hours on OpenAI
    output: int = 0
    lifetime_unsaid: bool = field(default=False, compare=False)  # so `cache_write` may have been at the longer one
    terms: Terms = ()  # what changes the price, such as ("speed", "fast")
    extras: tuple[tuple[str, int], ...] = ()  # searches, and those of the tokens above that were sound or pictures
    model: str = ""  # if the request named another
    besides: tuple["Usage", ...] = ()  # further work billed with this reply: a compaction, a server tool's later steps
    cost: float | None = None  # in US dollars, if the host states what it charged
    is_estimate: bool = False  # `output` is our own count, in o200k tokens

    @property
    def prompt(self) -> int:
        return self.input + self.cache_read + self.cache_write + self.cache_write_1h


def count(figures: Json, *path: str) -> int:
    for name in path:
        figures = figures.get(name) if isinstance(figures, dict) else None
    return int(figures) if isinstance(figures, int | float) and 0 < figures < 2**40 else 0


def openai_usage(body: Json, prompt: str, output: str) -> Usage | None:
    """OpenAI's input figure includes the cached tokens. Gateways add Anthropic's names to its."""
    if not (usage := body.get("usage")):
        return None
    details, whole = usage.get(f"{prompt}_details"), count(usage, prompt)
    read = count(details, "cached_tokens") or count(usage, "prompt_cache_hit_tokens")
    read = read or count(usage, "cache_read_input_tokens")
    written = count(details, "cache_write_tokens") or count(details, "cache_creation_tokens")
    written = written or count(usage, "cache_creation_input_tokens")
    long = count(details, "cache_write_tokens_details", "ttl_12h_tokens")
    splits = [(details, "cache_creation_token_details"), (usage, "cache_creation")]
    long = long or max(count(*split, "ephemeral_1h_input_tokens") for split in splits)
    written = max(written, long)
    plain = whole - read - written
    searches = sum(item.get("type") == "web_search_call" for item in _objects(body.get("output")))
    return Usage(
        plain if plain >= 0 else whole - read if whole >= read else whole,  # some gateways leave the cache out
        read,
        written - long,
        long,
        count(usage, output),
        lifetime_unsaid=not long and not any(count(*split, "ephemeral_5m_input_tokens") for split in splits),
        terms=_terms(service_tier=body.get("service_tier")),
        extras=_extras(
            input_audio=count(details, "audio_tokens"),
            output_audio=count(usage, f"{output}_details", "audio_tokens"),
            web_searches=searches,
        ),
        cost=_stated_cost(usage),
    )


def anthropic_usage(body: Json) -> Usage | None:
    """Where a reply took several steps, the first to answer stands for the request, and the rest are `besides`."""
    if not (usage := body.get("usage")):
        return None
    terms = _terms(speed=usage.get("speed"), inference_geo=usage.get("inference_geo"))
    steps = _objects(usage.get("iterations"))[:_MAX_ITERATIONS]
    answers = [step for step in steps if step.get("type") in ("message", "fallback_message")]
    others = [step for step in steps if step.get("type") not in ("message", "fallback_message")]
    if answers and answers[-1].get("type") == "fallback_message":  # a model that declined at once is not billed
        answers = [step for step in answers[:-1] if count(step, "output_tokens")] + answers[-1:]
    elif len(answers) < 2:
        answers = [usage]
    first, *rest = (_anthropic_step(step, terms) for step in (*answers, *others))
    extras = _extras(web_searches=count(usage, "server_tool_use", "web_search_requests"))
    return replace(first, extras=extras, besides=tuple(rest), cost=_stated_cost(usage))


def gemini_usage(body: Json) -> Usage | None:
    if not (usage := body.get("usageMetadata")):
        return None

    def of_kind(details: str, kind: str) -> int:
        return sum(count(each, "tokenCount") for each in _objects(usage.get(details)) if each.get("modality") == kind)

    read = count(usage, "cachedContentTokenCount")
    prompt = count(usage, "promptTokenCount") + count(usage, "toolUsePromptTokenCount")
    output = count(usage, "candidatesTokenCount") + count(usage, "thoughtsTokenCount")
    tier = usage.get("serviceTier") or str(usage.get("trafficType") or "").removeprefix("ON_DEMAND_")
    extras = _extras(
        input_audio=of_kind("promptTokensDetails", "AUDIO") - of_kind("cacheTokensDetails", "AUDIO"),
        output_audio=of_kind("candidatesTokensDetails", "AUDIO"),
        output_image=of_kind("candidatesTokensDetails", "IMAGE"),
    )
    return Usage(max(prompt - read, 0), read, output=output, terms=_terms(service_tier=tier), extras=extras)


def converse_usage(body: Json) -> Usage | None:
    if not (usage := body.get("usage")):
        return None
    names = ("inputTokens", "cacheReadInputTokens", "cacheWriteInputTokens", "outputTokens")
    plain, read, written, output = (count(usage, name) for name in names)
    details = _objects(usage.get("cacheDetails"))
    long = min(sum(count(each, "inputTokens") for each in details if each.get("ttl") == "1h"), written)
    return Usage(plain, read, written - long, long, output, lifetime_unsaid=not details)


def model_in(body: Json, field: str = "model") -> str:
    return name[:_MAX_NAME_CHARS] if isinstance(name := body.get(field), str) else ""


def error_in(body: Json) -> int:
    """For a reply that began with a 200 and then failed, the HTTP status that it would have had. Else 0."""
    if not (error := body.get("error")):
        return 0
    named = [error.get(name) for name in ("code", "status", "type")] if isinstance(error, dict) else []
    said = " ".join(map(str, named))
    if status := re.search(r"\b[45]\d\d\b", said):
        return int(status[0])
    return next((status for word, status in _STATUSES.items() if word in said), 500)


def _stated_cost(usage: Json) -> float | None:
    """As OpenRouter and its like, Perplexity and xAI state it. With the user's own key, a gateway's is only its fee."""
    cost = usage.get("cost")
    cost = cost.get("total_cost") if isinstance(cost, dict) else cost
    if cost is None and isinstance(ticks := usage.get("cost_in_usd_ticks"), int):
        cost = min(ticks, 2**60) / _TICKS_PER_DOLLAR
    details = usage.get("cost_details")
    parts = [cost]
    if usage.get("is_byok") is True:
        parts.append(details.get("upstream_inference_cost") if isinstance(details, dict) else None)
    return float(sum(parts)) if all(type(part) in (int, float) and 0 <= part < MAX_DOLLARS for part in parts) else None


def _anthropic_step(step: Json, terms: Terms) -> Usage:
    names = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens", "output_tokens")
    plain, read, written, output = (count(step, name) for name in names)
    long = min(count(step, "cache_creation", "ephemeral_1h_input_tokens"), written)
    is_unsaid = not step.get("cache_creation")
    return Usage(plain, read, written - long, long, output, is_unsaid, terms, model=model_in(step))


def _terms(**given: Json) -> Terms:
    named = ((name, value.lower()[:_MAX_NAME_CHARS]) for name, value in given.items() if isinstance(value, str))
    return tuple((name, value) for name, value in named if value not in _USUAL_TERMS)


def _extras(**counts: int) -> tuple[tuple[str, int], ...]:
    return tuple((unit, number) for unit, number in counts.items() if number > 0)


def _objects(values: Json) -> list[Json]:
    return [value for value in values if isinstance(value, dict)] if isinstance(values, list) else []
