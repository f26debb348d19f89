"""Opens the control port while mitmproxy runs."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from tersewire.addon.control.parts import Parts
from tersewire.addon.control.port import ControlPort

if TYPE_CHECKING:
    from mitmproxy.addonmanager import Loader

DEFAULT_PORT = 20128


class Control:
    name = "control"

    def __init__(self, get_parts: Callable[[], Parts]) -> None:
        self._get_parts = get_parts
        self._open: ControlPort | None = None
        self._running = False

    @property
    def port(self) -> int | None:
        return self._open.number if self._open else None

    def sign_in_url(self) -> str:
        """A link to the dashboard that signs in, or "" while there is no control port."""
        return self._open.sign_in_url() if self._open else ""

    def load(self, loader: "Loader") -> None:
        loader.add_option(
            "tersewire_control_port",
            int,
            DEFAULT_PORT,
            "The port of the dashboard, API and MCP server; 0 is any free one, -1 none.",
        )

    def configure(self, updated: set[str]) -> None:
        if self._running and "tersewire_control_port" in updated:
            self.running()

    def running(self) -> None:
        from mitmproxy import ctx  # not at the top: `tersewire mcp` uses this package, and needs no proxy

        self.done()
        self._running = True
        number = ctx.options.tersewire_control_port
        if number < 0:
            return
        try:
            self._open = ControlPort(self._get_parts, number)
        except (OSError, OverflowError) as error:
            detail = f"Port {number} can't be opened ({error}). Set tersewire_control_port to another."
            self._get_parts().store.faults.report("control_port_unavailable", detail)

    def done(self) -> None:
        self._running = False
        if self._open:
            self._open.close()
            self._open = None
