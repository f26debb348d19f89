"""Tells a client that its budget is spent and, if the settings say so, refuses its calls as a provider would."""

import asyncio
from collections.abc import Callable

from mitmproxy import ctx, exceptions, http

from tersewire.addon.access.budgets import Overrun
from tersewire.addon.bill.accountant import Accountant
from tersewire.addon.proxy.gate import PRINCIPAL, PROJECT, refuse
from tersewire.addon.wire import endpoints, json_text
from tersewire.addon.wire.json_text import Json

BUDGET_HEADER = "x-tersewire-budget"
_PRICING_SECONDS = 30  # it takes milliseconds, but for the first look-up of a model's price


class BudgetGuard:
    def __init__(self, accountant: Callable[[], Accountant], is_for_provider: Callable[[http.HTTPFlow], bool]) -> None:
        self._accountant, self._is_for_provider = accountant, is_for_provider

    async def requestheaders(self, flow: http.HTTPFlow) -> None:
        if flow.response or not (overrun := await self._overrun(flow)):
            return
        request = flow.request
        endpoint = endpoints.find(request.pretty_host, request.path) if self._is_for_provider(flow) else None
        if endpoint is None or endpoint.only_counts:
            return
        flow.metadata[BUDGET_HEADER] = overrun.message.encode("ascii", "backslashreplace").decode()
        if overrun.refuse:
            status, body = _spent(endpoint.wire.name, overrun)
            headers = {"content-type": "application/json", "x-should-retry": "false"}
            if endpoint.wire is endpoints.CONVERSE:
                headers["x-amzn-errortype"] = "ServiceQuotaExceededException"
            refuse(flow, http.Response.make(status, json_text.dumps(body), headers))

    def responseheaders(self, flow: http.HTTPFlow) -> None:
        if flow.response and (warning := flow.metadata.get(BUDGET_HEADER)):
            flow.response.headers[BUDGET_HEADER] = warning

    async def websocket_message(self, flow: http.HTTPFlow) -> None:
        """A socket that was opened within the budget may outlast it."""
        assert flow.websocket
        message = flow.websocket.messages[-1]
        if not message.from_client or message.injected or b'"response.create"' not in message.content:
            return
        if (overrun := await self._overrun(flow)) and overrun.refuse:
            status, body = _spent("responses", overrun)
            message.drop()
            event = json_text.dumps({"type": "error", "status": status, **body}, ascii_only=True)
            ctx.master.commands.call("inject.websocket", flow, True, event)
            raise exceptions.AddonHalt  # it is no call now

    async def _overrun(self, flow: http.HTTPFlow) -> Overrun | None:
        accountant = self._accountant()
        if accountant.tab.cap is not None and self._is_for_provider(flow):  # a fast loop must not outrun its bill
            await asyncio.to_thread(accountant.flush, _PRICING_SECONDS)
        return accountant.over_budget(flow.metadata.get(PRINCIPAL, ""), flow.metadata.get(PROJECT, ""))


def _spent(wire: str, overrun: Overrun) -> tuple[int, Json]:
    """How each provider says that the money has run out. Their SDKs show these, and do not retry them."""
    message = f"Tersewire: {overrun.message}"
    if wire == "anthropic":
        return 402, {"type": "error", "error": {"type": "billing_error", "message": message}}
    if wire == "gemini":
        return 403, {"error": {"code": 403, "message": message, "status": "PERMISSION_DENIED"}}
    if wire == "converse":
        return 400, {"message": message}
    # Agents retry any 429, or put words of their own in place of its message.
    status, kind = (400, "billing_hard_limit_reached") if overrun.is_cap else (429, "insufficient_quota")
    return status, {"error": {"message": message, "type": kind, "param": None, "code": kind}}
