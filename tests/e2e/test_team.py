"""A server and a laptop, each in a network namespace of its own."""

import ipaddress
import json
import ssl
import subprocess
from pathlib import Path
from types import SimpleNamespace

import httpx2
import pytest
from click.testing import CliRunner
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from mitmproxy import certs

from support.network import SERVER, needs_namespaces, two_machines
from support.provider import Provider
from support.proxy import MITMDUMP, Proxy, environment, eventually, tersewire
from support.talk import CURL, URL
from tersewire.addon.cli.doctor import checks
from tersewire.addon.cli.main import main

pytestmark = needs_namespaces
SCRIPT = Path(__file__).parents[2] / "addon" / "script.py"
REGULAR, REVERSE = 8080, 8081


@pytest.fixture(scope="module")
def _office(tmp_path_factory):
    folder = tmp_path_factory.mktemp("team")
    with two_machines() as (server, laptop):
        with server.entered():
            provider = Provider(folder)
        yield SimpleNamespace(folder=folder, server=server, laptop=laptop, provider=provider)
        provider.close()


@pytest.fixture
def office(_office):
    _office.provider.forget()
    return _office


@pytest.fixture(scope="module")
def team(_office):
    """One server in regular and reverse mode, with a certificate from the company's CA, which is the mock's."""
    folder, provider = _office.folder, _office.provider
    entry = certs.CertStore.from_store(folder, "mock", 2048).get_cert(
        None, [x509.IPAddress(ipaddress.ip_address(SERVER))]
    )
    (folder / "tls.crt").write_bytes(entry.cert.to_pem())
    form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    (folder / "tls.key").write_bytes(entry.privatekey.private_bytes(*form))
    tersewire("cert", "create", folder / "team-ca.pem", check=True)
    options = ["--listen=0.0.0.0", "--tls-cert=tls.crt", "--tls-key=tls.key", "--ca=team-ca.pem"]
    options += [f"--set=mode=regular@{REGULAR}", f"--set=mode=reverse:{provider.url}@{REVERSE}"]
    with _office.server.entered():
        proxy = Proxy(folder / "data", *options, env=provider.as_outer_proxy())
    proxy.key = tersewire("keys", "create", "ada", "--data-dir", proxy.data_dir).stdout.strip()
    proxy.variables = {
        "TERSEWIRE_KEY": proxy.key,
        "SSL_CERT_FILE": provider.ca_file,
        "TERSEWIRE_DATA_DIR": folder / "ada",
    }
    yield proxy
    proxy.kill()


def curl(office, *arguments):
    """From the laptop. Gives the statuses of the request and of its CONNECT."""
    with office.laptop.entered():
        command = [*CURL, "-m", "20", "-w", "\n%{http_code} %{http_connect}", *map(str, arguments)]
        return subprocess.run(command, env=environment(), capture_output=True, text=True).stdout.splitlines()[-1]


def control(office, team, path):
    trust = ssl.create_default_context(cafile=office.provider.ca_file)
    url = team.control_url.replace("0.0.0.0", SERVER)
    with office.laptop.entered():
        headers = {"authorization": f"Bearer {team.key}", "origin": url}
        return (
            httpx2.get(url + path, headers=headers, verify=trust, trust_env=False, timeout=60).raise_for_status().json()
        )


@pytest.mark.parametrize("port", [REGULAR, REVERSE])
def test_run_uses_the_teams_server_and_the_agent_never_sees_the_key(office, team, tmp_path, port):
    subprocess.run(["git", "init", "-q", tmp_path / f"shop-{port}"], check=True)
    script = 'env; "$@" "${ANTHROPIC_BASE_URL:-https://api.anthropic.com}/v1/messages"'
    with office.laptop.entered():
        command = "run", "--server", f"{SERVER}:{port}", "--", "sh", "-c", script, "sh", *CURL
        done = tersewire(*command, env=team.variables, cwd=tmp_path / f"shop-{port}")
    assert "Done." in done.stdout and team.key not in done.stdout, done.stderr
    assert done.stderr == f"Tersewire: 1 call went to https://{SERVER}:{port} as ada, for the project shop-{port}.\n"
    assert "[30 rows]" in office.provider.last.results[0]
    assert "tersewire" not in json.dumps(office.provider.last.headers)
    figures = control(office, team, "/api/context/analytics")
    assert list(figures["byPerson"]) == ["ada"] and f"shop-{port}" in figures["byProject"]


@pytest.mark.parametrize("port", [REGULAR, REVERSE])
def test_env_names_the_teams_server(office, team, port):
    with office.laptop.entered():
        exports = tersewire("env", "--server", f"https://{SERVER}:{port}", env=team.variables, check=True).stdout
        call = '"$@" --proxy-cacert "$SSL_CERT_FILE" "${ANTHROPIC_BASE_URL:-https://api.anthropic.com}/v1/messages"'
        subprocess.run(["sh", "-ec", exports + call, "sh", *CURL], env=environment(**team.variables), check=True)
    assert "[30 rows]" in office.provider.last.results[0]
    assert office.provider.last.path == "/v1/messages"


def test_other_hosts_go_unread_through_the_servers_own_proxy(office, team):
    ca = office.provider.ca_file
    way = "-x", f"https://ada:{team.key}@{SERVER}:{REGULAR}", "--proxy-cacert", ca, "--cacert", ca
    assert curl(office, *way, "https://example.test/v1/messages") == "200 200"
    assert office.provider.tunnels == ["example.test:443"]
    assert curl(office, *way, f"https://localhost:{office.provider.port}/v1/messages") == "000 403"
    assert curl(office, *way, f"{office.provider.url}/v1/messages") == "403 000"


