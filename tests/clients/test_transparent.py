"""Transparent mode, behind a real redirect rule."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from support.provider import Provider
from support.proxy import tersewire
from support.talk import CURL, json_output

ADDRESS = "192.0.2.10"  # reserved for examples, and only in this namespace
NOBODY = 65534


@pytest.mark.parametrize("mode", ["stacked", "rtk"])
def test_a_client_with_no_proxy_setting_is_intercepted_by_its_server_name(tmp_path, serve, request, mode):
    subprocess.run(["ip", "address", "replace", f"{ADDRESS}/32", "dev", "lo"], check=True)
    provider = Provider(tmp_path, (ADDRESS, 443))
    request.addfinalizer(provider.close)
    proxy = serve("--set", "mode=transparent", "--mode", mode, upstream=None, env={"SSL_CERT_FILE": provider.ca_file})
    rule = f"OUTPUT -t nat -p tcp --dport 443 -m owner --uid-owner {NOBODY} -j REDIRECT --to-port {proxy.port}".split()
    subprocess.run(["iptables", "-A", *rule], check=True)
    request.addfinalizer(lambda: subprocess.run(["iptables", "-D", *rule], check=True))

    def call(host, trusted):
        with tempfile.NamedTemporaryFile() as readable:
            shutil.copy(trusted, readable.name)
            Path(readable.name).chmod(0o644)
            options = ["--cacert", readable.name, "--resolve", f"{host}:443:{ADDRESS}", f"https://{host}/v1/messages"]
            assert b"Done." in subprocess.check_output([*CURL, *options], user=NOBODY, env={"PATH": "/usr/bin"})
        return provider.last.results[0]

    ours = tersewire("cert", "path", "--data-dir", proxy.data_dir).stdout.strip()
    assert "[30 rows]" in call("api.anthropic.com", ours)
    assert call("example.test", provider.ca_file) == json_output()
