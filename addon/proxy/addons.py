"""Our mitmproxy addons, in the order that they see an event."""

from tersewire.addon.proxy.budgets import BudgetGuard
from tersewire.addon.proxy.control_port import Control
from tersewire.addon.proxy.flow_files import FlowFiles
from tersewire.addon.proxy.gate import Gate
from tersewire.addon.proxy.http import HttpCalls
from tersewire.addon.proxy.interception import Interception
from tersewire.addon.proxy.lifecycle import Lifecycle
from tersewire.addon.proxy.selection import CallSelection
from tersewire.addon.proxy.websocket import WebSocketCalls
from tersewire.addon.store.keys import OWNER, Key, hash_of, make_owner_key


def addons(starts_warm: bool = True) -> list[object]:
    """Unless it `starts_warm`, the proxy is up a little sooner, and loads its engines afterwards."""
    interception, lifecycle = Interception(), Lifecycle(starts_warm)
    selection = CallSelection(interception)

    def read_keys() -> dict[str, Key]:
        store = lifecycle.parts.store
        return store.keys.by_hash() | {hash_of(make_owner_key(store.data_dir)): OWNER}

    return [
        Gate(read_keys),
        BudgetGuard(lambda: lifecycle.parts.accountant, interception.is_for_provider),
        interception,
        lifecycle,
        selection,
        FlowFiles(),
        Control(lambda: lifecycle.parts),
        HttpCalls(lifecycle, selection),
        WebSocketCalls(lifecycle, selection),
    ]
