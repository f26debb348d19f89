"""Real `tersewire` processes."""

import json
import os
import re
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx2
import yaml

TERSEWIRE = str(Path(sys.executable).with_name("tersewire"))
MITMDUMP = Path(sys.executable).with_name("mitmdump")
KEY = "tw-test-key-0123456789abcdef"
MAY_FILL_UP = {"PYTHONDONTWRITEBYTECODE": "1"}  # a limit on file sizes would leave half a .pyc for every later process
_PATIENCE_SECONDS = 90
_KEPT = "PATH HOME TMPDIR LANG HF_HUB_OFFLINE PATHEXT SYSTEMROOT TEMP USERPROFILE"


def environment(**more):
    """Without this machine's proxy, trust and provider variables."""
    kept = {name: os.environ[name] for name in _KEPT.split() if name in os.environ}
    return {**kept, "TERSEWIRE_API_KEY": KEY, **{name: str(value) for name, value in more.items()}}


def tersewire(*arguments, env=None, launcher=(TERSEWIRE,), **options):
    """Runs one command to its end."""
    command = [*launcher, *map(str, arguments)]
    options = {"capture_output": True, "text": True, "timeout": _PATIENCE_SECONDS, **options}
    return subprocess.run(command, env=environment(**env or {}), **options)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def eventually(condition):
    """Waits for it to give something true, and gives that."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


class Proxy:
    """`tersewire serve`. `settings` become its config file. With `upstream` it is in reverse mode."""

    def __init__(self, data_dir, *arguments, upstream=None, settings=None, env=None, launcher=(TERSEWIRE,)):
        self.data_dir, self._upstream, self._env, self._launcher = Path(data_dir), upstream, env or {}, launcher
        self.log_file = self.data_dir.with_name(f"{self.data_dir.name}-{id(self)}.log")
        self.port = 0
        # A launcher may make the proxy's clock jump, which ends its idle connections at any moment.
        limits = httpx2.Limits(max_keepalive_connections=None if launcher == (TERSEWIRE,) else 0)
        self.http = httpx2.Client(trust_env=False, timeout=_PATIENCE_SECONDS, verify=False, limits=limits)
        self.start(*arguments, settings=settings)

    def start(self, *arguments, settings=None):
        command = [*self._launcher, "serve", "--port", self.port, "--control-port", 0, "--data-dir", self.data_dir]
        if self._upstream:
            command += ["--upstream", self._upstream]
        if settings is not None:
            self.config_file = self.log_file.with_suffix(".yaml")
            self.config_file.write_text(yaml.safe_dump(settings))
            command += ["--config", self.config_file]
        with self.log_file.open("w") as log:
            self.process = subprocess.Popen(
                [*map(str, command), *map(str, arguments)],
                stderr=log,
                env=environment(**self._env),
                cwd=self.data_dir.parent,
            )
        eventually(lambda: "Dashboard:" in self.log or self.process.poll() is not None)
        assert self.process.poll() is None, self.log
        self.port = int(re.search(r"listening on \S+:(\d+)", self.log)[1])
        self.url = f"http://127.0.0.1:{self.port}"
        self.control_url = re.search(r"Dashboard: (https?://[^/]+)", self.log)[1]

    @property
    def log(self):
        return self.log_file.read_text()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        if self.process.poll() is None:
            self.process.terminate()
            self.process.wait(_PATIENCE_SECONDS)

    def restart(self, *arguments, settings=None):
        """`kill -9`, then a new process on the same port and data."""
        self.kill()
        self.start(*arguments, settings=settings)

    def post(self, path, body, **headers):
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        return self.http.post(self.url + path, content=content, headers={"content-type": "application/json", **named})

    def api(self, method, path, key=KEY, **options):
        """A request to the control port."""
        headers = {"authorization": f"Bearer {key}"} if key else {}
        return self.http.request(
            method, self.control_url + path, headers=headers | options.pop("headers", {}), **options
        )

    def stats(self):
        """`tersewire stats --json`, once the proxy has stopped and so written everything."""
        self.stop()
        return json.loads(tersewire("stats", "--json", "--data-dir", self.data_dir, check=True).stdout)
