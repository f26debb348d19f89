"""Units that keep `serve` running for one user."""

import plistlib
from collections.abc import Sequence
from pathlib import Path


def systemd_unit(command: Sequence[str]) -> str:
    return f"""\
[Unit]
Description=Tersewire

[Service]
ExecStart={" ".join(map(_systemd_word, command))}
Restart=on-failure
RestartSec=2

[Install]
WantedBy=default.target
"""


def launchd_unit(command: Sequence[str], data_dir: Path) -> str:
    job = {
        "Label": "tersewire",
        "ProgramArguments": list(command),
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
        "StandardErrorPath": str(data_dir / "serve.log"),
    }
    return plistlib.dumps(job).decode()


def _systemd_word(word: str) -> str:
    escapes = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "%": "%%", "$": "$$"}
    return f'"{word.translate(str.maketrans(escapes))}"'
