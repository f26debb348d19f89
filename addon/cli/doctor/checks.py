"""Checks of the set-up as it stands. They create nothing where nothing is yet."""

import os
import re
import shutil
import socket
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from tersewire.addon.cli.install import short
from tersewire.addon.control.discovery import running_port
from tersewire.addon.launch import RUN_VARIABLE, LaunchError, team_note
from tersewire.addon.launch.environment import unlisted_base_urls
from tersewire.addon.launch.install import places, plans, wrappers
from tersewire.addon.launch.install.edits import Line, Setting, codec_of
from tersewire.addon.launch.outer_proxy import OuterProxy
from tersewire.addon.proxy.hosts import PROVIDER_HOSTS
from tersewire.addon.settings import LiveSettings
from tersewire.addon.settings.modes import MODES
from tersewire.addon.settings.plan import Target
from tersewire.addon.settings.planner import Planner
from tersewire.addon.store import Store, StoreError
from tersewire.certs.keyring import Keyring
from tersewire.engines import registry
from tersewire.recipes import catalogue

_LOW_SPACE_BYTES = 100 * 2**20
_AGAIN = "Run `tersewire install` again."
_SIGNED = (
    "Calls signed with AWS SigV4 pass untouched, since any change would break the signature. "
    "With a Bedrock API key (AWS_BEARER_TOKEN_BEDROCK) they are compressed."
)


class Finding(NamedTuple):
    level: Literal["ok", "note", "warning", "error"]  # only an error fails the command
    text: str
    fix: str = ""


def connection(data_dir: Path) -> Iterator[Finding]:
    yield _authority(data_dir)
    if note := team_note(os.environ):
        yield Finding("note", note)
    try:
        if outer := OuterProxy.from_environment(os.environ):
            yield Finding("ok", "Connections go on through your proxy at {}:{}.".format(*outer.address))
    except LaunchError as error:
        yield Finding("error", str(error))
    yield from (Finding("error", advice) for advice in unlisted_base_urls(os.environ))
    for recipe in catalogue().values():
        if recipe.agent_headers and (command := next(filter(shutil.which, recipe.commands), None)):
            yield Finding("ok", f"{recipe.title} is installed: tersewire run -- {command} (recipe {recipe.status}).")
    yield Finding("note", _SIGNED)


def _authority(data_dir: Path) -> Finding:
    if not (data_dir / "ca").is_dir():
        return Finding("ok", "The CA will be made on first use.")
    try:
        return Finding("ok", f"The CA's certificate is {Keyring(data_dir, PROVIDER_HOSTS).certificate_file()}.")
    except OSError as error:
        return Finding("error", str(error))


def installation() -> Iterator[Finding]:
    """Whether what `tersewire install` set up still holds."""
    plan, folder = plans.installation(None), places.folder()
    missing = [change.place for change in plan.changes]
    in_place = [place for place in plan.covered if place not in missing]
    editors_wrapper = folder / wrappers.EDITORS_WRAPPER
    for place in in_place:
        if isinstance(place.addition, Setting) and not os.access(editors_wrapper, os.X_OK):
            fix = "Run `tersewire install` again, or `tersewire uninstall`."
            yield Finding("error", f"{place.title} can't start, since {short(editors_wrapper)} is gone.", fix)
    if not plans.Record.path().exists():
        yield Finding("note", "Agents go through Tersewire only under `run`. `tersewire install` makes that lasting.")
        return
    new = [name for name in plan.agents if not any(folder.glob(f"bin/{name}*"))]
    for name in new:
        yield Finding("warning", f"{name} is installed, but has no wrapper.", _AGAIN)
    if (plan.files or plan.stale) and not new:
        yield Finding("warning", "The wrappers are damaged, or are those of another version or copy.", _AGAIN)
    elif titles := ", ".join(dict.fromkeys(place.title for place in in_place)):
        wrapped = ", ".join(name for name in plan.agents if name not in new) or "no command"
        yield Finding("ok", f"There are wrappers for {wrapped}. They are set up for {titles}.")
    for place in missing:
        yield Finding("warning", f"{short(place.path)} does not send {place.title} through Tersewire.", _AGAIN)
    for place, cause in plan.by_hand:
        yield Finding("warning", f"{short(place.path)} was left alone, since {cause}.", f"It needs: {place.addition}")
    for place in (place for place in in_place if isinstance(place.addition, Line) and place.path.exists()):
        content = place.path.read_bytes()
        for name in plan.agents:
            if re.search(
                rf"(?im)^\s*(?:set-)?alias {name}[= ]['\"]?[^\s'\"]*[/\\]", content.decode(*codec_of(content))
            ):
                text = f"An alias in {short(place.path)} names {name} by its path, and so passes the wrapper by."
                yield Finding("warning", text, f"Have it say plain `{name}`, and put that program's folder on PATH.")
    yield from (Finding("note", f"Not covered: {title}, since {cause}.") for title, cause in plan.uncovered)
    if plan.agents and str(folder / "bin") not in os.get_exec_path() and RUN_VARIABLE not in os.environ:
        yield Finding("warning", "This terminal does not have the wrappers on its PATH.", "Open a new one.")


