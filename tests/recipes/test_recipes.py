import re

import pytest
from click.testing import CliRunner

from tersewire.addon.cli.main import main
from tersewire.addon.launch.environment import proxy_variables
from tersewire.addon.proxy.hosts import parse_host
from tersewire.certs.bundles import trust_variables
from tersewire.recipes import catalogue, for_command


@pytest.mark.parametrize("name", catalogue())
def test_a_recipe_is_sound_and_prints(name, tmp_path):
    recipe = catalogue()[name]
    assert re.fullmatch(r"untried|\d.*", recipe.tried)
    assert [parse_host(host) for host in recipe.hosts] == list(recipe.hosts)
    assert set(recipe.reads) <= set(proxy_variables({}, "http://127.0.0.1:9000", trust_variables(tmp_path, b"", {})))
    assert all(re.compile(rule.split(": ", 1)[1]) for rule in recipe.agent_headers)
    assert all(for_command([command]) is recipe for command in recipe.commands)
    printed = CliRunner().invoke(main, ["recipes", name.upper()]).output
    assert recipe.title in printed
    assert recipe.start.splitlines()[0] in printed


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("/opt/bin/claude -p hi", "claude-code"),
        ("npx -y @openai/codex@latest exec", "codex"),
        ("uvx aider-chat", "aider"),
        ("npx tsx agent.ts", "node-sdks"),
        ("npx", "node-sdks"),
        ("python claude", None),
    ],
)
def test_the_recipe_goes_by_the_command(command, name):
    assert getattr(for_command(command.split()), "name", None) == name


@pytest.mark.parametrize(
    ("arguments", "variable", "does"),
    [
        ("--cache-prompts", "", False),
        ("--cache-keepalive-pings 3", "", True),
        ("--cache-keepalive-pings=3 app.py", "", True),
        ("--cache-keepalive-pings 0", "", False),
        ("", "2", True),
    ],
)
def test_whether_aider_keeps_its_own_cache_warm(arguments, variable, does):
    environ = {"AIDER_CACHE_KEEPALIVE_PINGS": variable}
    assert catalogue()["aider"].refreshes_itself(["aider", *arguments.split()], environ) == does


def test_an_unknown_name_lists_the_recipes():
    result = CliRunner().invoke(main, ["recipes", "clod"])
    assert result.exit_code == 1
    assert "claude-code" in result.output
