"""Under plain mitmdump, and under mitmweb."""

import re
import subprocess
from pathlib import Path

import pytest

from support.proxy import MITMDUMP, TERSEWIRE, environment, eventually, free_port, tersewire
from support.talk import CURL, URL, Talk, json_output

SCRIPT = Path(__file__).parents[2] / "addon" / "script.py"


@pytest.mark.parametrize("way", ["clone", "script", "verb"])
def test_plain_mitmdump_loads_the_script(tmp_path, provider, way):
    script = SCRIPT
    if way == "script":
        (script := tmp_path / "addon").write_text(tersewire("script").stdout)
    start = [TERSEWIRE, "mitmdump"] if way == "verb" else [MITMDUMP, "-s", script]
    port, log = free_port(), tmp_path / "log"
    options = {
        "confdir": tmp_path / "mitmproxy",
        "mode": f"upstream:{provider.url}",
        "ssl_verify_upstream_trusted_ca": provider.ca_file,
        "tersewire_data_dir": tmp_path / "data",
        "tersewire_mode": "headroom",
        "tersewire_control_port": 0,
    }
    command = [*start, "-p", str(port), *(f"--set={name}={value}" for name, value in options.items())]
    variables = environment(PYTHONUNBUFFERED=1, HOME=tmp_path / "home")
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output, env=variables) as process:
        try:
            eventually(lambda: "listening" in log.read_text() or process.poll() is not None)
            trusted = tmp_path / "mitmproxy" / "mitmproxy-ca-cert.pem"
            curl = [*CURL, "-i", "-x", f"127.0.0.1:{port}", "--cacert", trusted, URL]
            done = subprocess.run(curl, capture_output=True, env=variables)
        finally:
            process.terminate()
    assert b"x-omniroute-compression" in done.stdout, log.read_text()
    assert "[30 rows]" in provider.last.results[0]
    assert "Traceback" not in log.read_text()
    assert not (tmp_path / "home").exists()


def test_mitmweb_shows_the_saving_and_the_difference(serve, provider):
    proxy = serve("--web", "--set", f"web_port={free_port()}", "--set", "web_open_browser=false")
    talk = Talk(proxy, provider)
    talk.run("curl localhost/orders", json_output())
    talk.finish()
    base, token = eventually(lambda: re.search(r"mitmweb: (\S+)/\?token=(\S+)", proxy.log)).groups()
    flow = proxy.http.get(f"{base}/flows", params={"token": token}).json()[-1]
    assert re.fullmatch(r"Tersewire \(stacked\): about [\d,]+ -> \d+ tokens, \d+% off", flow["comment"])
    view = proxy.http.get(f"{base}/flows/{flow['id']}/request/content/Tersewire.json", params={"token": token})
    assert '-    "name": "order-0",' in view.json()["text"]


def test_a_wrong_mode_stops_plain_mitmdump_with_one_line(tmp_path):
    options = f"confdir={tmp_path}", f"tersewire_data_dir={tmp_path}", "tersewire_mode=rkt", "server=false"
    command = [MITMDUMP, "-s", SCRIPT, *(f"--set={option}" for option in options)]
    done = subprocess.run(command, capture_output=True, text=True, env=environment(), timeout=90)
    said = done.stdout + done.stderr
    assert done.returncode == 1 and "tersewire_mode: unknown" in said and "Traceback" not in said