def test_nothing_is_taken_in_the_clear_or_without_a_key(office, team):
    assert curl(office, "-x", f"http://ada:{team.key}@{SERVER}:{REGULAR}", URL) == "000 403"
    assert curl(office, f"http://{SERVER}:{REVERSE}/{team.key}/v1/messages") == "403 000"
    assert curl(office, "--proxy-insecure", "-x", f"https://{SERVER}:{REGULAR}", URL) == "000 407"
    assert curl(office, "-k", f"https://{SERVER}:{REVERSE}/v1/messages") == "401 000"
    assert office.provider.seen == []
    assert "tw_" not in team.log and "token=" not in team.log


def test_the_control_port_serves_tls_to_other_machines(office, team):
    assert control(office, team, "/readyz") == {"status": "ready"}
    with office.server.entered():
        assert "Tersewire is running" in next(checks.ports(team.data_dir, REGULAR, 0)).text
        shown = tersewire("dashboard", "--no-open", "--data-dir", team.data_dir).stdout
    assert f":{team.control_url.rpartition(':')[2]}/dashboard" in shown and "token=" not in shown


def test_a_member_gets_the_teams_ca_with_curl(office, team):
    command = ["curl", "-s", "--cacert", office.provider.ca_file, "-H", f"x-tersewire-key: {team.key}"]
    with office.laptop.entered():
        url = f"https://{SERVER}:{REGULAR}/.well-known/tersewire"
        done = subprocess.run([*command, url], env=environment(), capture_output=True, check=True)
    assert "BEGIN CERTIFICATE" in json.loads(done.stdout)["certificates"]


@pytest.mark.parametrize(("name", "cause"), [(" Ada ", "already a principal ada"), ("", "1 to 100")])
def test_no_key_is_made_for_a_name_that_is_likely_a_slip(team, name, cause):
    done = tersewire("keys", "create", name, "--data-dir", team.data_dir)
    assert done.returncode and not done.stdout and cause in done.stderr


def test_stats_tells_a_member_where_their_figures_are(tmp_path):
    done = tersewire("stats", "--person", "ada", "--data-dir", tmp_path, env={"TERSEWIRE_SERVER": SERVER})
    assert "your team's server" in done.stderr and "No call was made as 'ada'" in done.stderr


@pytest.mark.parametrize(
    ("url", "variables", "cause"),
    [
        (f"http://{SERVER}:{REGULAR}", {}, "in the clear"),
        (f"https://{SERVER}:{REGULAR}", {"TERSEWIRE_KEY": ""}, "Set TERSEWIRE_KEY"),
        (f"https://{SERVER}:{REGULAR}", {"TERSEWIRE_KEY": "tw_wrong"}, "unknown or revoked"),
        (f"https://{SERVER}:{REGULAR}", {"SSL_CERT_FILE": ""}, "name it in SSL_CERT_FILE"),
    ],
)
def test_a_server_that_cannot_be_used_is_explained(office, team, url, variables, cause):
    with office.laptop.entered():
        variables = {name: str(value) for name, value in (team.variables | variables).items()}
        done = CliRunner().invoke(main, ["env", "--server", url], env=variables)
    assert (done.exit_code, done.stdout) == (1, "") and cause in done.stderr


@pytest.mark.parametrize("password", ["", "me:pw"])
def test_plain_mitmdump_is_no_open_proxy_in_any_mode(office, tmp_path, password):
    provider, log = office.provider, tmp_path / "log"
    modes = "regular@9001", f"upstream:{provider.url}@9002", f"reverse:{provider.url}@9003", "socks5@9004"
    modes += (f"reverse:tcp://127.0.0.1:{provider.port}@9005",)
    options = [f"confdir={tmp_path}", f"tersewire_data_dir={tmp_path}", "tersewire_control_port=-1"]
    options += [f"ssl_verify_upstream_trusted_ca={provider.ca_file}", *[f"proxyauth={password}"] * bool(password)]
    command = [MITMDUMP, "-s", SCRIPT, *(f"--mode={mode}" for mode in modes), *(f"--set={each}" for each in options)]
    with log.open("w") as output, office.server.entered():
        process = subprocess.Popen(command, stdout=output, stderr=output, env=environment(PYTHONUNBUFFERED=1))
    try:
        eventually(lambda: log.read_text().count("listening") == len(modes) or process.poll() is not None)
        inside = f"{provider.url}/v1/messages"
        for port in (9001, 9002):
            assert curl(office, "-x", f"{SERVER}:{port}", URL) == "000 407"
            assert curl(office, "-x", f"me:pw@{SERVER}:{port}", inside) == "403 000"
        assert curl(office, f"http://{SERVER}:9003/v1/messages") == "403 000"
        assert curl(office, f"http://{SERVER}:9005/v1/messages") == "000 000"
        for login in ("", "me:pw@"):
            assert curl(office, "-x", f"socks5://{login}{SERVER}:9004", inside).startswith(("000", "502"))
        assert (provider.seen, provider.tunnels) == ([], [])
        assert curl(office, "-k", "-x", f"me:pw@{SERVER}:9002", URL) == ("200 200" if password else "000 407")
    finally:
        process.kill()
        process.wait()
    assert "crashed" not in log.read_text() and "order-1" not in log.read_text()
