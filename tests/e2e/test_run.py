"""`tersewire run`, over TLS to the providers' real names. The mock plays the user's own proxy, and all beyond it."""

import json
import os
import pty
import re
import shutil
import signal
import socket
import stat
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import pytest

from support.accounts import claude_headers
from support.model import Refuse, Say
from support.provider import Raw
from support.proxy import TERSEWIRE, environment, free_port, tersewire
from support.talk import BODY, CURL, URL, json_output, long_log


@pytest.fixture
def run(tmp_path, provider):
    def run(*command, options=(), env=None, **more):
        variables = provider.as_outer_proxy() | (env or {})
        return tersewire("run", "--data-dir", tmp_path / "data", *options, "--", *command, env=variables, **more)

    return run


def test_curl_pays_less_and_the_last_line_says_so(run, provider, tmp_path):
    done = run(*CURL, URL)
    assert json.loads(done.stdout)["content"][0]["text"] == "Done."
    assert "[30 rows]" in provider.last.results[0]
    assert provider.tunnels == ["api.anthropic.com:443"]
    notice, line = done.stderr.splitlines()
    assert "--no-keep-warm" in notice
    assert "$" in line
    assert stat.S_IMODE((tmp_path / "data").stat().st_mode) == 0o700


def test_a_call_that_failed_is_not_reported_as_a_saving(run, provider, tmp_path):
    provider.otherwise = lambda _seen: Refuse(529, "Overloaded")
    assert run(*CURL, URL, options=["--no-keep-warm"]).stderr == "Tersewire: 1 call failed (HTTP 529).\n"
    shown, checked = (tersewire(command, "--data-dir", tmp_path / "data").stdout for command in ("stats", "doctor"))
    assert shown.startswith("1 call failed (HTTP 529)") and "no price" not in shown
    assert "1 call failed (HTTP 529)" in checked and "All is well" not in checked


def test_a_subscription_is_shown_its_limit_and_no_money(run, provider):
    provider.more_headers = lambda: claude_headers(54, time.time() + 3600)
    done = run(*CURL, "-H", "authorization: Bearer sk-ant-oat01-dummy", URL)
    assert re.search(
        r"Tersewire: 5-hour limit: 54% used, resets \d\d:\d\d\. .*This conversation: under 1%", done.stderr
    )
    assert "tokens" in done.stderr
    assert "$" not in done.stderr


def test_the_official_sdks_stream_and_no_key_is_kept(run, provider, tmp_path):
    provider.otherwise = lambda seen: (
        Say("Done.") if seen.results else Say(calls=[("bash", {"command": "curl localhost/orders"})])
    )
    tests = Path(__file__).parents[1]
    done = run(sys.executable, "-m", "support.agents", input=json_output(), cwd=tests)
    assert done.stdout == "Done.\n" * 4, done.stderr
    assert ["[30 rows]" in seen.results[0] for seen in provider.seen[1::2]] == [True] * 4
    assert {target.removesuffix(":443") for target in provider.tunnels} == {
        "api.anthropic.com",
        "api.openai.com",
        "generativelanguage.googleapis.com",
    }
    assert all("secret-of-the-test" in str(seen.headers) for seen in provider.seen)
    kept = [path for path in (tmp_path / "data").rglob("*") if path.is_file()]
    assert [path for path in kept if b"secret-of-the-test" in path.read_bytes()] == []


def test_a_key_in_a_url_or_a_failed_call_is_not_kept(run, provider, tmp_path):
    url = "https://generativelanguage.googleapis.com/v1beta/models/gemini-3-pro:generateContent?key=secret-of-the-test"
    provider.script(Raw(lambda handler: handler.reset()))
    body = json.dumps({"contents": [{"parts": [{"text": "Hello"}]}]})
    done = run("sh", "-c", 'curl -s -d "$1" "$0"; curl -s -d "{" "$0"; curl -s -d "$1" "$0"', url, body)
    assert len(provider.seen) == 3
    kept = [done.stderr.encode(), *(path.read_bytes() for path in (tmp_path / "data").rglob("*") if path.is_file())]
    assert not any(b"secret-of-the-test" in content for content in kept)


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
def test_node(run, provider):
    script = "fetch(process.argv[1], {method: 'POST', body: process.argv[2]}).then(r => r.text()).then(console.log)"
    assert "Done." in run("node", "-e", script, URL, json.dumps(BODY)).stdout
    assert "[30 rows]" in provider.last.results[0]


