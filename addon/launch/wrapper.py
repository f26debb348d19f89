"""`run`: the proxy for as long as one command runs."""

import asyncio
import os
import pickle
import socket
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import click

from tersewire.addon.bill.wording import counted, printable
from tersewire.addon.launch import (
    RUN_VARIABLE,
    SERVER_VARIABLE,
    LaunchError,
    NoRoomError,
    agent_started,
    background,
    environment,
)
from tersewire.addon.launch.install.start import SECRET_VARIABLES
from tersewire.addon.launch.logs import log_to_file
from tersewire.addon.launch.proxy import Launch, Proxy, started
from tersewire.addon.launch.team import Team, TeamLink
from tersewire.addon.launch.witness import Witness
from tersewire.addon.proxy.addons import addons
from tersewire.addon.proxy.flow_files import FlowFiles
from tersewire.addon.proxy.gate import Gate
from tersewire.addon.proxy.interception import Interception
from tersewire.certs.bundles import trust_variables
from tersewire.recipes import Recipe
from tersewire.system import find_program, run_child, sockets

# What shells exit with.
_NOT_RUNNABLE, _NOT_FOUND = 126, 127
_REFRESHING = "Tersewire: on an API key only, paid refreshes keep Claude's cache warm; --no-keep-warm stops them."
_USERS_UNKNOWN = "This system does not say which user holds a connection."
_ONLY_WATCHING = (
    "Tersewire is only watching, since Claude Code stamps a subscription's requests. "
    "To shorten them all the same, choose a mode: --mode stacked."
)


async def run(launch: Launch, command: Sequence[str], recipe: Recipe | None, team: Team | None) -> int:
    """The command's exit code, or minus the signal that killed it. If it can't start, this exits as a shell would."""
    if recipe:
        launch = replace(launch, hosts=[*launch.hosts, *recipe.hosts], agent_headers=recipe.agent_headers)
        if recipe.refreshes_itself(command, os.environ):
            launch = replace(launch, keep_warm=False)
    if launch.web:
        launch = replace(launch, mitmproxy_options=[f"web_port={_free_port()}", *launch.mitmproxy_options])
    log_to_file(launch.data_dir)
    if not sockets.working_lookup():  # the gate would refuse each of the agent's calls
        if team or launch.upstream or launch.max_dollars is not None:
            raise LaunchError(_USERS_UNKNOWN)
        return await _run_bare(command, _USERS_UNKNOWN)
    if team:
        return await _through_team(launch, command, recipe, team)
    return await _through_own_proxy(launch, command, recipe)


async def _through_own_proxy(launch: Launch, command: Sequence[str], recipe: Recipe | None) -> int:
    launch, ours = replace(launch, ends_with_agent=True), addons(starts_warm=False)
    interception = next(addon for addon in ours if isinstance(addon, Interception))
    witness = Witness(launch, interception.is_provider)
    try:
        async with started(launch, [*ours, witness]) as proxy:
            for problem in _skipped_filters(proxy, launch):
                _say(printable(f"Tersewire: {problem}"))
            lifecycle = proxy.addon("rewriter")
            tab = lifecycle.parts.accountant.tab
            tab.cap, tab.say = launch.max_dollars, _say
            port, status = proxy.port, await _run_behind(proxy, launch, command, recipe)
    except NoRoomError as error:
        if launch.upstream or launch.max_dollars is not None:  # or its calls would go elsewhere, or have no cap
            raise
        return await _run_bare(command, str(error))
    left = None if tab.cap is None else max(tab.cap - tab.total.bill_after, 0)
    _hand_over(replace(launch, max_dollars=left), port, recipe, None)
    if lifecycle.calls.watched:
        _say(_ONLY_WATCHING)
    line = lifecycle.parts.accountant.summary()  # It names the faults too.
    _say(line if tab.overrun() else f"{line} {witness.advice(lifecycle.calls.count)}".rstrip())
    return status


