"""`tersewire install`, in a home of its own, with real shells and a script that plays the agent."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from support.proxy import TERSEWIRE, environment, eventually, free_port
from support.talk import BODY, BOUND_MODEL, CURL, URL
from tersewire.addon.cli.doctor import checks
from tersewire.addon.cli.main import main
from tersewire.addon.launch import KEY_VARIABLE
from tersewire.addon.launch.install import wrappers
from tersewire.addon.launch.install.edits import Setting
from tersewire.addon.store.folders import DATABASE_VARIABLE, SEALING_KEY_VARIABLE
from tersewire.recipes import named

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
AGENT = """#!/bin/sh
if [ "$1" = do ]; then shift; exec "$@"; fi
printf '%s\\n' "${0##*/} behind ${TERSEWIRE_RUN:-nothing}" "$@"
exit 7
"""
SHELLS = {
    "bash": ["bash", "-ic"],
    "login": ["bash", "-lc"],
    "zsh": ["zsh", "-ic"],
    "fish": ["fish", "-c"],
    "pwsh": ["pwsh", "-c"],
}
CALL = [*CURL[:-1], json.dumps({**BODY, "model": BOUND_MODEL}), "-A", "claude-cli/2", URL]
SECRETS = dict.fromkeys((KEY_VARIABLE, DATABASE_VARIABLE, SEALING_KEY_VARIABLE), "hush")
SETTINGS = "Library/Application Support" if sys.platform == "darwin" else ".config"


class Home:
    def __init__(self, path):
        self.path, self.wrapper = path, path / ".tersewire/bin/claude"
        for name in ("claude", "codex"):
            self.write(f"agents/{name}", AGENT).chmod(0o755)
        self.write(".profile", 'PATH="$HOME/agents:$PATH"')  # /etc/profile sets its own
        shells = {str(Path(found).parent) for each in SHELLS.values() if (found := shutil.which(each[0]))}
        self.variables = environment(
            HOME=path,
            PATH=":".join((f"{path}/agents", *shells, "/usr/bin:/bin")),
            POWERSHELL_TELEMETRY_OPTOUT=1,
            LANG="C.UTF-8",
        )

    def write(self, name, content):
        (path := self.path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def with_editor(self, settings=None):
        self.write(".vscode/extensions/anthropic.claude-code-2.1.0-linux-x64/package.json", "{}")
        name = f"{SETTINGS}/Code/User/settings.json"
        return self.path / name if settings is None else self.write(name, settings)

    def tersewire(self, *arguments, status=0, **options):
        result = CliRunner().invoke(main, arguments, catch_exceptions=False, **options)
        assert result.exit_code == status, result.output
        return result.output

    def run(self, *command, **more):
        variables = self.variables | {name: str(value) for name, value in more.items()}
        return subprocess.run(
            command,
            env=variables,
            cwd=self.path,
            capture_output=True,
            text=True,
            input="",
            timeout=120,
            start_new_session=True,
        )

    def state(self):
        return {
            path: (path.is_symlink(), path.is_file() and path.read_bytes(), path.stat().st_mode)
            for path in self.path.rglob("*")
        }


@pytest.fixture
def home(tmp_path, monkeypatch):
    home = Home(tmp_path / 'it\'s $(a) "home" é')
    for name in set(os.environ) - {"PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(name)
    for name, value in home.variables.items():
        monkeypatch.setenv(name, value)
    return home


@pytest.fixture
def installed(home):
    home.tersewire("install", "--yes")
    return home


@pytest.mark.parametrize("shell", SHELLS)
def test_typing_the_agents_name_goes_through_tersewire(home, shell):
    if not shutil.which(SHELLS[shell][0]):
        pytest.skip("no such shell here")
    home.write(".bashrc", "alias claude='claude'\n")
    home.tersewire("install", "--yes")
    done = home.run(*SHELLS[shell], "claude -- 'a $b; \"c\"' ''" + "; exit $LASTEXITCODE" * (shell == "pwsh"))
    first, *arguments = done.stdout.splitlines()
    assert first.startswith("claude behind http://127.0.0.1:"), done.stderr
    assert (arguments, done.returncode) == (["--", 'a $b; "c"', ""], 7)


def test_the_flag_that_stops_refreshes_can_be_installed(installed):
    assert "--no-keep-warm stops them" in installed.run(installed.wrapper).stderr
    installed.tersewire("install", "--yes", "--no-keep-warm")
    done = installed.run(installed.wrapper)
    assert done.stdout.startswith("claude behind http") and "keep-warm" not in done.stderr
    assert "Uninstalled" in installed.tersewire("uninstall", "--yes")


def test_it_shows_asks_and_does_nothing_twice(home):
    before = home.state()
    assert "add to ~/.bashrc" in home.tersewire("install", input="n\n", status=1)
    assert home.state() == before
    assert "Found codex at ~/agents/codex" in home.tersewire("install", input="y\n")
    once = home.state()
    assert "Nothing to change" in home.tersewire("install") and home.state() == once
    assert not (home.wrapper.parent / "gemini").exists()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
@pytest.mark.parametrize("text", ["", "é", "é\n", "a\r\né\r\n", "a\r\né", "a \\\n"])
def test_uninstall_gives_each_byte_back_and_keeps_later_edits(home, text, encoding):
    profile = home.write(".bashrc", text.encode(encoding))
    home.with_editor()
    before = home.state()
    home.tersewire("install", "--yes")
    assert profile.read_text(encoding).splitlines()[-1].startswith("[ ! -f")
    home.tersewire("uninstall", "--yes")
    assert home.state() == before
    home.tersewire("install", "--yes")
    profile.write_bytes(("first\n" + profile.read_bytes().decode(encoding) + "last\n").encode(encoding))
    home.tersewire("uninstall", "--yes")
    assert profile.read_text(encoding).split() == ["first", *text.split(), "last"]


def test_a_link_stays_a_link_and_a_read_only_file_is_left_to_its_owner(home):
    (home.path / ".bashrc").symlink_to(shared := home.write("dotfiles/rc", "true\n"))
    (home.path / ".zshrc").symlink_to(shared)
    (home.path / ".profile").chmod(0o444)
    before = home.state()
    assert "~/.profile was left alone, since it is read-only" in home.tersewire("install", "--yes")
    assert (home.path / ".bashrc").is_symlink() and shared.read_text().count("# added by") == 1
    home.tersewire("uninstall", "--yes")
    assert home.state() == before


@pytest.mark.parametrize("text", ["", "{}", "// a\n", '\ufeff{ // {\r\n\t"a": "//", /* } */\r\n\t"b": [1,],\r\n}'])
def test_an_editor_starts_its_own_copy_of_the_agent_through_the_wrapper(home, text):
    settings = home.with_editor(text)
    home.write(".vscode/extensions/openai.chatgpt-26.1.1/package.json", "{}")
    assert "Not covered: Codex in VS Code" in home.tersewire("install", "--yes")
    assert "Nothing to change" in home.tersewire("install")
    if text == "{}":
        wrapper = json.loads(settings.read_text())["claudeCode.claudeProcessWrapper"]
        assert home.run(wrapper, home.path / "agents/claude", "-p").stdout.startswith("claude behind http")
    home.tersewire("uninstall", "--yes")
    assert settings.read_bytes() == text.encode()


@pytest.mark.parametrize("text", ['{"claudeCode.claudeProcessWrapper": "/mine"}', '{"a": ', "[]"])
def test_settings_that_are_not_ours_to_change_stay(home, text):
    settings = home.with_editor(text)
    assert "settings.json was left alone" in home.tersewire("install", "--yes")
    home.tersewire("uninstall", "--yes")
    assert settings.read_text() == text


@given(st.dictionaries(st.text("a,}/*"), st.text('/*",}\\')), st.integers(0, 5), st.sampled_from([None, 2]))
def test_a_setting_comes_out_of_whatever_the_editor_has_made_of_the_file(theirs, at, indent):
    members = list(theirs.items())
    members.insert(at, ("key", "/é"))
    text = json.dumps(dict(members), indent=indent, ensure_ascii=False)
    assert json.loads(Setting("key", "/é").removed_from(text)) == theirs


def test_an_agents_own_commands_and_an_agent_within_one_start_no_proxy(installed):
    for command in ("--version", "update"):
        assert installed.run(installed.wrapper, command).stdout == f"claude behind nothing\n{command}\n"
    inner = installed.wrapper.with_name("codex")
    done = installed.run(
        "bash", "-ic", """claude do sh -c 'echo "$TERSEWIRE_RUN"; command -v claude; "$INNER"'""", INNER=inner
    )
    url, program, said = done.stdout.splitlines()
    assert (program, said) == (f"{installed.path}/agents/claude", f"codex behind {url}")
    assert done.stderr.count("no calls to a provider") == 1


def test_the_variables_of_a_session_that_has_ended_are_not_trusted(installed):
    ended = f"http://127.0.0.1:{free_port()}"
    done = installed.run(installed.wrapper, TERSEWIRE_RUN=ended, TERSEWIRE_PROXY=ended, HTTPS_PROXY=ended)
    assert done.stdout.startswith("claude behind http") and ended not in done.stdout


@pytest.mark.parametrize("fault", ["removed", "broken", "stuck", "refusing"])
def test_the_agent_runs_whatever_has_become_of_tersewire(home, monkeypatch, fault):
    code = {"broken": "raise ImportError('no\\nsuch')", "stuck": "import time; time.sleep(999)"}.get(fault)
    if code or fault == "removed":
        monkeypatch.setattr(sys, "executable", str(home.path / "python/bin/python"))
    if code:
        subprocess.run([sys._base_executable, "-m", "venv", "--without-pip", home.path / "python"], check=True)
        (next(home.path.glob("python/lib/*/site-packages")) / "tersewire.py").write_text(code)
    home.tersewire("install", "--yes")
    if fault == "stuck":
        start = home.path / ".tersewire/start.py"
        start.write_text(start.read_text().replace("PATIENCE_SECONDS = 30", "PATIENCE_SECONDS = 0.1"))
    done = home.run(home.wrapper, "a b", HTTPS_PROXY="socks5://proxy.invalid")
    assert (done.stdout, done.returncode) == ("claude behind nothing\na b\n", 7)
    (line,) = done.stderr.splitlines()
    assert line.startswith("Tersewire: ") and line.endswith("so claude runs without it.")
    if fault != "refusing":  # which is slow, and ends as "broken" does
        shown = home.run(home.wrapper, "do", "env", **SECRETS).stdout
        assert "PATH=" in shown and "hush" not in shown


def test_uninstall_names_the_conversations_that_need_tersewire_and_keeps_them(installed, provider):
    done = installed.run(installed.wrapper, "do", *CALL, **provider.as_outer_proxy())
    assert "[30 rows]" in provider.last.results[0], done.stderr
    assert f"{BOUND_MODEL}: without it, the model may lose" in installed.tersewire("uninstall", "--yes")
    assert "1 call" in installed.tersewire("stats")


def test_doctor_says_what_no_longer_holds(home):
    def said(level):
        return " ".join(finding.text for finding in checks.installation() if finding.level == level)

    assert "tersewire install" in said("note")
    home.with_editor()
    home.tersewire("install", "--yes")
    os.environ["PATH"] = f"{home.wrapper.parent}:{os.environ['PATH']}"
    assert "claude, codex" in said("ok") and said("warning") == said("error") == ""
    home.write("agents/gemini", AGENT).chmod(0o755)
    home.write(".profile", "")
    home.write(".bashrc", (home.path / ".bashrc").read_text() + "alias claude=~/.claude/local/claude\n")
    assert all(part in said("warning") for part in ("gemini is installed", "~/.profile does not", "An alias in"))
    shutil.rmtree(home.path / ".tersewire")
    assert "Claude Code in VS Code can't start" in said("error")


@pytest.mark.skipif(not shutil.which("pwsh"), reason="needs PowerShell")
def test_the_wrapper_for_windows_passes_arguments_as_a_program_gets_them(installed):
    script = wrappers.wrapper("powershell", installed.path / ".tersewire", named("claude"), [])
    folder = installed.write("windows/claude.ps1", script).parent
    typed = "$v = 1, 2; claude mcp a,b -c:d 'e f' -- x -- -y $v; claude -p; 'piped' | claude do cat; claude -v"
    done = installed.run(
        "pwsh", "-NoProfile", "-c", typed + "; exit $LASTEXITCODE", PATH=f"{folder}:{installed.variables['PATH']}"
    )
    lines = done.stdout.splitlines()
    assert lines[:11] == ["claude behind nothing", "mcp", "a,b", "-c:d", "e f", "--", "x", "--", "-y", "1", "2"]
    assert lines[11].startswith("claude behind http") and lines[12:14] == ["-p", "piped"] and done.returncode == 7


@pytest.mark.skipif(not shutil.which("pwsh"), reason="needs PowerShell")
@pytest.mark.parametrize("ending", ["", " | Select-Object -First 1"], ids=["by itself", "stopped"])
def test_the_wrapper_for_windows_keeps_secrets_from_a_bare_agent_but_not_from_the_shell(home, ending):
    script = wrappers.wrapper("powershell", home.path / "removed", named("claude"), [])
    folder = home.write("windows/claude.ps1", script).parent
    typed = f"claude do sh -c 'echo $(env); exit 7'{ending}; $status = $LASTEXITCODE; env; exit $status"
    done = home.run("pwsh", "-NoProfile", "-c", typed, PATH=f"{folder}:{home.variables['PATH']}", **SECRETS)
    agents, *shells = done.stdout.splitlines()
    assert "runs without it" in done.stderr and (ending or done.returncode == 7)
    assert "PATH=" in agents and not any(name in agents for name in SECRETS)
    assert {f"{name}=hush" for name in SECRETS} <= set(shells)


def test_a_proxy_stays_for_what_the_agent_leaves_in_the_background(home, provider):
    import psutil

    service = home.write("service/claude", '#!/bin/sh\nread -r _ <"$HOME/pipe"; "$@"\n')
    service.chmod(0o755)
    os.mkfifo(home.path / "pipe")
    leave = "claude", "do", "sh", "-c", '"$@" >/dev/null 2>&1 & echo "$TERSEWIRE_RUN"', "sh", service, *CALL
    done = home.run(TERSEWIRE, "run", "--", *leave, **provider.as_outer_proxy())
    assert "still running in the background" in done.stderr
    waiter = eventually(
        lambda: next(
            (each for each in psutil.process_iter(["cmdline"]) if done.stdout.strip() in (each.info["cmdline"] or ())),
            None,
        )
    )
    heir = waiter.parent()
    try:
        (home.path / "pipe").write_text("go on\n")
        assert "[30 rows]" in eventually(lambda: provider.seen)[0].results[0]
        eventually(lambda: not heir.is_running() or heir.status() == psutil.STATUS_ZOMBIE)
    except AssertionError:
        heir.send_signal(signal.SIGKILL)
        raise


@pytest.mark.parametrize(("shown", "typed", "given"), [
    ("--no-daemon", ["resume"], ["--no-daemon", "resume"]),
    ("--no-daemon", ["--remote=unix://"], ["--remote=unix://"]),
    ("an older version", ["resume"], ["resume"]),
])  # fmt: skip
def test_codex_is_kept_from_its_shared_server(home, shown, typed, given):
    from tersewire.addon.launch.background import in_own_process

    home.write("agents/codex", f"#!/bin/sh\necho {shown}")
    assert in_own_process(["codex", *typed], named("codex")) == ["codex", *given]
