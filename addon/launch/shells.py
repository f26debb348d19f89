"""Writing text for a shell so that it stays text. A shell is "fish", "powershell", or else one like sh."""

import re
import shlex


def word(shell: str, text: str) -> str:
    if shell == "fish":
        return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"
    if shell == "powershell":
        # In ASCII, since Windows PowerShell reads a file or a program's output in a code page. It takes ’ for ', too.
        quoted = "'" + text.replace("'", "''") + "'"
        return quoted if text.isascii() else "(" + re.sub(r"[^\0-\x7f]", _by_number, quoted) + ")"
    return shlex.quote(text)


def assignment(shell: str, name: str, value: str | None) -> str:
    """Exports a variable, or with None, removes it."""
    if shell == "fish":
        return f"set -e {name};" if value is None else f"set -gx {name} {word(shell, value)};"
    if shell == "powershell":
        return f"$env:{name} = {'$null' if value is None else word(shell, value)}"
    return f"unset {name}" if value is None else f"export {name}={word(shell, value)}"


def _by_number(character: re.Match[str]) -> str:
    return f"' + [char]::ConvertFromUtf32({ord(character[0])}) + '"
