"""One recipe a client: how it is sent through the proxy, and what is known not to work."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path, PurePath

import yaml

_FOLDER = Path(__file__).parent
_PACKAGE_RUNNERS = ("npx", "bunx", "pnpx", "uvx")


class UnknownRecipeError(LookupError):
    """The message lists the recipes."""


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
    node_preload: str = ""  # a file beside the recipe
    agent_headers: Sequence[str] = ()  # each "header: regex"; a request that matches one is the agent's own
    mcp: str = ""
    limits: Sequence[str] = ()

    @property
    def status(self) -> str:
        return self.tried if self.tried == "untried" else f"tried with {self.tried}"

    def environment(self, environ: Mapping[str, str]) -> dict[str, str]:
        variables = {name: value for name, value in self.variables.items() if name not in environ}
        if self.node_preload:
            quoted = json.dumps(str(_FOLDER / self.node_preload), ensure_ascii=False)
            variables["NODE_OPTIONS"] = f"--require {quoted} {environ.get('NODE_OPTIONS', '')}".strip()
        return variables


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


def for_command(command: Sequence[str]) -> Recipe | None:
    names = [command[0].lower(), PurePath(command[0]).name.lower()]
    if names[1] in _PACKAGE_RUNNERS:
        package = next((word for word in command[1:] if not word.startswith("-")), "")
        names.insert(0, package[:1] + package[1:].partition("@")[0])  # without its version
    return next((recipe for name in names for recipe in catalogue().values() if name in recipe.commands), None)
