import plistlib
import shutil
import subprocess

import pytest
from click.testing import CliRunner

from support.proxy import TERSEWIRE, environment, free_port, tersewire
from tersewire.addon.cli.main import main


def env(*arguments):
    result = CliRunner().invoke(main, ["env", *map(str, arguments)])
    assert result.exit_code == 0, result.output
    return result.stdout


def test_a_shell_takes_the_exports_as_text(tmp_path):
    folder = tmp_path / "it's $(not) `run`"
    script = (
        env("--port", port := free_port(), "--data-dir", folder)
        + 'echo "$https_proxy $TERSEWIRE_DATA_DIR"; cat "$SSL_CERT_FILE"'
    )
    printed = subprocess.run(["sh", "-ec", script], capture_output=True, text=True, check=True).stdout
    assert printed.startswith(f"http://127.0.0.1:{port} {folder}\n")
    assert (folder / "ca/mitmproxy-ca.pem").read_text().split("-----")[-3] in printed


@pytest.mark.parametrize(("shell", "program", "variable"), [("fish", "fish", "$"), ("powershell", "pwsh", "$env:")])
def test_so_do_other_shells(tmp_path, shell, program, variable):
    if not shutil.which(program):
        pytest.skip(f"needs {program}")
    folder = tmp_path / "it's ’ $(not) `run` 😀"
    script = env("--port", free_port(), "--data-dir", folder, "--shell", shell) + f"echo {variable}TERSEWIRE_DATA_DIR"
    variables = environment(HOME=tmp_path, LANG="C.UTF-8", POWERSHELL_TELEMETRY_OPTOUT=1)
    assert subprocess.check_output([program, "-c", script], env=variables, encoding="utf-8") == f"{folder}\n"


def test_it_asks_whose_the_port_is(tmp_path, proxy, provider):
    ports = proxy.port, provider.port, free_port()
    ours, anothers, free = (tersewire("env", "--port", port, "--data-dir", tmp_path) for port in ports)
    assert (ours.returncode, ours.stderr) == (0, "")
    assert (anothers.returncode, anothers.stdout) == (1, "") and "is not Tersewire's proxy" in anothers.stderr
    assert free.returncode == 0 and "Nothing listens" in free.stderr


def test_the_units_start_serve_with_the_same_options(tmp_path):
    options = ["--port", 9000, "--host", "llm.example.com", "--data-dir", tmp_path / "100% <$HOME>"]
    job = plistlib.loads(env("--unit", "launchd", *options).encode())
    assert job["ProgramArguments"][1:] == [
        "serve",
        "--port=9000",
        "--control-port=20128",
        f"--data-dir={tmp_path}/100% <$HOME>",
        "--host=llm.example.com",
    ]
    assert f'"--data-dir={tmp_path}/100%% <$$HOME>" "--host=llm.example.com"\n' in env("--unit", "systemd", *options)


def test_a_unit_carries_every_option_with_its_paths_made_absolute(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "team.yaml").touch()
    given = ["--mode=rtk", "--upstream=http://localhost:11434", "--set=a=1", "--set=b=2", "--behind-tls"]
    job = plistlib.loads(env("--unit", "launchd", "--data-dir", tmp_path, "--config", "team.yaml", *given).encode())
    assert {*given, f"--config={tmp_path}/team.yaml"} <= set(job["ProgramArguments"])
    assert main.get_command(None, "serve").make_context("serve", job["ProgramArguments"][2:]).params["mode"] == "rtk"


@pytest.mark.parametrize(("flag", "value"), [("--keep-warm", True), ("--no-keep-warm", False)])
def test_serve_takes_a_units_switch_whether_on_or_off(tmp_path, flag, value):
    arguments = plistlib.loads(env("--unit", "launchd", "--data-dir", tmp_path, flag).encode())["ProgramArguments"]
    assert main.get_command(None, "serve").make_context("serve", arguments[2:]).params["keep_warm"] is value


def test_a_units_database_is_not_on_its_command_line(tmp_path):
    url = "postgresql://me:p%40$s@db.example/tersewire"
    unit = tersewire("env", "--unit", "systemd", "--data-dir", tmp_path, "--database", url).stdout
    assert [line for line in unit.splitlines() if "db.example" in line] == [
        'Environment="TERSEWIRE_DATABASE_URL=postgresql://me:p%%40$s@db.example/tersewire"'
    ]


def test_a_unit_seals_with_the_key_that_the_shell_has(tmp_path, monkeypatch):
    monkeypatch.setenv("TERSEWIRE_SEALING_KEY", "shared")
    assert 'Environment="TERSEWIRE_SEALING_KEY=shared"' in env("--unit", "systemd", "--data-dir", tmp_path)


def test_unset_gives_the_shell_back_as_it_was(tmp_path):
    apply = f'eval "$({TERSEWIRE} env --port {free_port()} --data-dir {tmp_path} %s)"'
    port = free_port()
    steps = [
        "env",
        apply % "",
        apply % f"--port {port}",
        "echo; env",
        apply % "--unset",
        apply % "--unset",
        "echo; env",
    ]
    mine = environment(HTTPS_PROXY="http://me:it's@proxy.example:3128", NO_PROXY="", SSL_CERT_FILE="/no/such.pem")
    printed = subprocess.run(["sh", "-ec", "; ".join(steps)], env=mine, capture_output=True, text=True, check=True)
    before, during, after = (set(part.splitlines()) for part in printed.stdout.split("\n\n"))
    assert f"HTTPS_PROXY=http://127.0.0.1:{port}" in during
    assert after == before


def test_omniroutes_variables_give_the_control_port_and_the_owners_key(tmp_path):
    variables = {"OMNIROUTE_BASE_URL": "http://localhost:4567/", "OMNIROUTE_API_KEY": "sk-old", "TERSEWIRE_API_KEY": ""}
    assert (
        "TERSEWIRE_BASE_URL=http://127.0.0.1:4567\n"
        in tersewire("env", "--port", free_port(), "--data-dir", tmp_path, env=variables).stdout
    )
    assert tersewire("keys", "owner", "--data-dir", tmp_path, env=variables).stdout == "sk-old\n"
