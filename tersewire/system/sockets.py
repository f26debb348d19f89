"""Who is at the other end of a connection: which machine, and on this one, which user."""

import asyncio
import ipaddress
import os
import socket
import struct
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from tersewire.system import this_user, user_of_process

type Address = tuple[str, int]
type Lookup = Callable[[Address, Address], str | None]

_NETLINK_SOCK_DIAG, _SOCK_DIAG_BY_FAMILY, _REQUEST = 4, 20, 1
_LISTENING = 10
_NO_COOKIE = b"\xff" * 8
_DIAG_REQUEST = struct.Struct("=IHHII BBBxI 4s16s16sI8s")  # nlmsghdr, inet_diag_req_v2, inet_diag_sockid
_DIAG_REPLY = struct.Struct("=4xH10x xB2x48x12xII")  # the message's type; the socket's state, uid and inode
_GLANCES, _GLANCE_SECONDS = 100, 0.02

_recent_clients: deque[int] = deque(maxlen=8)  # process ids


@lru_cache(1024)
def address_of(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
    address = ipaddress.ip_address(host.partition("%")[0])
    return getattr(address, "ipv4_mapped", None) or address


def is_this_machine(host: str) -> bool:
    address = address_of(host)
    if address.is_loopback:
        return True
    with suppress(OSError), socket.socket(_family(host), socket.SOCK_DGRAM) as probe:
        probe.connect((str(address), 9))  # sends nothing, but makes the kernel choose a source address
        return address_of(probe.getsockname()[0]) == address
    return False


@cache
def working_lookup() -> Lookup | None:
    """The fastest way that, on this system, names the user behind a connection of our own."""
    with suppress(OSError), socket.create_server(("127.0.0.1", 0)) as server:
        target = server.getsockname()
        with socket.create_connection(target) as client:
            client.send(b"?")
            for lookup in LOOKUPS:
                with suppress(OSError):
                    if lookup(client.getsockname(), target) == this_user():
                        return lookup
    return None


async def user_of(source: Address, target: Address) -> str | None:
    """The user that holds this machine's TCP connection from `source` to `target`, if one can be found."""
    lookup = working_lookup()
    with suppress(OSError):
        if lookup is by_netlink:
            return lookup(source, target)
        if lookup:
            return await asyncio.to_thread(lookup, source, target)
    return None


def by_netlink(source: Address, target: Address) -> str | None:
    """Takes microseconds, however many sockets are open."""
    ports = struct.pack("!HH", source[1], target[1])
    hosts = address_of(source[0]).packed, address_of(target[0]).packed
    header = _DIAG_REQUEST.size, _SOCK_DIAG_BY_FAMILY, _REQUEST, 0, 0
    wanted = _family(source[0]), socket.IPPROTO_TCP, 0, 0xFFFFFFFF
    with socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, _NETLINK_SOCK_DIAG) as kernel:
        kernel.send(_DIAG_REQUEST.pack(*header, *wanted, ports, *hosts, 0, _NO_COOKIE))
        reply = kernel.recv(1024, socket.MSG_DONTWAIT)
    kind, state, uid, inode = _DIAG_REPLY.unpack_from(reply.ljust(_DIAG_REPLY.size, b"\0"))
    # A socket that its program has closed has no inode, and reads as root's.
    return str(uid) if kind == _SOCK_DIAG_BY_FAMILY and state != _LISTENING and inode else None


def by_proc(source: Address, target: Address) -> str | None:
    for table in Path("/proc/net").glob("tcp*"):
        for fields in map(str.split, table.read_text().splitlines()[1:]):
            if _is_at(fields[1], source) and _is_at(fields[2], target) and fields[9] != "0":
                return fields[7]
    return None


def by_process(source: Address, target: Address) -> str | None:
    """Finds only our own user's processes for sure: the system need not show us the others."""
    import psutil

    # macOS lists all connections for root alone. So each process is asked: recent clients, then those younger than us.
    pids = sorted(psutil.pids(), key=lambda pid: (pid < os.getpid(), pid))
    for pid in dict.fromkeys((*tuple(_recent_clients), *pids)):
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            if any(_from(process.net_connections("tcp"), source, target)):
                if pid not in tuple(_recent_clients):
                    _recent_clients.appendleft(pid)
                return user_of_process(process)
    return None


def by_table(source: Address, target: Address) -> str | None:
    """Windows names each connection's process. Wine does so only once that has sent something."""
    import psutil

    with suppress(psutil.Error):
        for _ in range(_GLANCES):
            row = next(_from(psutil.net_connections("tcp"), source, target), None)
            if not row or row.status != psutil.CONN_ESTABLISHED:
                break
            if row.pid:
                return user_of_process(psutil.Process(row.pid))
            time.sleep(_GLANCE_SECONDS)
    return None


_BY_SYSTEM: dict[str, list[Lookup]] = {"linux": [by_netlink, by_proc, by_process], "win32": [by_table]}
LOOKUPS = _BY_SYSTEM.get(sys.platform, [by_process])


def _from(rows: Iterable[Any], source: Address, target: Address) -> Iterator[Any]:
    def is_at(end: Address, address: Address) -> bool:
        return bool(end) and end[1] == address[1] and address_of(end[0]) == address_of(address[0])

    return (row for row in rows if is_at(row.laddr, source) and is_at(row.raddr, target))


def _family(host: str) -> socket.AddressFamily:
    return socket.AF_INET if address_of(host).version == 4 else socket.AF_INET6


def _is_at(field: str, address: Address) -> bool:
    """/proc spells an address in hex, as words in the machine's byte order."""
    host, _, port = field.partition(":")
    if int(port, 16) != address[1]:
        return False
    packed = b"".join(int(host[at : at + 8], 16).to_bytes(4, sys.byteorder) for at in range(0, len(host), 8))
    return address_of(str(ipaddress.ip_address(packed))) == address_of(address[0])
