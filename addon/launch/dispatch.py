"""Hands mitmproxy's events only to the addons that listen for them.

mitmproxy sets up a guard and a coroutine for each of some 45 addons at each of a call's 14 events. That is a quarter
of the time that it spends on a call, and more than our own work on most.
"""

from contextlib import suppress
from functools import lru_cache

from mitmproxy import exceptions, hooks
from mitmproxy.addonmanager import AddonManager, safecall


def skip_idle_addons(manager: AddonManager) -> None:
    @lru_cache(64)
    def listeners(name: str, chain: tuple[object, ...]) -> list[object]:
        return [addon for addon in chain if hasattr(addon, name) or hasattr(addon, "addons")]

    async def trigger_event(event: hooks.Hook) -> None:
        name = event.name
        with suppress(exceptions.AddonHalt):
            for addon in listeners(name, tuple(manager.chain)):
                if hasattr(addon, name) or getattr(addon, "addons", None):
                    with safecall():
                        await manager.invoke_addon(addon, event)

    manager.trigger_event = trigger_event  # type: ignore[method-assign]
