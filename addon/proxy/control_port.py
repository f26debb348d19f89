"""Opens the control port while mitmproxy runs."""

from collections.abc import Callable

from mitmproxy import ctx
from mitmproxy.addonmanager import Loader

from tersewire.addon.control import DEFAULT_CONTROL_PORT
from tersewire.addon.control.parts import Parts
from tersewire.addon.control.port import ControlPort, Reach
from tersewire.addon.proxy.hosts import is_loopback


class Control:
    name = "control"

    def __init__(self, get_parts: Callable[[], Parts]) -> None:
        self.get_parts = get_parts
        self.open: ControlPort | None = None
        self._running = False

    def load(self, loader: Loader) -> None:
        description = "The port of the dashboard, API and MCP server; 0 is any free one, -1 none."
        loader.add_option("tersewire_control_port", int, DEFAULT_CONTROL_PORT, description)
        loader.add_option("tersewire_control_host", str, "127.0.0.1", "Its address. Beyond loopback it needs TLS.")

    def configure(self, updated: set[str]) -> None:
        if self._running and {"tersewire_control_port", "tersewire_control_host"} & set(updated):
            self.running()

    def running(self) -> None:
        self.done()
        self._running = True
        options = ctx.options
        if (number := options.tersewire_control_port) < 0:
            return
        reach = Reach(
            options.tersewire_control_host,
            options.tersewire_tls_cert,
            options.tersewire_tls_key,
            options.tersewire_behind_tls,
        )
        try:
            if not (is_loopback(reach.host) or reach.is_shared):
                raise OSError("beyond loopback it needs tersewire_tls_cert or tersewire_behind_tls")
            self.open = ControlPort(self.get_parts, number, reach)
        except (OSError, OverflowError) as error:
            detail = f"Port {number} can't be opened ({error}). Set tersewire_control_port to another."
            self.get_parts().store.faults.report("control_port_unavailable", detail)

    def done(self) -> None:
        self._running = False
        if self.open:
            self.open.close()
            self.open = None
