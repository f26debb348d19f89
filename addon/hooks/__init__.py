"""Where mitmproxy's events meet the rewriter. Nothing below this package knows of flows."""

from tersewire.addon.control.addon import Control
from tersewire.addon.hooks.http import HttpCalls
from tersewire.addon.hooks.lifecycle import Lifecycle
from tersewire.addon.hooks.selection import Selection
from tersewire.addon.hooks.views import Views
from tersewire.addon.hooks.websocket import WebSocketCalls
from tersewire.addon.interception import Interception


def addons() -> list[object]:
    interception, lifecycle = Interception(), Lifecycle()
    selection = Selection(interception)
    return [
        interception,
        lifecycle,
        selection,
        HttpCalls(lifecycle, selection),
        WebSocketCalls(lifecycle, selection),
        Views(),
        Control(lambda: lifecycle.runtime),
    ]
