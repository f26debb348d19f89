"""The mock provider's one port. It speaks plain HTTP, TLS and WebSocket, and is its own CONNECT proxy.

Under HTTPS_PROXY it thus plays every host, with no DNS.
"""

import gzip
import json
import socket
import ssl
import struct
import threading
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import wsproto
from cryptography.hazmat.primitives import serialization
from mitmproxy import certs
from mitmproxy.net.encoding import decode_zstd

from support.dialects import Responses, Turn, dialect_for
from support.model import Model, Refuse, Seen

_DECODERS = {"gzip": gzip.decompress, "zstd": decode_zstd}


@dataclass
class Raw:
    """A step of a script that writes its own reply."""

    write: object  # called with the Handler


class Provider(Model):
    def __init__(self, folder, address=("127.0.0.1", 0)):
        super().__init__()
        self.folder = folder
        self._contexts = {}
        self._server = _Server(address, Handler)
        self._server.provider = self
        self.port = self._server.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def forget(self):
        super().forget()
        self.tunnels = []  # the targets of CONNECT requests
        self.takes_websockets = True
        self.between_events = lambda event: None  # called after each streamed event
        self.more_headers = dict  # for each reply, once its request is seen
        self.first_events = list  # the same on a WebSocket

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    @property
    def ca_file(self):
        self._store()
        return self.folder / "mock-ca-cert.pem"

    def as_outer_proxy(self):
        """The variables under which all HTTPS traffic ends here."""
        return {"HTTPS_PROXY": self.url, "SSL_CERT_FILE": str(self.ca_file)}

    def _store(self):
        return certs.CertStore.from_store(self.folder, "mock", 2048)

    def tls_context(self, host):
        with self._lock:
            if host not in self._contexts:
                store = self._store()
                entry = store.get_cert(host, [certs.x509.DNSName(host)])
                key = entry.privatekey.private_bytes(
                    serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
                )
                (pem := self.folder / f"{host}-{self.port}.pem").write_bytes(key + entry.cert.to_pem())
                self._contexts[host] = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
                self._contexts[host].load_cert_chain(pem)
            return self._contexts[host]


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, client_address):
        with suppress(OSError):  # many tests hang up on purpose
            raise


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        self.provider = self.server.provider
        if self.connection.recv(1, socket.MSG_PEEK) == b"\x16":
            self._start_tls()
        try:
            super().handle()
        finally:
            self.request.close()  # the server knows only the socket as it was before TLS

    def _start_tls(self):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.sni_callback = lambda tls, host, _: setattr(tls, "context", self.provider.tls_context(host))
        self.request = context.wrap_socket(self.connection, server_side=True)
        self.setup()

    def do_CONNECT(self):
        self.provider.tunnels.append(self.path)
        self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        self._start_tls()
        self.close_connection = False

    def do_GET(self):
        if self.headers.get("upgrade", "").lower() != "websocket":
            self.send_json(200 if self.path == "/hello" else 404, {"host": self.headers["host"]})
        elif self.provider.takes_websockets:
            self._serve_websocket()
        else:
            self.send_json(426, {})

    def do_POST(self):
        seen, dialect = self._seen(self._body()), dialect_for(self.path)
        if dialect is None or not isinstance(seen.body, dict):
            self.provider.seen.append(seen)
            return self.send_json(
                200 if "count" in self.path or "embeddings" in self.path else 404, {"input_tokens": 1}
            )
        answer = self.provider.answer(seen)
        wrap = (lambda body: {"response": body}) if "v1internal" in self.path else (lambda body: body)
        if isinstance(answer, Raw):
            return answer.write(self)
        if isinstance(answer, Refuse):
            return self.send_json(answer.status, dialect.error(answer.status, answer.message))
        if not (seen.body.get("stream") or "alt=sse" in self.path):
            return self.send_json(200, wrap(dialect.whole(answer)))
        self.start_stream()
        for event in dialect.events(answer):
            self.send_event(wrap(event))
            self.provider.between_events(event)
        return self.send_chunk(b"")

    def _body(self):
        if "content-length" in self.headers:
            return self.rfile.read(int(self.headers["content-length"]))
        chunks = []
        while "transfer-encoding" in self.headers and (not chunks or chunks[-1]):
            chunks.append(self.rfile.read(int(self.rfile.readline(), 16) + 2)[:-2])
        return b"".join(chunks)

    def _seen(self, raw):
        seen = Seen(self.path, {name.lower(): value for name, value in self.headers.items()}, raw)
        with suppress(ValueError, OSError, RecursionError):
            seen.body = json.loads(_DECODERS.get(self.headers.get("content-encoding"), bytes)(raw))
        return seen

    def _start(self, status, headers):
        self.send_response(status)
        for name, value in {"request-id": "req_mock", **self.provider.more_headers(), **headers}.items():
            self.send_header(name, value)
        self.end_headers()

    def send_json(self, status, body):
        content = json.dumps(body).encode()
        self._start(status, {"content-type": "application/json", "content-length": len(content)})
        self.wfile.write(content)

    def start_stream(self, content_type="text/event-stream"):
        self._start(200, {"content-type": content_type, "transfer-encoding": "chunked"})

    def send_event(self, event):
        name = f"event: {event['type']}\n" if isinstance(event, dict) and "type" in event else ""
        self.send_chunk(f"{name}data: {event if isinstance(event, str) else json.dumps(event)}\n\n".encode())

    def send_chunk(self, data):
        self.wfile.write(b"%x\r\n%b\r\n" % (len(data), data))

    def reset(self):
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.close_connection = True
        self.rfile.close()
        self.connection.close()

    def _serve_websocket(self):
        link = wsproto.WSConnection(wsproto.ConnectionType.SERVER)
        link.initiate_upgrade_connection([(k.encode(), v.encode()) for k, v in self.headers.items()], self.path)
        self.wfile.write(link.send(wsproto.events.AcceptConnection()))
        self.close_connection, pieces = True, []
        while data := self.rfile.read1():
            link.receive_data(data)
            for event in link.events():
                if isinstance(event, wsproto.events.Ping | wsproto.events.CloseConnection):
                    self.wfile.write(link.send(event.response()))
                elif isinstance(event, wsproto.events.TextMessage):
                    pieces.append(event.data)
                    if event.message_finished:
                        for reply in self._answer_frame("".join(pieces).encode()):
                            self.wfile.write(link.send(wsproto.events.TextMessage(json.dumps(reply))))
                        pieces = []

    def _answer_frame(self, frame):
        answer = self.provider.answer(self._seen(frame))
        if isinstance(answer, Turn):
            return [*self.provider.first_events(), *Responses().events(answer)]
        return [{"type": "error", "status": answer.status, **Responses().error(answer.status, answer.message)}]
