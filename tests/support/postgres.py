"""A real PostgreSQL server of the tests' own. TERSEWIRE_TEST_POSTGRES names the folder that holds its programs."""

import itertools
import os
import select
import shutil
import socket
import subprocess
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

from support.proxy import free_port

PROGRAMS = os.environ.get("TERSEWIRE_TEST_POSTGRES", "")
PASSWORD = "open-sesame-4711"


class Server:
    def __init__(self, durable=False):
        self.folder, self.port, self._names = Path(tempfile.mkdtemp(prefix="postgres-")), free_port(), itertools.count()
        self._user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        if self._user:
            shutil.chown(self.folder, self._user)
        self._options = f"-p {self.port} -h 127.0.0.1 -k '' -c fsync={'on' if durable else 'off'}"
        (password := self.folder / "password").write_text(PASSWORD)
        password.chmod(0o644)
        self._run("initdb", "-U", "tester", "-A", "scram-sha-256", "--pwfile", password, "-E", "UTF8", "--no-sync")
        self.start()

    def url(self, name="postgres", port=None):
        return f"postgresql://tester:{PASSWORD}@127.0.0.1:{port or self.port}/{name}"

    def connect(self, url=None):
        import psycopg

        return psycopg.connect(url or self.url(), autocommit=True)

    def new_database(self):
        """The URL of an empty one."""
        name = f"test{next(self._names)}"
        with self.connect() as db:
            db.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def start(self):
        self._run("pg_ctl", "start", "-o", self._options, "-l", self.folder / "log")

    def stop(self, how="fast"):
        self._run("pg_ctl", "stop", "-m", how)

    def close(self):
        if (self.folder / "data" / "postmaster.pid").exists():
            self.stop("immediate")
        shutil.rmtree(self.folder)

    def _run(self, program, *arguments):
        command = [Path(PROGRAMS, program), "-D", self.folder / "data", *arguments]
        done = subprocess.run(command, user=self._user, cwd=self.folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr


class Link:
    """A relay to the server, which counts round trips and can go silent."""

    def __init__(self, server_port):
        self._listener, self._server_port = socket.create_server(("127.0.0.1", 0)), server_port
        self.port = self._listener.getsockname()[1]
        self.round_trips = 0
        self.flowing = threading.Event()
        self.flowing.set()
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        self.flowing.set()
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._relay, args=(self._listener.accept()[0],), daemon=True).start()

    def _relay(self, client):
        with suppress(OSError), client, socket.create_connection(("127.0.0.1", self._server_port)) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            answered = True
            while True:
                for end in select.select([client, server], [], [])[0]:
                    if not (data := end.recv(2**20)):
                        return
                    self.flowing.wait()
                    self.round_trips += end is client and answered
                    answered = end is server
                    (client if answered else server).sendall(data)
