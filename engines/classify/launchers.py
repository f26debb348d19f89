"""Finds the program behind what only starts it: variables, keywords, `sudo`, `uv run`, `npx`, `python -m`."""

import re

_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*\+?=")
_KEYWORDS = {"do", "then", "else", "elif", "if", "while", "until", "!", "{"}
_PYTHON = re.compile(r"(?:python|pypy)[\d.]*|py")
_SHELLS = {"bash", "sh", "zsh", "dash", "ksh", "fish", "pwsh", "powershell", "cmd"}
_PACKAGE_BINARIES = {"jest", "vitest", "mocha", "playwright", "tsc", "eslint", "prettier", "biome", "turbo", "nx"}
_SCRIPT_FLAG = re.compile(r"-[a-z]*c|-command|/c", re.IGNORECASE)

# Each launcher: its options that take a value, and how many operands come before the program.
_LAUNCHERS: dict[str, tuple[str, int]] = {
    "sudo": ("-u -g", 0),
    "env": ("-u -C", 0),
    "time": ("-f -o", 0),
    "timeout": ("-k -s", 1),
    "gtimeout": ("-k -s", 1),
    "nice": ("-n", 0),
    "nohup": ("", 0),
    "stdbuf": ("", 0),
    "exec": ("", 0),
    "xvfb-run": ("-s", 0),
    "npx": ("-p --package", 0),
    "bunx": ("-p --package", 0),
    "pnpx": ("", 0),
    "uvx": ("--from --with --python -p", 0),
    "uv run": ("--with --python -p --project --directory --extra --group --package --env-file", 0),
    "poetry run": ("", 0),
    "pipenv run": ("", 0),
    "pipx run": ("--spec", 0),
    "pdm run": ("", 0),
    "hatch run": ("", 0),
    "pixi run": ("-e --environment", 0),
    "coverage run": ("--source --rcfile", 0),
    "conda run": ("-n --name -p", 0),
    "bundle exec": ("", 0),
    "npm exec": ("-p --package -w", 0),
    "pnpm exec": ("", 0),
    "pnpm dlx": ("", 0),
    "yarn dlx": ("", 0),
    "yarn exec": ("", 0),
    "bun x": ("", 0),
    "mise exec": ("", 0),
    "docker exec": ("-e -u -w --env --user --workdir", 1),
    "podman exec": ("-e -u -w --env --user --workdir", 1),
    "docker-compose exec": ("-e -u -w --env --user --workdir --index", 1),
    "kubectl exec": ("-n -c --namespace --container", 1),
    "ssh": ("-i -p -o -l -J -F", 1),
    "xargs": ("-I -n -P -L -d -a -E -s", 0),
}


def launched(words: list[str]) -> list[str]:
    """The real program, by its bare name, and its arguments."""
    at = 0
    while at < len(words):
        if words[at] in _KEYWORDS or _ASSIGNMENT.match(words[at]):
            at += 1
            continue
        name = re.split(r"[/\\]", words[at])[-1].removesuffix(".exe") if " " not in words[at] else words[at]
        following = _behind_launcher(name, words, at + 1)
        if following is None or following >= len(words):
            rest = _skip_options(words, at + 1, "-C -c --git-dir --work-tree") if name == "git" else at + 1
            return [name, *words[rest:]] if name != "git" or rest < len(words) else [name, *words[at + 1 :]]
        at = following
    return []


def inner_script(words: list[str], heredoc: str) -> str:
    """The command line that `bash -lc`, `ssh` or the like was given to run, if any."""
    if words[0] in _SHELLS:
        flag = next((at for at, word in enumerate(words) if at and _SCRIPT_FLAG.fullmatch(word)), len(words))
        return words[flag + 1] if flag + 1 < len(words) else heredoc
    return words[0] if len(words) == 1 and " " in words[0] else ""


def _behind_launcher(name: str, words: list[str], at: int) -> int | None:
    if _PYTHON.fullmatch(name):
        while at < len(words) and words[at] in ("-B", "-u", "-I", "-O", "-s", "-W", "-X"):
            at += 2 if words[at] in ("-W", "-X") else 1
        return at + 1 if words[at : at + 1] == ["-m"] else None
    if name in ("yarn", "pnpm") and at < len(words) and words[at] in _PACKAGE_BINARIES:
        return at
    if name in ("docker", "podman") and words[at : at + 1] == ["compose"]:
        name, at = "docker-compose", _skip_options(words, at + 1, "-f -p --file --project-name --profile --env-file")
    if at < len(words) and f"{name} {words[at]}" in _LAUNCHERS:
        name, at = f"{name} {words[at]}", at + 1
    if name not in _LAUNCHERS:
        return None
    valued, operands = _LAUNCHERS[name]
    return _skip_options(words, _skip_options(words, at, valued) + operands, valued)


def _skip_options(words: list[str], at: int, valued: str) -> int:
    while at < len(words) and words[at].startswith("-"):
        at += 2 if words[at] in valued.split() else 1
    return at
