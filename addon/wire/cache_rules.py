"""What each provider's prompt cache costs, how long it lasts, and how it is kept alive."""

import re
from dataclasses import dataclass, field, replace
from functools import lru_cache

from tersewire.addon.wire import json_text
from tersewire.addon.wire.cache_marks import (
    CacheControl,
    CacheOptions,
    CachePoints,
    ChatCacheControl,
    Marking,
    OpenRouterCacheControl,
    ResponsesCacheControl,
)
from tersewire.addon.wire.json_text import Json

LOOK_BACK = 20  # blocks before a mark in which Claude looks for a cached prefix

# Fields whose change makes a provider read the messages afresh.
SETTINGS = (
    "thinking", "tool_choice", "output_config", "speed", "reasoning", "reasoning_effort", "response_format", "text",
    "prompt_cache_key", "service_tier", "additionalModelRequestFields",
)  # fmt: skip

_CLAUDE = re.compile(r"claude-(?:([a-z]+)-)?(\d{1,2})(?!\d)(?:[.-](\d{1,2})(?!\d))?")
_GPT = re.compile(r"gpt-(\d{1,2})(?!\d)(?:\.(\d+))?")
_CLAUDE_MARKINGS = {
    "anthropic": CacheControl(),
    "chat": ChatCacheControl(),
    "converse": CachePoints(),
    "responses": ResponsesCacheControl(),
}
_OPENROUTER = OpenRouterCacheControl()


@dataclass(frozen=True, slots=True)
class CacheRules:
    """Lifetimes are in seconds, and prices are multiples of the input price."""

    marking: Marking = field(default_factory=Marking)
    needs_marks: bool = False  # else the provider caches unasked, and promises no hit
    takes_ours: bool = False  # we may add marks and state lifetimes
    minimum: int = 1024  # tokens; a shorter prefix is not cached
    short: float = 3600  # an undocumented lifetime is taken to be long, since it is dear to take a warm cache for cold
    long: float = 0  # 0 if there is no choice
    read: float = 0.1
    write: float = 1
    write_long: float = 1


@lru_cache(256)
def rules_for(wire: str, provider: str, model: str) -> CacheRules:
    model = model.lower()
    if (
        "claude" in model
        and wire in _CLAUDE_MARKINGS
        and provider != "copilot"
        and (wire, provider) != ("responses", "openrouter")
    ):
        return _claude(_OPENROUTER if provider == "openrouter" and wire == "chat" else _CLAUDE_MARKINGS[wire], model)
    if wire in ("anthropic", "converse"):  # an alias or another maker's model, so we only watch the client's marks
        return replace(_claude(_CLAUDE_MARKINGS[wire], model), takes_ours=False)
    if wire == "gemini":
        return CacheRules(minimum=4096, short=300)
    if not any(version := gpt_version(model)):
        return CacheRules()
    if version < (5, 6):
        return CacheRules(short=1800)
    priced = CacheRules(short=1800, write=1.25)
    if wire != "responses":
        return priced
    return replace(priced, marking=CacheOptions(), takes_ours=provider == "openai", long=12 * 3600, write_long=2.5)


def claude_read_price(model: str) -> float:
    family, version = claude_version(model.lower())
    if family in ("fable", "mythos") and version >= (5, 1):
        return 0.025
    return 0.05 if family in ("opus", "sonnet") and version >= (5, 5) else 0.1


def why_no_refresh(wire: str, path_names_model: bool, body: Json) -> str:
    """Empty if the provider will take this request again as `refresh_of` makes it."""
    if wire != "anthropic" or path_names_model:
        return "only Anthropic's Messages API takes a call with no output"
    edits = (body.get("context_management") or {}).get("edits") or ()
    obstacles = {
        "thinking has a fixed budget (budget_tokens)": (body.get("thinking") or {}).get("type") == "enabled",
        "the request fixes the output's format": (body.get("output_config") or {}).get("format"),
        "the request forces a tool call": (body.get("tool_choice") or {}).get("type") in ("any", "tool"),
        "the provider may compact the history": "compaction" in body or any("compact" in e["type"] for e in edits),
        "the request holds a token for one use": body.get("resumption") or body.get("fallback_credit_token"),
    }
    return next((reason for reason, holds in obstacles.items() if holds), "")


def is_refresh(body: Json) -> bool:
    """A client's own, as pi and aider send them."""
    return any(body.get(name) in (0, 1) for name in ("max_tokens", "max_completion_tokens"))


def refresh_of(sent: bytes) -> bytes:
    """The same prompt, which the provider reads from its cache and answers with nothing."""
    body = json_text.split(sent, "messages")
    body.pop("stream", None)
    return json_text.dumps(body | {"max_tokens": 0})


def _claude(marking: Marking, model: str) -> CacheRules:
    family, version = claude_version(model)
    return CacheRules(
        marking,
        needs_marks=True,
        takes_ours=True,
        minimum=_claude_minimum(family, version),
        short=300,
        long=0 if version < (4, 5) and (version < (4, 0) or "anthropic." in model) else 3600,  # the latter is Bedrock
        read=claude_read_price(model),
        write=1.25,
        write_long=2,
    )


def claude_version(model: str) -> tuple[str, tuple[int, int]]:
    found = _CLAUDE.search(model)
    return (found[1] or "", (int(found[2]), int(found[3] or 0))) if found else ("", (4, 5))


def gpt_version(model: str) -> tuple[int, int]:
    found = _GPT.search(model)
    return (int(found[1]), int(found[2] or 0)) if found else (0, 0)


def _claude_minimum(family: str, version: tuple[int, int]) -> int:
    if version >= (5, 5) or (version >= (5, 0) and family != "sonnet"):
        return 512
    if (family, version) in (("opus", (4, 5)), ("opus", (4, 6)), ("haiku", (4, 5))):
        return 4096
    return 2048 if (family, version) == ("opus", (4, 7)) else 1024
