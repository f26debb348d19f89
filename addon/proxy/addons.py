"""Our mitmproxy addons, in the order that they see an event."""

from tersewire.addon.control.parts import Parts
from tersewire.addon.proxy.control_port import Control
from tersewire.addon.proxy.http import HttpCalls
from tersewire.addon.proxy.interception import Interception
from tersewire.addon.proxy.lifecycle import Lifecycle
from tersewire.addon.proxy.selection import Selection
from tersewire.addon.proxy.views import Views
from tersewire.addon.proxy.websocket import WebSocketCalls


def addons() -> list[object]:
    interception, lifecycle = Interception(), Lifecycle()
    selection = Selection(interception)

    def parts() -> Parts:
        runtime = lifecycle.runtime
        return Parts(runtime.store, runtime.settings, runtime.accountant, runtime.ccr)

    return [
        interception,
        lifecycle,
        selection,
        HttpCalls(lifecycle, selection),
        WebSocketCalls(lifecycle, selection),
        Views(),
        Control(parts),
    ]
