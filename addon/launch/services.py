"""Units that keep `serve` running for one user."""

import plistlib
from collections.abc import Mapping, Sequence
from pathlib import Path

from tersewire.addon.launch import DRAIN_SECONDS


def systemd_unit(command: Sequence[str], variables: Mapping[str, str]) -> str:
    environment = "".join(f"Environment={_systemd_word(f'{name}={value}')}\n" for name, value in variables.items())
    return f"""\
[Unit]
Description=Tersewire

[Service]
{environment}ExecStart={" ".join(_systemd_word(word).replace("$", "$$") for word in command)}
KillMode=mixed
TimeoutStopSec={DRAIN_SECONDS + 10}
Restart=on-failure
RestartSec=2

[Install]
WantedBy=default.target
"""


def launchd_unit(command: Sequence[str], variables: Mapping[str, str], data_dir: Path) -> str:
    job = {
        "Label": "tersewire",
        "ProgramArguments": list(command),
        "EnvironmentVariables": dict(variables),
        "ExitTimeOut": DRAIN_SECONDS + 10,
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
        "StandardErrorPath": str(data_dir / "serve.log"),
    }
    return plistlib.dumps(job).decode()


def _systemd_word(word: str) -> str:
    escapes = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "%": "%%"}
    return f'"{word.translate(str.maketrans(escapes))}"'
