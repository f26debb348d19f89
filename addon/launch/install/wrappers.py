"""The files in ~/.tersewire: a wrapper for each agent, and for each shell a script that puts the wrappers first."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from string import Template

from tersewire import system
from tersewire.addon.launch.install import start
from tersewire.addon.launch.shells import word
from tersewire.recipes import Recipe

EDITORS_WRAPPER = "editors/claude"


class _Script(Template):
    delimiter = "@@"


_HEADER = "# Written by `tersewire install`, which overwrites it. `tersewire uninstall` deletes it.\n"

# The agent is looked up on each start, since an update or a version manager may have moved it. It gets a PATH without
# the wrappers, so that its updater sees only its own installation.
_FIND_THE_AGENT = """\
tw_rest=$PATH: tw_path= tw_agent=
while [ -n "$tw_rest" ]; do
    tw_folder=${tw_rest%%:*} tw_rest=${tw_rest#*:}
    [ "$tw_folder" -ef @@bin ] && continue
    tw_path=$tw_path$tw_folder: tw_file=${tw_folder:-.}/@@name
    [ -z "$tw_agent" ] && [ -f "$tw_file" ] && [ -x "$tw_file" ] && ! [ "$tw_file" -ef "$0" ] && tw_agent=$tw_file
done
PATH=${tw_path%:}
[ -n "$tw_agent" ] || { echo '@@name: command not found' >&2; exit 127; }
set -- "$tw_agent" "$@"
"""
# An editor names its own copy of the agent first, if it has one.
_TAKE_THE_EDITORS = """\
case ${1-} in /* | node) ;; *) set -- @@name "$@" ;; esac
"""
# It ends in `exec`, so that signals and the exit code are not a shell's to pass on.
_START_THE_AGENT = """\
case ${2-} in @@direct) exec "$@" ;; esac
if [ -f @@start ] && [ "$(@@python -E -S -c 'print(1)' 2>/dev/null </dev/null)" = 1 ]; then
    exec @@python -E -P @@start @@options -- "$@"
fi
echo 'Tersewire: it has been removed or is broken, so @@name runs without it.' >&2
unset @@secrets
exec "$@"
"""
# PowerShell reads a script's arguments, as it does not a program's: it splits a,b and -a:b, and drops the first --.
# A script also shares the environment of the user's shell, so the secrets are put back however the agent ends.
_POWERSHELL_WRAPPER = """\
$ErrorActionPreference = 'Continue'
$agents = @(Get-Command @@name -All -CommandType Application, ExternalScript -ErrorAction Ignore |
    Where-Object { (Split-Path $_.Source) -ne $PSScriptRoot })
if (-not $agents) { [Console]::Error.WriteLine('@@name: command not found'); exit 127 }
$typed = if ($MyInvocation.Statement) { $MyInvocation.Statement } elseif ($MyInvocation.Line) {
    $MyInvocation.Line.Substring($MyInvocation.OffsetInLine - 1) }
$call = [Management.Automation.Language.Parser]::ParseInput("$typed", [ref]$null, [ref]$null).Find(
    { $args[0] -is [Management.Automation.Language.CommandAst] }, $false)
$elements = @($call.CommandElements | Select-Object -Skip 1)
$words = [Collections.Generic.List[string]]::new()
for ($at = 0; $at -lt $args.Count; $at++) {
    $element = $elements[$words.Count]
    if ("$element" -eq '--' -and -not $words.Contains('--')) { $words.Add('--'); $element = $elements[$words.Count] }
    if ($element.Argument) { $words.Add("$($args[$at])" + ($args[++$at] -join ',')) }
    elseif ($element.Elements) { $words.Add($args[$at] -join ',') }
    else { foreach ($each in $args[$at]) { $words.Add("$each") } }
}
$hasInput, $piped = $MyInvocation.ExpectingInput, @($input)
$program = $agents | Where-Object CommandType -eq Application | Select-Object -First 1
$isDirect = $words -and @(@@direct) -ccontains $words[0]
if ($program -and -not $isDirect) {
    $python, $start = @@python, @@start
    if ((Test-Path -LiteralPath $start) -and "$(try { & $python -E -S -c 'print(1)' 2>$null } catch { })" -eq '1') {
        $run = @('-E', '-P', $start, @@options, '--', $program.Source) + $words
        if ($hasInput) { $piped | & $python @run } else { & $python @run }
        if ($LASTEXITCODE -ne @@not_started) { exit $LASTEXITCODE }
    } else {
        [Console]::Error.WriteLine('Tersewire: it has been removed or is broken, so @@name runs without it.')
    }
}
$hidden = @(Get-ChildItem Env: | Where-Object { -not $isDirect -and $_.Name -in @(@@secrets) })
try {
    foreach ($each in $hidden) { [Environment]::SetEnvironmentVariable($each.Name, [NullString]::Value) }
    if ($hasInput) { $piped | & $agents[0].Source @words } else { & $agents[0].Source @words }
} finally {
    foreach ($each in $hidden) { [Environment]::SetEnvironmentVariable($each.Name, $each.Value) }
}
exit $LASTEXITCODE
"""
_WRAPPERS = {
    "sh": ("sh", "#!/bin/sh\n" + _HEADER + _FIND_THE_AGENT + _START_THE_AGENT),
    "editors": ("sh", "#!/bin/sh\n" + _HEADER + _TAKE_THE_EDITORS + _START_THE_AGENT),
    "powershell": ("powershell", _HEADER + _POWERSHELL_WRAPPER),
}

# PATH serves scripts, aliases and commands such as `timeout`. A function still leads to the wrapper when something
# later puts its own folder first, and to the agent once the wrapper is gone. A function of the user's own stays.
_INITS = {
    "sh": (
        """\
case $PATH in @@bin:*) ;; *) export PATH=@@bin:$PATH ;; esac
[ -n "${BASH_VERSION-}${ZSH_VERSION-}" ] || return 0
""",
        """\
typeset -f @@name >/dev/null || function @@name {
    if [ -x @@wrapper ]; then @@wrapper "$@"; else command @@name "$@"; fi
}
""",
    ),
    "fish": (
        'test "$PATH[1]" = @@bin; or set -gx PATH @@bin $PATH\n',
        """\
if not functions -q @@name
    function @@name
        if test -x @@wrapper; @@wrapper $argv; else; command @@name $argv; end
    end
end
""",
    ),
    "powershell": ("$env:PATH = @@bin + [IO.Path]::PathSeparator + $env:PATH\n", ""),
}
INIT_FILES = {"sh": "init.sh", "fish": "init.fish", "powershell": "init.ps1"}


def files(
    folder: Path, agents: Mapping[str, Recipe], in_editors: Recipe | None, options: Sequence[str]
) -> dict[Path, bytes]:
    """`agents` are by their commands. `options` are for `tersewire run`."""
    texts = {name: _init(shell, folder, agents) for shell, name in INIT_FILES.items()}
    kind, ending = ("powershell", ".ps1") if system.IS_WINDOWS else ("sh", "")
    texts |= {f"bin/{name}{ending}": wrapper(kind, folder, recipe, options) for name, recipe in agents.items()}
    if in_editors:
        texts[EDITORS_WRAPPER] = wrapper("editors", folder, in_editors, options)
    written = {folder / name: text.encode(errors="surrogateescape") for name, text in texts.items()}
    return written | {folder / "start.py": Path(start.__file__).read_bytes()}


def wrapper(kind: str, folder: Path, recipe: Recipe, options: Sequence[str]) -> str:
    shell, script = _WRAPPERS[kind]
    between_words, between_choices = (", ", ", ") if shell == "powershell" else (" ", " | ")
    return _Script(script).substitute(
        name=recipe.commands[0],
        bin=word(shell, str(folder / "bin")),
        start=word(shell, str(folder / "start.py")),
        python=word(shell, sys.executable),
        direct=between_choices.join(word(shell, each) for each in recipe.direct),
        options=between_words.join(word(shell, each) for each in (f"--recipe={recipe.name}", *options)),
        secrets=between_words.join(word(shell, each) for each in start.SECRET_VARIABLES),
        not_started=start.NOT_STARTED,
    )


def _init(shell: str, folder: Path, agents: Mapping[str, Recipe]) -> str:
    path, function = map(_Script, _INITS[shell])
    functions = (function.substitute(name=name, wrapper=word(shell, str(folder / "bin" / name))) for name in agents)
    return _HEADER + path.substitute(bin=word(shell, str(folder / "bin"))) + "".join(functions)
