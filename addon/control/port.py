"""The control port's socket and thread.

It listens from the start, but the web server is imported only when someone connects: most runs never need it. It has
a thread and an event loop of its own, so that neither that import nor a slow route holds up the proxy.
"""

import logging
import selectors
import socket
import threading
from collections.abc import Callable
from dataclasses import dataclass

from tersewire.addon.control.discovery import ListedProxy
from tersewire.addon.control.parts import Health, Parts
from tersewire.addon.control.sign_in import sign_in_url
from tersewire.addon.store.keys import make_owner_key

_CLOSE_WAIT_SECONDS = 3

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Reach:
    """From where the port can be reached, and what encrypts the way."""

    host: str = "127.0.0.1"
    tls_cert: str = ""
    tls_key: str = ""
    behind_tls: bool = False

    @property
    def is_shared(self) -> bool:
        return bool(self.tls_cert) or self.behind_tls


class ControlPort:
    def __init__(self, get_parts: Callable[[], Parts], number: int, reach: Reach | None = None) -> None:
        """0 is any free port. Raises OSError."""
        self.get_parts, self.reach = get_parts, reach or Reach()
        host = self.reach.host
        self._listener = socket.create_server((host, number), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        # Connections inherit this. Without it, each reply's body waits 40 ms for its headers to be acknowledged.
        self._listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.number: int = self._listener.getsockname()[1]
        self._closing, self._closer = socket.socketpair()  # the first turns readable when the second is closed
        data_dir = get_parts().store.data_dir
        make_owner_key(data_dir)
        self.listing = ListedProxy(data_dir, self.number)
        self.health = Health(self.listing.instance)
        self._thread = threading.Thread(target=self._serve, name="tersewire-control", daemon=True)
        self._thread.start()

    @property
    def url(self) -> str:
        host = f"[{self.reach.host}]" if ":" in self.reach.host else self.reach.host or "0.0.0.0"
        return f"{'https' if self.reach.tls_cert else 'http'}://{host}:{self.number}"

    def sign_in_url(self) -> str:
        """A shared server's link holds no token: what it prints goes to logs that others read."""
        if self.reach.is_shared:
            return f"{self.url}/dashboard"
        return sign_in_url(self.get_parts().store.data_dir, self.url)

    def close(self) -> None:
        self.listing.remove()
        self._closer.close()
        self._thread.join(_CLOSE_WAIT_SECONDS)

    def _serve(self) -> None:
        with self._listener, self._closing:
            with selectors.DefaultSelector() as selector:
                selector.register(self._listener, selectors.EVENT_READ)
                selector.register(self._closing, selectors.EVENT_READ)
                if any(key.fileobj is self._closing for key, _ in selector.select()):
                    return
            try:
                from tersewire.addon.control.app import make_app, serve

                app = make_app(self.get_parts, self.health, self.reach.is_shared)
                serve(app, self._listener, self._closing, self.reach.tls_cert, self.reach.tls_key)
            except Exception as error:
                logger.debug("The control port failed", exc_info=True)
                self.get_parts().store.faults.report("control_port_failed", repr(error))