def ports(data_dir: Path, port: int, control_port: int) -> Iterator[Finding]:
    if running := running_port(data_dir):
        yield Finding("ok", f"Tersewire is running on this data folder, with control port {running.number}.")
        return
    for number, option in ((port, "--port"), (control_port, "--control-port")):
        try:
            socket.create_server(("127.0.0.1", number)).close()
            yield Finding("ok", f"Port {number} is free, for the {option} of `serve`.")
        except OSError as error:
            fix = f"Give `tersewire serve` another {option}. `tersewire run` finds free ports by itself."
            yield Finding("warning", f"Port {number} can't be opened: {os.strerror(error.errno or 0)}.", fix)


def storage(store: Store) -> Iterator[Finding]:
    folder = next(path for path in (store.data_dir, *store.data_dir.parents) if path.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK | os.X_OK):
        yield Finding("error", f"{folder} is no folder that you can write to.", "Give another --data-dir.")
        return
    if (free := shutil.disk_usage(folder).free) < _LOW_SPACE_BYTES:
        yield Finding("warning", f"The disk has {free / 1e6:.0f} MB free.", "Free some: a full store stops the saving.")
    name, file = store.database.name, store.file
    if not store.database.exists():
        yield Finding("ok", f"{name} will be made on first use.")
        return
    try:
        if file and (damage := file.check()):
            yield Finding("error", f"{name} is damaged: {damage}", STORE_FIXES["store_damaged"])
        else:
            with store.database.write("doctor"):
                size = f", and holds {file.path.stat().st_size / 1e6:,.1f} MB" if file else ""
            yield Finding("ok", f"{name} is sound{size}.")
    except StoreError as error:
        yield Finding("error", str(error), STORE_FIXES.get(error.kind, STORE_FIXES["store_error"]))
    for aside in file.set_aside_files() if file else ():
        if aside.name[-1].isdigit():
            fix = "Delete it if you don't need it."
            yield Finding("warning", f"A damaged store was set aside as {aside.name}.", fix)


STORE_FIXES = {
    "store_locked": "Nothing, if the machine was very busy then. If it goes on, a program such as a database browser "
    "may be holding the store open for writing.",
    "store_full": "Free disk space, or run `tersewire purge`.",
    "store_read_only": "Make the data folder and its files writable, or give another --data-dir.",
    "store_damaged": "Tersewire keeps what is intact. Check the disk, and keep the data folder off network drives.",
    "store_at_limit": "Raise maxStoreMegabytes if you resume conversations that it deleted.",
    "store_unreachable": "Check that PostgreSQL runs, and the host, name, user and password in its URL.",
    "store_gap": "Nothing, if PostgreSQL was restarted on purpose. Otherwise see its log.",
    "store_too_new": "Upgrade Tersewire, or give another --data-dir.",
    "store_upgrade_waits": "Stop the older Tersewire, or whatever else has the database open.",
    "store_other_key": "Set TERSEWIRE_SEALING_KEY to the same secret on every replica. Calls are not affected.",
    "store_error": "Check the data folder's permissions and its disk.",
}


def settings(live: LiveSettings) -> Iterator[Finding]:
    plan = live.plan(Target())
    engines = ", ".join(step.engine.id for step in plan.steps) or "nothing"
    yield Finding("ok", f"The settings are valid. By default {plan.combo_id or plan.mode} runs {engines}.")
    yield from (Finding("warning", warning) for warning in live.state().warnings)
    if unavailable := live.store.faults.snapshot().get("engine_unavailable"):
        yield Finding("error", f"An engine can't be loaded: {unavailable[1]}", "Install Tersewire again.")
    for failure in registry.load_failures():
        yield Finding("error", failure, "Mend or uninstall the package that adds it.")


def filters(planner: Planner, data_dir: Path, project_dir: Path) -> Iterator[Finding]:
    from tersewire.engines.rtk import RtkConfig
    from tersewire.engines.rtk.library import diagnostics

    found = diagnostics(data_dir, project_dir, RtkConfig.model_validate(planner.settings.rtk_config))
    for problem in found:
        yield Finding("warning", problem, "Correct it, or trust the file: see `tersewire filters`.")
    if not found:
        yield Finding("ok", "All filters load.")


def rule_packs(data_dir: Path) -> Iterator[Finding]:
    from tersewire.engines.caveman import language_packs

    packs = language_packs(data_dir)
    yield Finding("ok", f"Caveman has rules for {', '.join(packs['languages'])}.")
    for each in packs["diagnostics"]:
        yield Finding("error", f"{each['path']}: {each['message']}", "Correct or remove the file.")


def model(planner: Planner, data_dir: Path) -> Iterator[Finding]:
    from tersewire.engines.llmlingua import LlmlinguaConfig, model_status

    status = model_status(LlmlinguaConfig.model_validate(planner.settings.llmlingua), data_dir)
    text = f"The LLMLingua-2 model {status.name} is {status.state}"
    if status.state == "ready":
        yield Finding("ok", f"{text}.")
    elif _needs_model(planner):
        yield Finding("error", f"{text}, so prose passes unpruned.", status.advice)
    else:
        yield Finding("ok", f"{text}, and these settings don't need it.")


def _needs_model(planner: Planner) -> bool:
    running = {step.engine.id for step in planner.plan(Target()).steps}
    running |= {step.engine for combo in planner.combos for step in combo.pipeline}
    running |= {step.engine for mode in planner.settings.combo_overrides.values() for step in MODES[mode].pipeline}
    return "llmlingua" in running or ("ultra" in running and planner.settings.ultra_engine == "slm")
