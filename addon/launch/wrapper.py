"""`run`: the proxy for as long as one command runs."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from tersewire.addon.launch import environment
from tersewire.addon.launch.child import run_child
from tersewire.addon.launch.logs import log_to_file
from tersewire.addon.launch.proxy import Launch, Proxy, started
from tersewire.addon.launch.witness import Witness
from tersewire.addon.store.folders import make_private
from tersewire.recipes import Recipe

if TYPE_CHECKING:
    from tersewire.addon.runtime import Runtime

# What shells exit with.
_NOT_RUNNABLE, _NOT_FOUND = 126, 127


async def run(launch: Launch, command: Sequence[str], recipe: Recipe | None, say: Callable[[str], None]) -> int:
    """The command's exit code, or minus the signal that killed it."""
    if recipe:
        launch = replace(launch, hosts=[*launch.hosts, *recipe.hosts], agent_headers=recipe.agent_headers)
    log_to_file(make_private(launch.data_dir))
    witness = Witness(launch.agent_headers)
    async with started(launch, witness) as proxy:
        environ = {**os.environ, **_variables(launch, proxy), **(recipe.environment(os.environ) if recipe else {})}
        try:
            status = await run_child(command, environ)
        except OSError as error:
            missing = isinstance(error, FileNotFoundError)
            say(f"Tersewire: can't run {command[0]}: {'command not found' if missing else error.strerror}.")
            return _NOT_FOUND if missing else _NOT_RUNNABLE
        runtime = proxy.addon("rewriter").runtime
    say(_exit_line(runtime, witness, launch))
    return status


def _variables(launch: Launch, proxy: Proxy) -> dict[str, str]:
    control = environment.control_variables(launch.data_dir, proxy.control_port)
    if launch.upstream:
        return control | environment.reverse_variables(os.environ, proxy.port)
    return control | environment.proxy_variables(os.environ, proxy.port, launch.data_dir, launch.hosts)


def _exit_line(runtime: "Runtime", witness: Witness, launch: Launch) -> str:
    line = runtime.accountant.summary()  # It names the faults too.
    if witness.unverified:
        return f"{line} {witness.unverified}"
    if not runtime.provider_calls:
        return f"{line} {witness.likely_cause({} if launch.upstream else os.environ, launch.hosts)}"
    return line