async def _through_team(asked: Launch, command: Sequence[str], recipe: Recipe | None, team: Team) -> int:
    launch = replace(
        asked,
        hosts=[*asked.hosts, *team.hosts],
        upstream=team.url if team.is_reverse else None,
        also_trusted=team.certificates,
    )
    interception = Interception()
    witness = Witness(launch, interception.is_provider)
    link = TeamLink(team, lambda flow: interception.is_for_provider(flow) and witness.is_agents(flow.request))
    async with started(launch, [Gate(dict), interception, witness, link, FlowFiles()]) as proxy:
        port, status = proxy.port, await _run_behind(proxy, launch, command, recipe)
    _hand_over(asked, port, recipe, team)
    project = f", for the project {launch.project}" if launch.project else ""
    line = f"Tersewire: {counted(link.calls, 'call')} went to {team.url} as {team.person}{project}."
    _say(printable(f"{line} {link.problem or witness.advice(link.calls)}".rstrip()))
    return status


async def _run_behind(proxy: Proxy, launch: Launch, command: Sequence[str], recipe: Recipe | None) -> int:
    url, keyring = f"http://127.0.0.1:{proxy.port}", proxy.keyring
    variables = environment.control_variables(launch.data_dir, proxy.control.number if proxy.control else None)
    variables[RUN_VARIABLE] = url
    command = background.in_own_process(command, recipe) if recipe else command
    if launch.upstream:
        variables |= environment.reverse_variables(os.environ, url, recipe.upstream_variables if recipe else None)
        command = recipe.pointed_at_upstream(command, variables) if recipe else command
    else:
        trust = trust_variables(keyring.folder, keyring.certificates, os.environ)
        variables |= environment.proxy_variables(os.environ, url, trust, launch.hosts)
    if launch.web:
        _say(f"mitmweb: {proxy.addon('webauth').web_url}")
    if launch.ends_with_agent and _may_refresh(proxy, recipe) and find_program(command[0]):
        _say(_REFRESHING)
    inherited = {name: value for name, value in os.environ.items() if name != SERVER_VARIABLE}
    return await _run(command, inherited | variables | (recipe.environment(os.environ) if recipe else {}))


def _hand_over(launch: Launch, port: int, recipe: Recipe | None, team: Team | None) -> None:
    if recipe and background.hand_over(launch, port, recipe, team):
        _say(f"Tersewire: {recipe.title} is still running in the background, so a proxy stays until that ends.")


async def _run_bare(command: Sequence[str], cause: str) -> int:
    _say(f"Tersewire: {cause} {command[0]} runs without the proxy, so nothing is saved.")
    return await _run(command, os.environ)


async def _run(command: Sequence[str], environ: Mapping[str, str]) -> int:
    try:
        agent_started.set()
        return await run_child(command, {name: environ[name] for name in environ if name not in SECRET_VARIABLES})
    except OSError as error:
        agent_started.clear()
        missing = isinstance(error, FileNotFoundError)
        _say(f"Tersewire: can't run {command[0]}: {'command not found' if missing else error.strerror}.")
        raise SystemExit(_NOT_FOUND if missing else _NOT_RUNNABLE) from error


def _may_refresh(proxy: Proxy, recipe: Recipe | None) -> bool:
    settings = proxy.addon("rewriter").parts.settings.current()
    may_call_claude = not (recipe and recipe.hosts) or "api.anthropic.com" in recipe.hosts
    return may_call_claude and settings.enabled and settings.cache.keep_warm


def _skipped_filters(proxy: Proxy, launch: Launch) -> list[str]:
    """The proxy logs these too, but nobody reads the log of a run."""
    if not Path(".rtk").is_dir():
        return []
    from tersewire.engines.rtk import RtkConfig
    from tersewire.engines.rtk.library import diagnostics

    settings = proxy.addon("control").get_parts().settings.current()
    return diagnostics(launch.data_dir, Path.cwd(), RtkConfig.model_validate(settings.rtk_config))


def _say(line: str) -> None:
    with suppress(OSError):  # The terminal may be gone, and the exit code is still the child's.
        click.echo(line, err=True)


def _free_port() -> int:
    """mitmweb's link names the port that it was given, so it can't be given 0."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


if __name__ == "__main__":  # the second run, to which `background.hand_over` gives the port
    asyncio.run(run(*pickle.load(sys.stdin.buffer)))
