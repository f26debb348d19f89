"""What in a user's set-up would keep their calls from the proxy. `doctor` shows these."""

import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tersewire.addon.launch import LaunchError
from tersewire.addon.launch.environment import BASE_URL_VARIABLES
from tersewire.addon.launch.outer_proxy import OuterProxy
from tersewire.addon.proxy.hosts import PROVIDER_HOSTS, host_pattern, is_loopback, parse_host
from tersewire.certs.keyring import Keyring
from tersewire.recipes import catalogue


class Finding(NamedTuple):
    ok: bool
    text: str


def findings(data_dir: Path, environ: Mapping[str, str]) -> list[Finding]:
    return [
        _authority(data_dir),
        *_outer_proxy(environ),
        *(Finding(False, advice) for advice in unlisted_base_urls(environ)),
        *_clients(environ),
    ]


def unlisted_base_urls(environ: Mapping[str, str], added_hosts: Sequence[str] = ()) -> list[str]:
    """Advice for each variable that sends a client to a host that isn't decrypted."""
    advice = []
    for variable in BASE_URL_VARIABLES:
        try:
            host = parse_host(environ.get(variable, ""))
        except ValueError:
            continue
        if not re.match(host_pattern([*PROVIDER_HOSTS, *added_hosts]), host):
            fix = "--upstream with its URL" if is_loopback(host) else f"--host {host}"
            advice.append(f"{variable} points at {host}, which is not a known provider; add {fix}.")
    return advice


def _authority(data_dir: Path) -> Finding:
    if not (data_dir / "ca").is_dir():
        return Finding(True, "The CA will be made on first use.")
    try:
        return Finding(True, f"The CA's certificate is {Keyring(data_dir, PROVIDER_HOSTS).certificate_file()}.")
    except OSError as error:
        return Finding(False, str(error))


def _outer_proxy(environ: Mapping[str, str]) -> Iterator[Finding]:
    try:
        if outer := OuterProxy.from_environment(environ):
            yield Finding(True, "Connections go on through your proxy at {}:{}.".format(*outer.address))
    except LaunchError as error:
        yield Finding(False, str(error))


def _clients(environ: Mapping[str, str]) -> Iterator[Finding]:
    for recipe in catalogue().values():
        installed = (command for command in recipe.commands if shutil.which(command, path=environ.get("PATH", "")))
        if recipe.agent_headers and (command := next(installed, None)):
            yield Finding(True, f"{recipe.title} is installed: tersewire run -- {command} (recipe {recipe.status}).")
