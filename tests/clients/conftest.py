import os
import socket
import subprocess
from pathlib import Path

import pytest

from support.proxy import TERSEWIRE, tersewire
from support.talk import source_file

FOLDER = Path(os.environ.get("CLIENTS_DIR", ""))
PATH = f"{FOLDER}/node_modules/.bin:{FOLDER}/bin:/usr/bin:/bin"
APP = source_file() + "def total(price, discount):\n    return price + discount\n"
TESTS = """import unittest, app
class Total(unittest.TestCase):
    def test_discount(self):
        for n in range(150):
            print(f"INFO priced basket {n * 37} for till {n % 7}")
        self.assertEqual(app.total(10, 3), 7)
for n in range(50):
    setattr(Total, f"test_plain_{n}", lambda self, n=n: self.assertEqual(app.total(n, 0), n))
"""


@pytest.fixture(autouse=True, scope="session")
def _only_loopback():
    if [name for _, name in socket.if_nameindex() if name.startswith(("e", "w", "v"))]:
        pytest.exit("These run only in a network namespace of their own: use tests/clients/run.")


@pytest.fixture
def project(tmp_path):
    subprocess.run(["git", "init", "-q", project := tmp_path / "shop"], check=True)
    (project / "app.py").write_text(APP)
    (project / "test_app.py").write_text(TESTS)
    return project


@pytest.fixture
def run(tmp_path, project, provider):
    """Gives our line at the exit."""
    (home := tmp_path / "home").mkdir()

    def run(mode, command, variables, options=None, launcher=(TERSEWIRE,), typed=""):
        done = tersewire(
            *("run", "--data-dir", tmp_path / "data", *(options or ("--mode", mode)), "--", *command),
            env={"HOME": home, "PATH": PATH, **provider.as_outer_proxy(), **variables},
            cwd=project,
            input=typed,
            timeout=400,
            launcher=launcher,
        )
        assert (provider.violations, done.returncode) == ([], 0), done.stderr
        assert "Faults" not in done.stderr
        return done.stderr.splitlines()[-1]

    return run
