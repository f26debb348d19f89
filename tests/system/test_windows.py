"""What Windows does in its own way. All but the first tests need it, or Wine."""

import ctypes
import json
import os
import signal
import subprocess
import sys

import psutil
import pytest

from support.proxy import environment, eventually, tersewire
from support.talk import BODY, URL
from tersewire.system.batch_files import command_line

on_windows = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows")
AWKWARD = ["a b", 'say "hi" & echo bad', "%PATH%", "100%", "!x! ^|<>()", "", "end\\", '\\"', "é"]
CALL = f"""
import json, sys, urllib.request
request = urllib.request.Request({URL!r}, {json.dumps(BODY).encode()!r}, {{"content-type": "application/json"}})
print(json.load(urllib.request.urlopen(request))["content"][0]["text"], flush=True)
"""


@pytest.mark.parametrize(
    ("last_line", "start"),
    [
        ('"%dp0%\\lib\\agent.exe"   %*', ["lib/agent.exe"]),
        ('title %COMSPEC% & "%_prog%" --a=b "%dp0%\\lib\\cli.js" %*', ["node.exe", "--a=b", "lib/cli.js"]),
    ],
)
def test_the_program_behind_a_file_of_npms_is_started_directly(tmp_path, last_line, start):
    (tmp_path / "node.exe").touch()
    (shim := tmp_path / "agent.CMD").write_bytes(f'SET "_prog=node"\r\n{last_line}\r\n'.encode())
    wanted = [word if word.startswith("-") else str(tmp_path / word) for word in start]
    assert command_line(str(shim), ["two\nlines", *AWKWARD], lambda _name: None) == [*wanted, "two\nlines", *AWKWARD]


def test_another_batch_file_is_refused_an_argument_that_it_would_cut_short(tmp_path):
    (script := tmp_path / "agent.bat").write_text("@agent.exe %*")
    with pytest.raises(OSError, match="several lines"):
        command_line(str(script), ["two\nlines"], lambda _name: None)


@on_windows
def test_a_batch_file_on_the_path_gets_its_arguments_as_text_and_one_in_the_project_does_not_run(tmp_path):
    (folder := tmp_path / "my tools").mkdir()
    (folder / "agent.py").write_text("import json, sys; print(json.dumps(sys.argv[1:])); sys.exit(7)")
    (folder / "agent.cmd").write_text(f'@"{sys.executable}" "%~dp0agent.py" %*')
    (tmp_path / "agent.cmd").write_text("@exit /b 1")
    path = {"PATH": f"{folder};{os.environ['PATH']}"}
    is_wine = hasattr(ctypes.windll.ntdll, "wine_get_version")  # whose cmd.exe expands a % twice, however it is spelled
    words = [word for word in AWKWARD if not (is_wine and "%" in word)]
    done = tersewire("run", "--data-dir", tmp_path / "data", "--", "agent", *words, env=path, cwd=tmp_path)
    assert (json.loads(done.stdout), done.returncode) == (words, 7)


@on_windows
def test_a_call_is_shortened_and_priced_in_a_folder_that_was_open_to_everyone(tmp_path, provider):
    import win32security as security

    def allowed():
        found = security.GetNamedSecurityInfo(str(tmp_path), security.SE_FILE_OBJECT, kind).GetSecurityDescriptorDacl()
        return {security.ConvertSidToStringSid(found.GetAce(at)[-1]) for at in range(found.GetAceCount())}

    kind, everyone = security.DACL_SECURITY_INFORMATION, "S-1-1-0"
    entries = security.ConvertStringSecurityDescriptorToSecurityDescriptor(
        "D:(A;OICI;FA;;;WD)", 1
    ).GetSecurityDescriptorDacl()
    security.SetNamedSecurityInfo(str(tmp_path), security.SE_FILE_OBJECT, kind, None, None, entries, None)
    assert everyone in allowed()
    done = tersewire("run", "--data-dir", tmp_path, "--", sys.executable, "-c", CALL, env=provider.as_outer_proxy())
    assert done.stdout == "Done.\n" and "$" in done.stderr and "Faults" not in done.stderr, done.stderr
    assert "[30 rows]" in provider.last.results[0]
    assert everyone not in allowed()


@on_windows
@pytest.mark.parametrize("is_killed", [True, False])
def test_the_agents_children_end_only_if_run_is_killed(tmp_path, is_killed):
    code = "import subprocess, sys, time; sleep = [sys.executable, '-c', 'import time; time.sleep(300)']; "
    code += "print(subprocess.Popen(sleep).pid, flush=True); sys.stdin.readline()"
    main = "from tersewire.addon.cli.main import main; main()"  # with no launcher, which has a job of its own
    command = [sys.executable, "-c", main, "run", "--data-dir", tmp_path, "--", sys.executable, "-c", code]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment()) as run:
        child = psutil.Process(int(run.stdout.readline()))
        run.kill() if is_killed else run.stdin.close()
        run.wait(90)
        if is_killed:
            eventually(lambda: not child.is_running())
        else:
            child.kill()  # which raises if it has ended


@on_windows
def test_ctrl_c_is_the_agents_and_the_proxy_outlives_it(tmp_path, provider):
    code = f"import os, time\ntry: os.kill(0, {signal.CTRL_C_EVENT:d}); time.sleep(60)\n"
    code += f"except KeyboardInterrupt: exec({CALL!r})"
    done = tersewire(
        *("run", "--data-dir", tmp_path, "--", sys.executable, "-c", code + "; sys.exit(5)"),
        env=provider.as_outer_proxy(),
        creationflags=subprocess.CREATE_NO_WINDOW,  # a console of its own
    )
    assert (done.stdout, done.returncode) == ("Done.\n", 5) and "$" in done.stderr, done.stderr
