"""Fails unless each platform can install the project from wheels alone, as a machine without a compiler must."""

import os
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
# uv's name, the version of macOS, and what markers see: sys_platform, platform_machine, platform_release.
PLATFORMS = [
    ("aarch64-apple-darwin", "14.0", "darwin", "arm64", "23.6.0"),
    ("aarch64-apple-darwin", "13.0", "darwin", "arm64", "22.6.0"),
    ("x86_64-apple-darwin", "15.0", "darwin", "x86_64", "24.6.0"),
    ("x86_64-apple-darwin", "13.0", "darwin", "x86_64", "22.6.0"),
    ("x86_64-pc-windows-msvc", "", "win32", "AMD64", "11"),
    ("x86_64-manylinux_2_28", "", "linux", "x86_64", "6.8.0"),
    ("aarch64-manylinux_2_28", "", "linux", "aarch64", "6.8.0"),
]


def resolves(platform, python):
    name, macos, *seen = platform
    # uv can't play a release of another system, so our own markers are settled here.
    markers = dict(zip(("sys_platform", "platform_machine", "platform_release"), seen, strict=True))
    markers |= {"python_version": python, "python_full_version": f"{python}.0"}
    wanted = [
        line.partition(";")[0]
        for line in PROJECT["dependencies"]
        if not (marker := Requirement(line).marker) or marker.evaluate(markers)
    ]
    command = [ROOT / "uvw", "pip", "compile", "-q", "-", "--only-binary=:all:"]
    done = subprocess.run(
        [*command, f"--python-platform={name}", f"--python-version={python}"],
        input="\n".join(wanted),
        env=os.environ | ({"MACOSX_DEPLOYMENT_TARGET": macos} if macos else {}),
        capture_output=True,
        text=True,
    )
    print(f"{'FAILS' if done.returncode else 'ok':6}{name} {macos}, Python {python}\n{done.stderr}", end="", flush=True)
    return done.returncode == 0


if __name__ == "__main__":
    # A machine without Python is given the newest that the project allows.
    oldest, *_, newest = SpecifierSet(PROJECT["requires-python"]).filter(f"3.{minor}" for minor in range(99))
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda case: resolves(*case), product(PLATFORMS, (oldest, newest))))
    sys.exit(not all(results))
