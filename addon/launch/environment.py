"""The variables that send a program through the proxy."""

import json
import re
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
from tersewire.addon.proxy.hosts import PROVIDER_HOSTS, host_pattern, is_loopback, parse_host
from tersewire.certs.bundles import EXTENDING_VARIABLES, REPLACING_VARIABLES

# Each with the path that its clients expect it to hold.
BASE_URL_VARIABLES = {
    "ANTHROPIC_BASE_URL": "",
    "OPENAI_BASE_URL": "/v1",
    "OPENAI_API_BASE": "/v1",
    "GOOGLE_GEMINI_BASE_URL": "",
    "COPILOT_PROVIDER_BASE_URL": "/v1",
}
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_REPLACED = "TERSEWIRE_REPLACED"
_OURS = (
    *("HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "NO_PROXY", "no_proxy", "NODE_USE_ENV_PROXY"),
    *(OUR_PROXY, SAVED_PROXY, SAVED_NO_PROXY, "TERSEWIRE_DATA_DIR", *CONTROL_URL_VARIABLES),
    *(*REPLACING_VARIABLES, *EXTENDING_VARIABLES, *BASE_URL_VARIABLES),
)


def proxy_variables(
    environ: Mapping[str, str], url: str, trust: Mapping[str, str], added_hosts: Sequence[str] = ()
) -> dict[str, str]:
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
        **trust,
    }
    # Only an added host can be plain HTTP. We don't chain that, so a proxy that the user has for it stays theirs.
    plain_proxy = environ.get("http_proxy") or environ.get("HTTP_PROXY")
    if set(added_hosts) - set(PROVIDER_HOSTS) and plain_proxy in (None, "", environ.get(OUR_PROXY)):
        variables |= _in_both_cases("HTTP_PROXY", url)
    return variables


def reverse_variables(environ: Mapping[str, str], url: str, endings: Mapping[str, str] | None = None) -> dict[str, str]:
    """In reverse mode a client takes the proxy for its provider. A path that the user gave it stays."""
    variables = {
        name: url + (_path_of(environ[name]) if environ.get(name) else usual_path)
        for name, usual_path in BASE_URL_VARIABLES.items()
    }
    for name, ending in (endings or {}).items():  # this client adds less of the path than the others do
        variables[name] = variables[name].removesuffix(ending) + ending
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


def remembering(environ: Mapping[str, str], variables: Mapping[str, str]) -> dict[str, str]:
    """The variables, and one more that holds what they replace. What an earlier `env` replaced stays in it."""
    replaced = {name: environ.get(name) for name in variables} | _replaced(environ)
    return {**variables, _REPLACED: json.dumps(replaced, separators=(",", ":"))}


def restored(environ: Mapping[str, str]) -> dict[str, str | None]:
    """Each variable as it was before `env`, with None for unset. One that `env` did not set is left as it is."""
    absent = dict.fromkeys(name for name in _OURS if name not in environ)
    return {**absent, **_replaced(environ), _REPLACED: None}


def _replaced(environ: Mapping[str, str]) -> dict[str, str | None]:
    try:
        saved = json.loads(environ.get(_REPLACED, "{}")).items()
    except (ValueError, AttributeError):
        return {}
    return {name: value for name, value in saved if name in _OURS and isinstance(value, str | None)}


def _overlaps(entry: str, host: str) -> bool:
    is_below_wildcard = host.startswith("*") and entry.lower().partition(":")[0].endswith(host[1:])
    return is_below_wildcard or exempts(entry, host)


def _in_both_cases(name: str, value: str) -> dict[str, str]:
    return {name: value, name.lower(): value}


def _path_of(url: str) -> str:
    try:
        return re.sub(r"^/tw_[\w-]{43}", "", urlsplit(url.strip()).path).rstrip("/")  # without a key of ours
    except ValueError:
        return ""
