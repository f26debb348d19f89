"""What the gate adds to a connection and to a request: python tests/bench/gate.py"""

import asyncio
import socket
import statistics
import time

from mitmproxy.addons.proxyauth import ProxyAuth
from mitmproxy.proxy.mode_specs import ProxyMode
from mitmproxy.test import taddons, tflow

from tersewire.addon.proxy.gate import PRINCIPAL, Gate
from tersewire.addon.store.keys import MEMBER_SCOPES, Key, hash_of

SECRET = "tw_" + "a" * 43
ROUNDS = 2000


async def median_microseconds(step, make):
    times = []
    for subject in [make() for _ in range(ROUNDS)]:
        began = time.perf_counter()
        await step(subject)
        times.append(time.perf_counter() - began)
    return 1e6 * statistics.median(times), subject


async def main():
    gate = Gate(lambda: {hash_of(SECRET): Key("1", "ada", "ada", MEMBER_SCOPES)})
    server = socket.create_server(("127.0.0.1", 0))
    with taddons.context(ProxyAuth(), gate), server, socket.create_connection(server.getsockname()) as link:
        client = tflow.tclient_conn()
        client.peername, client.sockname = link.getsockname(), server.getsockname()
        client.proxy_mode = ProxyMode.parse("reverse:http://localhost:1")
        print(f"a connection: {(await median_microseconds(gate.client_connected, lambda: client))[0]:.0f} µs")
        for headers in ({}, {"x-tersewire-key": SECRET}):

            def flow(headers=headers):
                made = tflow.tflow(client_conn=client)
                made.request.headers.update({"x-api-key": "sk", **{f"x-{n}": "1" for n in range(15)}, **headers})
                return made

            spent, last = await median_microseconds(gate.requestheaders, flow)
            print(f"a request of {last.metadata[PRINCIPAL]}: {spent:.0f} µs")


asyncio.run(main())
