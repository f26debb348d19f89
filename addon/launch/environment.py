"""The variables that send a program through the proxy."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from urllib.parse import urlsplit

from tersewire.addon.launch import CONTROL_URL_VARIABLES
from tersewire.addon.launch.outer_proxy import (
    OUR_PROXY,
    SAVED_NO_PROXY,
    SAVED_PROXY,
    exempts,
    no_proxy_entries,
    outer_settings,
)
from tersewire.addon.proxy.hosts import PROVIDER_HOSTS
from tersewire.certs.bundles import trust_variables
from tersewire.certs.keyring import Keyring

# Each with the path that its clients expect it to hold.
BASE_URL_VARIABLES = {
    "ANTHROPIC_BASE_URL": "",
    "OPENAI_BASE_URL": "/v1",
    "OPENAI_API_BASE": "/v1",
    "GOOGLE_GEMINI_BASE_URL": "",
}
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


def proxy_variables(
    environ: Mapping[str, str], port: int, data_dir: Path, added_hosts: Sequence[str] = ()
) -> dict[str, str]:
    url = f"http://127.0.0.1:{port}"
    outer_url, outer_exempt = outer_settings(environ)
    # A provider that the user exempted from their own proxy still comes to ours, which then connects directly.
    ours = (*PROVIDER_HOSTS, *added_hosts)
    exempt = [entry for entry in (*outer_exempt, *_LOOPBACK) if not any(_overlaps(entry, host) for host in ours)]
    variables = {
        **_in_both_cases("HTTPS_PROXY", url),
        **_in_both_cases("NO_PROXY", ",".join(dict.fromkeys(exempt))),
        "NODE_USE_ENV_PROXY": "1",
        OUR_PROXY: url,
        SAVED_PROXY: outer_url,
        SAVED_NO_PROXY: ",".join(outer_exempt),
        **trust_variables(Keyring(data_dir, PROVIDER_HOSTS, added_hosts), environ),
    }
    # Only an added host can be plain HTTP. We don't chain that, so a proxy that the user has for it stays theirs.
    plain_proxy = environ.get("http_proxy") or environ.get("HTTP_PROXY")
    if set(added_hosts) - set(PROVIDER_HOSTS) and plain_proxy in (None, "", environ.get(OUR_PROXY)):
        variables |= _in_both_cases("HTTP_PROXY", url)
    return variables


def reverse_variables(environ: Mapping[str, str], port: int) -> dict[str, str]:
    """In reverse mode a client takes the proxy for its provider. A path that the user gave it stays."""
    variables = {
        name: f"http://127.0.0.1:{port}{_path_of(environ[name]) if environ.get(name) else usual_path}"
        for name, usual_path in BASE_URL_VARIABLES.items()
    }
    exempt = no_proxy_entries(environ.get("no_proxy", ""), environ.get("NO_PROXY", ""))
    if "*" not in exempt:
        variables |= _in_both_cases("NO_PROXY", ",".join(dict.fromkeys((*exempt, *_LOOPBACK))))
    return variables


def control_variables(data_dir: Path, control_port: int | None) -> dict[str, str]:
    """Lets a `tersewire mcp`, or an MCP client, that the agent starts find this proxy's data and control port."""
    variables = {"TERSEWIRE_DATA_DIR": str(data_dir)}
    if control_port:
        variables |= dict.fromkeys(CONTROL_URL_VARIABLES, f"http://127.0.0.1:{control_port}")
    return variables


def _overlaps(entry: str, host: str) -> bool:
    is_below_wildcard = host.startswith("*") and entry.lower().partition(":")[0].endswith(host[1:])
    return is_below_wildcard or exempts(entry, host)


def _in_both_cases(name: str, value: str) -> dict[str, str]:
    return {name: value, name.lower(): value}


def _path_of(url: str) -> str:
    try:
        return urlsplit(url.strip()).path
    except ValueError:
        return ""
