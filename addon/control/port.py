"""The control port's socket and thread.

It listens from the start, but the web server is imported only when someone connects: most runs never need it. It has
a thread and an event loop of its own, so that neither that import nor a slow route holds up the proxy.
"""

import logging
import selectors
import socket
import threading
from collections.abc import Callable

from tersewire.addon.control.discovery import Listing
from tersewire.addon.control.parts import Parts
from tersewire.addon.control.sign_in import sign_in_url
from tersewire.addon.store.keys import make_owner_key

_CLOSE_WAIT_SECONDS = 3

logger = logging.getLogger(__name__)


class ControlPort:
    def __init__(self, get_parts: Callable[[], Parts], number: int) -> None:
        """0 is any free port. Raises OSError."""
        self._get_parts = get_parts
        self._listener = socket.create_server(("127.0.0.1", number))
        # Connections inherit this. Without it, each reply's body waits 40 ms for its headers to be acknowledged.
        self._listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.number: int = self._listener.getsockname()[1]
        self._closing, self._closer = socket.socketpair()  # the first turns readable when the second is closed
        data_dir = get_parts().store.data_dir
        make_owner_key(data_dir)
        self._listing = Listing(data_dir, self.number)
        self._thread = threading.Thread(target=self._serve, name="tersewire-control", daemon=True)
        self._thread.start()

    def sign_in_url(self) -> str:
        return sign_in_url(self._get_parts().store.data_dir, self.number)

    def close(self) -> None:
        self._listing.remove()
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
                from tersewire.addon.control.server import serve

                serve(self._get_parts, self._listener, self._closing, self._listing.instance)
            except Exception as error:
                logger.debug("The control port failed", exc_info=True)
                self._get_parts().store.faults.report("control_port_failed", repr(error))
