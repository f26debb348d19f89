"""Whatever a release offered, every later one offers. Add lines to surface.txt; never take one out."""

import inspect
from pathlib import Path
from types import SimpleNamespace

import click

from tersewire.addon.cli.main import main
from tersewire.addon.control.app import endpoints
from tersewire.addon.control.mcp_server.server import TOOLS
from tersewire.addon.proxy.addons import addons
from tersewire.engines import blocks, contract, registry

PUBLIC = (
    *(blocks.Block, blocks.Call, contract.Engine, contract.Outcome, contract.Skipped, contract.Validation),
    *(contract.Engine.apply, contract.Engine.config_schema, contract.Engine.validate_config),
    *(registry.get, registry.ids, registry.register, registry.unregister),
)


def python_names():
    for each in PUBLIC:
        name = f"python {each.__module__}.{each.__qualname__}"
        parameters = list(inspect.signature(each).parameters.values())
        yield f"{name} needs {sum(p.default is p.empty for p in parameters)}"
        yield from (f"{name} {place} {parameter.name}" for place, parameter in enumerate(parameters))
    yield from (f"python Kind.{kind.name}" for kind in blocks.Kind)
    yield from (
        f"python Context.{name}"
        for name in ("model", "data_dir", "project_dir", "dry_run")
        if hasattr(contract.Context(), name)
    )
    yield from (f"engine {name}" for name in registry.ids())


def flags(command=main, name="tersewire"):
    yield name
    yield from (f"{name} {flag}" for param in command.params for flag in param.opts if flag.startswith("-"))
    for verb in command.list_commands(None) if isinstance(command, click.Group) else ():
        yield from flags(command.get_command(None, verb), f"{name} {verb}")


def mitmproxy_options():
    names = []
    for addon in addons():
        if hasattr(addon, "load"):
            addon.load(SimpleNamespace(add_option=lambda name, *_, **__: names.append(f"option {name}")))
    return names


def control_port():
    yield from (f"route {endpoint.method} {endpoint.path}" for endpoint in endpoints())
    for tool in TOOLS.values():
        yield f"tool {tool.name}"
        yield from (f"tool {tool.name} {name}" for name in tool.arguments.model_json_schema()["properties"])


def surface():
    return [*python_names(), *flags(), *mitmproxy_options(), *control_port()]


def test_nothing_released_is_gone_and_nothing_new_is_unlisted():
    assert sorted(surface()) == sorted(Path(__file__).with_name("surface.txt").read_text().splitlines())
