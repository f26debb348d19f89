"""How each provider keeps a tool's definition out of the prompt, and takes it in later without losing its cache."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from functools import lru_cache

from tersewire.addon.wire.cache_rules import claude_version, gpt_version
from tersewire.addon.wire.format import position
from tersewire.addon.wire.json_text import Json, items_holding, opened
from tersewire.addon.wire.transcript import Envelope, Part, Tool

_SEARCH_TOOLS = ("ToolSearch", "tool_search_tool_regex", "tool_search_tool_bm25")  # Claude Code's, and Anthropic's


class Deferral(ABC):
    """Any method may raise one of MALFORMED."""

    @abstractmethod
    def defer(self, body: Json, tools: Sequence[Tool]) -> None:
        """Some other tool must come before the first of them."""

    @abstractmethod
    def load(self, messages: list[Json], result: Part, tools: Sequence[Tool]) -> None:
        """Has the model read their definitions with this result."""

    @abstractmethod
    def qualify_calls(self, messages: list[Json], names: Collection[str]) -> None:
        """Gives the calls of loaded tools what the provider put on them, and we kept from the client."""


class _ByReference(Deferral):
    """Anthropic: a deferred tool stays in `tools`, and a result names it."""

    def defer(self, body: Json, tools: Sequence[Tool]) -> None:
        deferred, loaded = {id(tool.node) for tool in tools}, body["tools"][0]
        for node in body["tools"]:
            if id(node) not in deferred:
                loaded = node
                continue
            node["defer_loading"] = True
            if mark := node.pop("cache_control", None):  # which a deferred tool may not have
                loaded.setdefault("cache_control", mark)

    def load(self, messages: list[Json], result: Part, tools: Sequence[Tool]) -> None:
        # Text beside a reference is refused.
        result.node["content"] = [{"type": "tool_reference", "tool_name": tool.name} for tool in tools]

    def qualify_calls(self, messages: list[Json], names: Collection[str]) -> None:
        pass


class _ByItem(Deferral):
    """OpenAI: a deferred tool leaves `tools`, and an item brings it.

    Its `defer_loading` would need a search tool, and would leave each name and description in the prompt.
    """

    def defer(self, body: Json, tools: Sequence[Tool]) -> None:
        deferred = {id(tool.node) for tool in tools}
        body["tools"] = [node for node in body["tools"] if id(node) not in deferred]

    def load(self, messages: list[Json], result: Part, tools: Sequence[Tool]) -> None:
        at = position(messages, result.node)
        while at < len(messages) and str(opened(messages, at).get("type")).endswith("_output"):
            at += 1
        messages.insert(at, {"type": "additional_tools", "role": "developer", "tools": [tool.node for tool in tools]})

    def qualify_calls(self, messages: list[Json], names: Collection[str]) -> None:
        for item in items_holding(messages, *(f'"{name}"' for name in names)):
            if item.get("type") == "function_call" and item["name"] in names and not item.get("namespace"):
                item["namespace"] = item["name"]


@lru_cache(256)
def deferral_for(wire: str, provider: str, model: str) -> Deferral | None:
    """Only where the provider documents it: a host that ignored it would bill all the tools, or lose them."""
    model = model.lower()
    if wire == "anthropic" and provider in ("anthropic", "vertex", "azure") and "claude" in model:
        return _ByReference() if claude_version(model)[1] >= (4, 5) else None
    if wire == "responses" and provider in ("openai", "azure") and gpt_version(model) >= (5, 4):
        return _ByItem()
    return None


def is_plain(tool: Tool) -> bool:
    """A function at the top of the list, which only the model calls."""
    definition = tool.definition
    is_function = "input_schema" in definition or definition.get("type") == "function"
    return is_function and not tool.namespace and definition.get("allowed_callers") in (None, ["direct"])


def client_defers(body: Json, envelope: Envelope) -> bool:
    listed = [*(body.get("tools") or ()), *(tool.definition for tool in envelope.tools if tool.namespace)]
    return envelope.tools_held or any(
        node.get("defer_loading") or node.get("type") == "tool_search" or node.get("name") in _SEARCH_TOOLS
        for node in listed
    )
