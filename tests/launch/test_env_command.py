import plistlib
import socket
import subprocess

from click.testing import CliRunner

from support.proxy import TERSEWIRE, environment, tersewire
from tersewire.addon.cli.main import main


def env(*arguments):
    result = CliRunner().invoke(main, ["env", *map(str, arguments)])
    assert result.exit_code == 0, result.output
    return result.stdout


def test_a_shell_takes_the_exports_as_text(tmp_path):
    folder = tmp_path / "it's $(not) `run`"
    script = env("--port", 9000, "--data-dir", folder) + 'echo "$https_proxy $TERSEWIRE_DATA_DIR"; cat "$SSL_CERT_FILE"'
    printed = subprocess.run(["sh", "-ec", script], capture_output=True, text=True, check=True).stdout
    assert printed.startswith(f"http://127.0.0.1:9000 {folder}\n")
    assert (folder / "ca/mitmproxy-ca.pem").read_text().split("-----")[-3] in printed


def test_it_warns_if_nothing_listens_on_the_port(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        arguments = "env", "--port", listener.getsockname()[1], "--data-dir", tmp_path
        assert tersewire(*arguments).stderr == ""
    assert "Nothing listens" in tersewire(*arguments).stderr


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


def test_a_units_database_is_not_on_its_command_line(tmp_path):
    url = "postgresql://me:p%40$s@db.example/tersewire"
    unit = tersewire("env", "--unit", "systemd", "--data-dir", tmp_path, "--database", url).stdout
    assert [line for line in unit.splitlines() if "db.example" in line] == [
        'Environment="TERSEWIRE_DATABASE_URL=postgresql://me:p%%40$s@db.example/tersewire"'
    ]


def test_unset_gives_the_shell_back_as_it_was(tmp_path):
    apply = f'eval "$({TERSEWIRE} env --data-dir {tmp_path} %s)"'
    steps = ["env", apply % "", apply % "--port 9000", "echo; env", apply % "--unset", apply % "--unset", "echo; env"]
    mine = environment(HTTPS_PROXY="http://me:it's@proxy.example:3128", NO_PROXY="", SSL_CERT_FILE="/no/such.pem")
    printed = subprocess.run(["sh", "-ec", "; ".join(steps)], env=mine, capture_output=True, text=True, check=True)
    before, during, after = (set(part.splitlines()) for part in printed.stdout.split("\n\n"))
    assert "HTTPS_PROXY=http://127.0.0.1:9000" in during
    assert after == before


def test_omniroutes_variables_give_the_control_port_and_the_owners_key(tmp_path):
    variables = {"OMNIROUTE_BASE_URL": "http://localhost:4567/", "OMNIROUTE_API_KEY": "sk-old", "TERSEWIRE_API_KEY": ""}
    assert (
        "TERSEWIRE_BASE_URL=http://127.0.0.1:4567\n" in tersewire("env", "--data-dir", tmp_path, env=variables).stdout
    )
    assert tersewire("keys", "owner", "--data-dir", tmp_path, env=variables).stdout == "sk-old\n"
