"""Which flows are an agent's calls to its provider, and what the rewriter is told of them."""

import re
from collections.abc import Sequence

from mitmproxy import ctx, exceptions, http
from mitmproxy.addonmanager import Loader
from msgspec.structs import replace

from tersewire.addon.call.headers import request_from
from tersewire.addon.conversation.request import Request
from tersewire.addon.proxy.interception import Interception
from tersewire.addon.store.keys import OWNER


class CallSelection:
    def __init__(self, interception: Interception) -> None:
        self._interception = interception
        self._agent_headers: list[tuple[str, re.Pattern[str]]] = []

    def load(self, loader: Loader) -> None:
        loader.add_option(
            "tersewire_agent_headers", Sequence[str], [], "Rewrite only requests that match one NAME:PATTERN of these."
        )

    def configure(self, updated: set[str]) -> None:
        if "tersewire_agent_headers" in updated:
            rules = (rule.partition(":") for rule in ctx.options.tersewire_agent_headers)
            try:
                self._agent_headers = [(name.strip(), re.compile(pattern.strip())) for name, _, pattern in rules]
            except re.error as error:
                raise exceptions.OptionsError(f"tersewire_agent_headers: {error}") from error

    def is_for_provider(self, flow: http.HTTPFlow) -> bool:
        return self._interception.is_for_provider(flow)

    def claim(self, flow: http.HTTPFlow) -> Request | None:
        """Takes our header off a provider's request. If it is a call of the agent, gives it without its content."""
        headers, metadata = flow.request.headers, flow.metadata
        request = request_from(flow.request.pretty_host, flow.request.path, headers)
        matches = (pattern.search(headers.get(name, "")) for name, pattern in self._agent_headers)
        if request is None or (self._agent_headers and not any(matches)):
            return None
        principal, project = metadata.get("tersewire_principal", OWNER.principal), metadata.get("tersewire_project", "")
        return replace(request, principal=principal, project=project)
