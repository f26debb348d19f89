import socket

import pytest


@pytest.fixture(autouse=True)
def _only_loopback():
    if [name for _, name in socket.if_nameindex() if name.startswith(("e", "w", "v"))]:
        pytest.exit("These run only in a network namespace of their own: use tests/clients/run.")