def test_retrieval_goes_through_the_users_proxy_and_trust(run, provider):
    body = json.dumps({**BODY, "stream": True}).replace(json.dumps(json_output()), json.dumps(long_log()))
    body = body.replace("curl localhost/orders", "./worker")
    wanted = lambda seen: {"hash": seen.results[0].partition("hash=")[2][:24]}  # noqa: E731
    provider.script(lambda seen: Say(calls=[("omniroute_ccr_retrieve", wanted(seen))]))
    done = run(*CURL[:-1], body, "--http2", URL, options=("--mode", "rtk"))
    assert "message_stop" in done.stdout
    assert "omniroute" not in done.stdout
    assert provider.last.results[1] == long_log()


def test_another_host_is_tunnelled_with_its_own_certificate(run, provider):
    done = run(*CURL, "--cacert", provider.ca_file, "https://example.test/v1/messages")
    assert "Done." in done.stdout
    assert provider.last.results == [json_output()]
    assert "example.test" in done.stderr
    assert "--host" in done.stderr


def test_an_added_host_is_decrypted(run, provider):
    run("true")
    run(*CURL, "https://example.test/v1/messages", options=("--host", "example.test"))
    assert "[30 rows]" in provider.last.results[0]


@pytest.mark.parametrize("mode", ["stacked", "rtk"])
def test_an_untrusted_provider_gets_nothing(run, provider, mode):
    done = run(*CURL, URL, env={"SSL_CERT_FILE": ""}, options=("--mode", mode))
    assert provider.seen == []
    assert "verify failed" in done.stdout
    assert mode == "rtk" or "could not be verified" in done.stderr


def test_a_recipe_rewrites_only_its_agents_requests(run, provider):
    recipe = ("--recipe", "claude-code")
    assert "--all" in run(*CURL, URL, options=recipe).stderr
    run(*CURL, "-A", "claude-cli/2.1.0 (external, cli)", URL, options=recipe)
    run(*CURL, URL, options=(*recipe, "--all"))
    assert ["[30 rows]" in seen.results[0] for seen in provider.seen] == [False, True, True]


def test_several_runs_share_a_new_data_folder(run, provider):
    with ThreadPoolExecutor(3) as pool:
        assert all("Done." in done.stdout for done in pool.map(lambda _: run(*CURL, URL), range(3)))
    assert len({seen.raw for seen in provider.seen}) == 1


def test_the_exit_code_is_the_childs(run):
    done = run("sh", "-c", "echo out; exit 7")
    assert (done.returncode, done.stdout) == (7, "out\n")
    assert "never used the proxy" in done.stderr
    assert run("sh", "-c", "kill -TERM $$").returncode == -signal.SIGTERM
    done = run("no-such-program")
    assert (done.returncode, done.stderr) == (127, "Tersewire: can't run no-such-program: command not found.\n")


def test_a_signal_reaches_the_child(tmp_path):
    script = "trap 'exit 9' TERM; echo ready; while :; do sleep 0.05; done"
    command = [TERSEWIRE, "run", "--data-dir", tmp_path, "--", "sh", "-c", script]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=environment()) as process:
        process.stdout.readline()
        process.terminate()
        assert process.wait(60) == 9


def test_the_terminal_is_the_childs_and_the_proxy_outlives_ctrl_c(tmp_path, provider):
    script = "trap '\"$@\"; exit 5' INT; test -t 0 && echo ready; while :; do sleep 0.05; done"
    command = [TERSEWIRE, "run", "--data-dir", str(tmp_path), "--", "sh", "-c", script, "sh", *CURL, URL]
    ours, theirs = pty.openpty()
    lead = "import os, signal, sys; signal.signal(2, signal.SIG_DFL); "  # a background job inherits it as ignored
    lead += "os.login_tty(0); os.execv(sys.argv[1], sys.argv[1:])"
    variables = environment(**provider.as_outer_proxy())
    with subprocess.Popen([sys.executable, "-c", lead, *command], stdin=theirs, env=variables) as process:
        os.close(theirs)
        with os.fdopen(ours, "r+b", buffering=0) as terminal:  # closing it ends the agent, should this fail
            assert any(b"ready" in line for line in terminal)
            terminal.write(b"\x03")
            assert process.wait(60) == 5
    assert "[30 rows]" in provider.last.results[0]


