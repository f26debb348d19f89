"""A real PostgreSQL server of the tests' own. TERSEWIRE_TEST_POSTGRES names the folder that holds its programs."""

import itertools
import os
import select
import shutil
import socket
import subprocess
import tempfile
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

from support.proxy import eventually, free_port

PROGRAMS = os.environ.get("TERSEWIRE_TEST_POSTGRES", "")
PGBOUNCER = shutil.which("pgbouncer", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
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

    @contextmanager
    def using_tls(self, certificate_and_key):
        (file := self.folder / "tls.pem").write_bytes(certificate_and_key)
        file.chmod(0o600)
        if self._user:
            shutil.chown(file, self._user)
        plain, self._options = self._options, f"{self._options} -l -c ssl_cert_file={file} -c ssl_key_file={file}"
        try:
            self.restart()
            yield
        finally:
            self._options = plain
            self.restart()

    def restart(self):
        self.stop()
        self.start()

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


class Pooler:
    """PgBouncer in transaction mode, in front of each of a server's databases."""

    def __init__(self, server):
        self._server, self.port = server, free_port()
        (users := server.folder / "users").write_text(f'"tester" "{PASSWORD}"\n')
        (settings := server.folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={server.port}\n[pgbouncer]\n"
            f"listen_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\n"
            f"auth_type = scram-sha-256\nauth_file = {users}\npool_mode = transaction\n"
            # Each transaction meets another connection, on which no state is left.
            "server_round_robin = 1\nserver_reset_query_always = 1\n"
            "default_pool_size = 4\nserver_idle_timeout = 2\nserver_login_retry = 0.2\n"
        )
        self._process = subprocess.Popen([PGBOUNCER, "--quiet", settings], user=server._user, cwd=server.folder)
        eventually(self._listens)

    def url(self, direct):
        return direct.replace(f":{self._server.port}/", f":{self.port}/")

    def close(self):
        self._process.kill()
        self._process.wait()

    def _listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class Link:
    """A relay to the server, which counts round trips. It can go silent, go down, or lose an answer."""

    def __init__(self, server_port):
        self._listener, self.server_port = socket.create_server(("127.0.0.1", 0)), server_port
        self.port = self._listener.getsockname()[1]
        self.round_trips, self.is_up = 0, True
        self.loses_answer_to = lambda sent: False
        self.flowing = threading.Event()
        self.flowing.set()
        threading.Thread(target=self._accept, daemon=True).start()

    def url(self, direct):
        return direct.replace(f":{self.server_port}/", f":{self.port}/")

    def close(self):
        self.flowing.set()
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._relay, args=(self._listener.accept()[0],), daemon=True).start()

    def _relay(self, client):
        with suppress(OSError), client, socket.create_connection(("127.0.0.1", self.server_port)) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            answered, loses = True, False
            while True:
                for end in select.select([client, server], [], [])[0]:
                    if not (data := end.recv(2**20)) or not self.is_up or (loses and end is server):
                        return
                    loses = loses or (end is client and self.loses_answer_to(data))
                    self.flowing.wait()
                    self.round_trips += end is client and answered
                    answered = end is server
                    (client if answered else server).sendall(data)
