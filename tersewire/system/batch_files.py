"""Starting a program on Windows so that its arguments stay text, even if it is a `.cmd` file.

cmd.exe reads the arguments of a batch file as commands: `&` starts another, and `%NAME%` is replaced.
"""

import errno
import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path, PureWindowsPath

# The last line of the file that npm writes for a package's program. It only starts that, with Node if need be.
_NPM_SHIM = re.compile(
    r'(?:^|& )(?P<by>"%_prog%" +(?P<flags>(?:-[\w=.-]+ +)*))?"%dp0%\\(?P<target>[^"%]+)" +%\*\s*\Z', re.M
)
_PLAIN = re.compile(r"[\w#$*+./:?@\\-]*[\w#$*+./:?@-]", re.ASCII)


def command_line(program: str, arguments: Sequence[str], find: Callable[[str], str | None]) -> list[str] | str:
    """For Popen. Raises OSError for an argument that can't be passed."""
    file = Path(program)
    if file.suffix.lower() not in (".cmd", ".bat"):
        return [program, *arguments]
    if direct := _behind_npm_shim(file, find):
        return [*direct, *arguments]
    if any("\n" in argument or "\r" in argument for argument in arguments):
        raise OSError(errno.EINVAL, "a batch file can't be given an argument of several lines")
    shell = PureWindowsPath(os.environ.get("SYSTEMROOT", "C:/Windows"), "System32", "cmd.exe")
    return f'"{shell}" /d /e:on /v:off /s /c "{" ".join(map(_quoted, (program, *arguments)))}"'


def _behind_npm_shim(file: Path, find: Callable[[str], str | None]) -> list[str] | None:
    """Without cmd.exe a prompt may have several lines, and Ctrl-C asks no question about a batch job."""
    text = file.read_text("utf-8", "replace")
    if not (found := _NPM_SHIM.search(text)) or re.search(r"^@SET ", text, re.M):  # that is how it sets variables
        return None
    target = str(file.parent.joinpath(*found["target"].split("\\")))
    if not found["by"]:
        return [target] if target.lower().endswith(".exe") else None
    beside = file.with_name("node.exe")
    node = str(beside) if beside.exists() else find("node.exe")
    return [node, *found["flags"].split(), target] if node and 'SET "_prog=node"' in text else None


def _quoted(word: str) -> str:
    if _PLAIN.fullmatch(word):
        return word
    word = re.sub(r'(\\*)("|\Z)', lambda found: found[1] * 2 + found[2] * 2, word)
    return '"' + word.replace("%", "%%cd:~,%") + '"'  # an empty slice of a variable parts each % from what follows
