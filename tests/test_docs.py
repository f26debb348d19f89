"""The manual's commands, examples and links."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest

from support.proxy import TERSEWIRE, environment, free_port
from tersewire.addon.cli.main import VERBS, main

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text() for path in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))}
MANUAL = "\n".join(PAGES.values())
# The others start a server or an agent, download, or need an argument of the reader's. Each has tests of its own.
RUNS_AS_WRITTEN = re.compile(
    r"(git log.*\| )?tersewire (compress --|stats|doctor$|recipes|cert path|keys create|\w+ list)|eval"
)


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", MANUAL, re.DOTALL | re.MULTILINE)


def shell_lines():
    return [line.partition(" #")[0].strip() for block in blocks("sh") for line in block.splitlines()]


def test_every_command_is_in_the_manual():
    assert [verb for verb in VERBS if f"tersewire {verb}" not in MANUAL] == []


def test_every_command_and_flag_in_the_manual_exists():
    mentions = [*shell_lines(), *re.findall(r"`(tersewire [^`]+)`", MANUAL)]
    lines = [found for mention in mentions for found in re.findall(r"(?<![\w/.])tersewire (?!-- )([^|&>)]+)", mention)]
    assert len(lines) > 40
    for line in lines:
        command, words = main, shlex.split(line.partition(" -- ")[0])
        while words and isinstance(command, click.Group) and not words[0].startswith("-"):
            command = command.get_command(None, words.pop(0))
            assert command, line
        if command.name == "mitmdump":  # its flags are mitmproxy's
            continue
        known = {"--help", *(flag for param in command.params for flag in (*param.opts, *param.secondary_opts))}
        assert {word for word in words if re.match(r"--?[a-z]", word)} <= known, line


def test_the_commands_that_need_nothing_run_as_written(tmp_path):
    lines = [line for line in dict.fromkeys(shell_lines()) if RUNS_AS_WRITTEN.match(line)]
    assert len(lines) > 8
    variables = environment(HOME=tmp_path)
    variables["PATH"] = f"{Path(TERSEWIRE).parent}:{variables['PATH']}"
    for line in lines:
        line = line.replace("tersewire env", f"tersewire env --port {free_port()}")  # it would ask whoever has 8080
        done = subprocess.run(["sh", "-c", line], env=variables, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, (line, done.stdout, done.stderr)


@pytest.mark.parametrize("code", blocks("python"), ids=lambda code: code.split("\n")[0])
def test_python_examples_run(code):
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_links_lead_somewhere():
    for page, text in (PAGES | {path: path.read_text() for path in ROOT.glob("*.md")}).items():
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            target = (page.parent / file).resolve() if file else page
            assert target.exists(), (page.name, file)
            headings = re.findall(r"^#+ (.+)", PAGES.get(target, ""), re.MULTILINE)
            assert not anchor or anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings], (
                anchor
            )