def test_an_added_address_gets_a_certificate_that_python_accepts(run, provider):
    script = "import os, socket, ssl; port = int(os.environ['HTTPS_PROXY'].split(':')[2]);"
    script += "link = socket.create_connection(('127.0.0.1', port));"
    script += f"link.sendall(b'CONNECT 127.0.0.1:{provider.port} HTTP/1.1\\r\\n\\r\\n'); link.recv(999);"
    script += "print(ssl.create_default_context().wrap_socket(link, server_hostname='127.0.0.1').getpeercert())"
    done = run(sys.executable, "-c", script, options=("--host", "127.0.0.1"))
    assert "Tersewire CA" in done.stdout, done.stderr


def test_saved_flows_are_private_and_hold_no_key(run, provider, tmp_path):
    files = flows, har = tmp_path / "flows", tmp_path / "flows.har"
    flows.touch(0o644)
    secrets = "-H", "x-api-key: secret-1", "-H", "authorization: Bearer secret-2", f"{URL}?key=secret-3"
    outer = {"HTTPS_PROXY": provider.url.replace("://", "://me:secret-4@")}
    run(*CURL, *secrets, options=("--set", f"save_stream_file={flows}", "--set", f"hardump={har}"), env=outer)
    assert provider.last.headers["x-api-key"] == "secret-1"
    for file in files:
        assert b"[30 rows]" in file.read_bytes() and b"secret-" not in file.read_bytes()
        assert stat.S_IMODE(file.stat().st_mode) == 0o600


def test_the_agent_and_its_children_end_when_run_is_killed(tmp_path, provider):
    script = '"$@" >/dev/null; sleep 300 & echo ready; wait'  # once a call is answered, `run` has fully started
    command = [TERSEWIRE, "run", "--data-dir", tmp_path, "--", "sh", "-c", script, "sh", *CURL, URL]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment(**provider.as_outer_proxy())) as process:
        process.stdout.readline()
        process.kill()
        process.communicate(timeout=60)  # both hold its standard output open for as long as they live


@pytest.mark.skipif(
    subprocess.call("unshare -m true 2>/dev/null", shell=True) != 0, reason="needs to mount a small disk"
)
@pytest.mark.parametrize("was_used", [False, True])
def test_a_full_disk_does_not_keep_the_agent_from_starting(tmp_path, provider, was_used):
    fill = 'mount -t tmpfs -o size=4m none "$DISK"'
    fill += f'; "$USE" env --port {free_port()} --data-dir "$DISK/data" >/dev/null 2>&1'
    fill += '; cat /dev/zero >"$DISK/filler" 2>/dev/null; exec "$@"'
    variables = environment(DISK=tmp_path, USE=TERSEWIRE if was_used else "true", **provider.as_outer_proxy())
    command = ["unshare", "-m", "sh", "-c", fill, "sh", TERSEWIRE, "run", "--data-dir", tmp_path / "data", "--"]
    done = subprocess.run([*command, *CURL, "-i", URL], env=variables, capture_output=True, text=True, timeout=90)
    assert "Done." in done.stdout and "x-omniroute-compression" in done.stdout, done.stderr
    assert done.returncode == 0 and "Traceback" not in done.stderr


def test_mitmweb_opens_beside_the_agent(tmp_path, provider):
    options = "--web", "--set", "web_open_browser=false", "--data-dir", tmp_path
    command = [TERSEWIRE, "run", *options, "--", "sh", "-c", '"$@" >/dev/null; echo called; read _', "sh", *CURL, URL]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, env=environment(**provider.as_outer_proxy()), text=True, **pipes) as process:
        link = process.stderr.readline().removeprefix("mitmweb: ").strip()
        process.stdout.readline()
        (flow,) = httpx2.get(link.replace("/?", "/flows?"), trust_env=False).json()
        process.communicate("\n", timeout=60)
    assert flow["comment"].startswith("Tersewire")


def test_a_projects_untrusted_filters_are_named_once_before_the_agent_starts(run, tmp_path):
    (tmp_path / ".rtk").mkdir()
    (tmp_path / ".rtk" / "filters.json").write_text("[]")
    lines = run("sh", "-c", "echo started >&2", cwd=tmp_path).stderr.splitlines()
    assert len(lines) == 4 and "filters trust" in lines[0] and lines[2] == "started"


def test_a_port_in_use_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = tersewire("serve", "--data-dir", tmp_path, "--port", port, "--control-port", 0)
    assert done.returncode == 1
    assert done.stderr == f"Error: Port {port} is in use. Choose another with --port.\n"
