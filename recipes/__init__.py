"""One recipe a client: how it is sent through the proxy, and what is known not to work."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from pathlib import Path, PurePath
from string import Template

import yaml

from tersewire import UserError

_FOLDER = Path(__file__).parent
_PACKAGE_RUNNERS = ("npx", "bunx", "pnpx", "uvx")


class UnknownRecipeError(UserError):
    """The message says what to give."""


@dataclass(frozen=True)
class Recipe:
    name: str
    title: str
    tried: str  # the version, or "untried"
    start: str
    commands: Sequence[str] = ()  # the programs and packages for which `run` picks this recipe
    hosts: Sequence[str] = ()
    reads: Sequence[str] = ()  # which of the variables that `run` sets matter to this client
    variables: Mapping[str, str] = field(default_factory=dict)  # set as well, unless the user has set them
    upstream_variables: Mapping[str, str] = field(default_factory=dict)  # base URLs, each with the ending that it needs
    upstream_arguments: Sequence[str] = ()  # for a client that reads no variable; ${NAME} is a base URL of ours
    direct: Sequence[str] = ()  # first arguments that call no model. `install` wraps the agents that list these
    own_process_flag: str = ""  # keeps the agent from handing its work to a background service
    service_arguments: Sequence[str] = ()  # those that need the service
    own_refreshes: Sequence[str] = ()  # flags and variables with which it keeps the cache warm by itself
    node_preload: str = ""  # a file beside the recipe
    agent_headers: Sequence[str] = ()  # each "header: regex"; a request that matches one is the agent's own
    compaction: str = ""  # how to have it compact at ${tokens}, which is ${share} of a million
    compaction_margin: int = 0  # it compacts so many tokens short of that setting
    mcp: str = ""
    limits: Sequence[str] = ()

    @property
    def status(self) -> str:
        return self.tried if self.tried == "untried" else f"tried with {self.tried}"

    def compacting_at(self, tokens: int) -> str:
        tokens += self.compaction_margin
        return Template(self.compaction).substitute(tokens=tokens, share=tokens / 1e6)

    def environment(self, environ: Mapping[str, str]) -> dict[str, str]:
        variables = {name: value for name, value in self.variables.items() if name not in environ}
        if self.node_preload:
            quoted = json.dumps(str(_FOLDER / self.node_preload), ensure_ascii=False)
            variables["NODE_OPTIONS"] = f"--require {quoted} {environ.get('NODE_OPTIONS', '')}".strip()
        return variables

    def refreshes_itself(self, command: Sequence[str], environ: Mapping[str, str]) -> bool:
        given = dict(pairwise(piece for word in command for piece in word.split("=", 1)))
        return any(given.get(name, environ.get(name, "")).strip() not in ("", "0") for name in self.own_refreshes)

    def position_in(self, command: Sequence[str]) -> int | None:
        """Of the word that names this client."""
        return next((at for at, word in enumerate(command) if _names(word) & {*self.commands}), None)

    def pointed_at_upstream(self, command: Sequence[str], base_urls: Mapping[str, str]) -> list[str]:
        """The command, with the arguments that give it our base URL."""
        if not self.upstream_arguments:
            return list(command)
        if (at := self.position_in(command)) is None:
            needed = " ".join(self.upstream_arguments)
            raise UnknownRecipeError(
                f"{self.title} reads no base URL from its environment, so its calls would not go to the upstream. "
                f"Name it in the command, or leave out --recipe and have your script pass it: {needed}"
            )
        arguments = [Template(argument).substitute(base_urls) for argument in self.upstream_arguments]
        return [*command[: at + 1], *arguments, *command[at + 1 :]]


@cache
def catalogue() -> dict[str, Recipe]:
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    files = sorted(_FOLDER.glob("*.yaml"))
    return {file.stem: Recipe(file.stem, **yaml.load(file.read_bytes(), loader)) for file in files}


def named(name: str) -> Recipe:
    """By its own name, or by its client's command."""
    if recipe := catalogue().get(name.strip().lower()) or for_command([name.strip()]):
        return recipe
    raise UnknownRecipeError(f"No recipe is named {name!r}. There are: {', '.join(catalogue())}.")


def for_user_agent(user_agent: str) -> Recipe | None:
    for recipe in catalogue().values():
        for name, _, rule in (each.partition(": ") for each in recipe.agent_headers):
            if name == "user-agent" and re.search(rule, user_agent):
                return recipe
    return None


def for_command(command: Sequence[str]) -> Recipe | None:
    names = [command[0].lower(), _program(command[0])]
    if names[1] in _PACKAGE_RUNNERS:
        package = next((word for word in command[1:] if not word.startswith("-")), "")
        names.insert(0, package[:1] + package[1:].partition("@")[0])  # without its version
    return next((recipe for name in names for recipe in catalogue().values() if name in recipe.commands), None)


def _program(word: str) -> str:
    return re.sub(r"\.(?:exe|cmd|bat)$", "", PurePath(word).name.lower())


def _names(word: str) -> set[str]:
    """As a program, or as a package with a version."""
    return {_program(word), word[:1] + word[1:].partition("@")[0]}
