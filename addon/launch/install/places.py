"""What `install` finds on this machine: the agents, the shells' start-up files, and the editors."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import platformdirs

from tersewire import system
from tersewire.addon.launch import output_of
from tersewire.addon.launch.install.edits import Line, Setting
from tersewire.addon.launch.install.wrappers import EDITORS_WRAPPER
from tersewire.recipes import Recipe, catalogue

# The same on every machine, so that start-up files can be shared, and harmless where Tersewire is not installed.
_SH = Line('[ ! -f "$HOME/.tersewire/init.sh" ] || . "$HOME/.tersewire/init.sh"')
_FISH = Line('not test -f "$HOME/.tersewire/init.fish"; or source "$HOME/.tersewire/init.fish"')
_POWERSHELL = Line('if (Test-Path -LiteralPath "$HOME/.tersewire/init.ps1") { . "$HOME/.tersewire/init.ps1" }')
_PATIENCE_SECONDS = 15

# Each with the folder in HOME that holds its extensions, and the name of its folder of settings.
_EDITORS = {
    "VS Code": (".vscode", "Code"),
    "VS Code Insiders": (".vscode-insiders", "Code - Insiders"),
    "VSCodium": (".vscode-oss", "VSCodium"),
    "Cursor": (".cursor", "Cursor"),
    "Windsurf": (".windsurf", "Windsurf"),
    "VS Code's server": (".vscode-server", ""),
    "Cursor's server": (".cursor-server", ""),
}
_NO_SETTING = "it has no setting for a wrapper"
_OTHER_EXTENSIONS = {
    "openai.chatgpt": ("Codex", "its one such setting is meant for Codex's developers, and replaces its own program"),
    "github.copilot": ("GitHub Copilot", _NO_SETTING),
    "google.geminicodeassist": ("Gemini Code Assist", _NO_SETTING),
    "saoudrizwan.claude-dev": ("Cline", _NO_SETTING),
    "rooveterinaryinc.roo-cline": ("Roo Code", _NO_SETTING),
    "kilocode.kilo-code": ("Kilo Code", _NO_SETTING),
    "continue.continue": ("Continue", _NO_SETTING),
}
_OTHER_EDITORS = {"zed": "Zed's agents", "cursor": "Cursor's own agent", "windsurf": "Windsurf's own agent"}


class Place(NamedTuple):
    title: str
    path: Path
    addition: Line | Setting


class Uncovered(NamedTuple):
    title: str
    cause: str


def folder() -> Path:
    """Apart from the data folder, which may be deleted while an editor still starts its agent from here."""
    return Path.home() / ".tersewire"


def wrappable() -> dict[str, Recipe]:
    return {recipe.commands[0]: recipe for recipe in catalogue().values() if recipe.direct}


def agents() -> dict[str, str]:
    """Each command that is installed, with its program."""
    ours = os.path.realpath(folder() / "bin")
    path = os.pathsep.join(each for each in os.get_exec_path() if os.path.realpath(each) != ours)
    return {name: program for name in wrappable() if (program := system.find_program(name, path))}


def shells() -> Iterator[Place | Uncovered]:
    if system.IS_WINDOWS:
        yield from _windows_shells()
        return
    home = Path.home()
    config = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config")
    if system.find_program("bash"):
        # A login shell, as a Mac's terminal starts, reads only the first of these that exists.
        at_login = (home / name for name in (".bash_profile", ".bash_login") if (home / name).exists())
        yield from (Place("bash", path, _SH) for path in (home / ".bashrc", next(at_login, home / ".profile")))
    if zsh := system.find_program("zsh"):
        named = _last_line(zsh, "-c", 'print -r -- "\n$ZDOTDIR"')  # .zshenv may set it for zsh alone
        yield Place("zsh", (Path(named) if named else home) / ".zshrc", _SH)
    if system.find_program("fish"):
        yield Place("fish", config / "fish/config.fish", _FISH)
    if system.find_program("pwsh"):
        yield Place("PowerShell", config / "powershell/Microsoft.PowerShell_profile.ps1", _POWERSHELL)


def editors() -> Iterator[Place | Uncovered]:
    for editor, (dotted, name) in _EDITORS.items():
        installed = [path.name.lower() for path in Path.home().glob(f"{dotted}/extensions/*")]
        if any(each.startswith("anthropic.claude-code-") for each in installed):
            title = f"Claude Code in {editor}"
            settings = platformdirs.user_config_path(name, False, roaming=True) / "User"
            path = (settings if name else Path.home() / dotted / "data/Machine") / "settings.json"
            if system.IS_WINDOWS:
                yield Uncovered(title, "on Windows its wrapper must be an .exe")
            else:
                yield Place(title, path, editors_setting())
        for start, (extension, cause) in _OTHER_EXTENSIONS.items():
            if any(each.startswith(f"{start}-") for each in installed):
                yield Uncovered(f"{extension} in {editor}", cause)
    yield from (Uncovered(title, _NO_SETTING) for name, title in _OTHER_EDITORS.items() if system.find_program(name))


def editors_setting() -> Setting:
    return Setting("claudeCode.claudeProcessWrapper", str(folder() / EDITORS_WRAPPER))


def _windows_shells() -> Iterator[Place | Uncovered]:
    for name, title in (("pwsh", "PowerShell"), ("powershell", "Windows PowerShell")):
        if not (program := system.find_program(name)):
            continue
        # Under another policy, a profile would only print an error in each new window.
        policy = _last_line(program, "-NoProfile", "-Command", "Get-ExecutionPolicy")
        if policy in ("RemoteSigned", "Unrestricted", "Bypass"):
            profile = platformdirs.user_documents_path() / title.replace(" ", "") / "Microsoft.PowerShell_profile.ps1"
            yield Place(title, profile, _POWERSHELL)
        else:
            yield Uncovered(title, "it runs no scripts before `Set-ExecutionPolicy -Scope CurrentUser RemoteSigned`")


def _last_line(*command: str) -> str:
    lines = output_of(*command, seconds=_PATIENCE_SECONDS).splitlines()
    return os.fsdecode(lines[-1]) if lines else ""
