"""A real PostgreSQL server of the tests' own. TERSEWIRE_TEST_POSTGRES names the folder that holds its programs."""

import itertools
import os
import shutil
import subprocess
import tempfile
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
