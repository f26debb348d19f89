"""`make`: neighbouring compilations show their commands first, then their messages, which name their files."""

import re

from tersewire.filters.layouts import Layout
from tersewire.filters.reversible import Decoder

COMPILER = r"(?:cc|gcc|g\+\+|c\+\+|clang|clang\+\+) "

_COMMAND = rf"\n{COMPILER}(?=.*-c ).*? ([\w./+-]++(?<=\.c)|[\w./+-]+\.(?:cc|cpp|cxx))(?: -o \S++)?(?=\n)"
_COMMANDS = re.compile(_COMMAND)
_WITH_MESSAGES = re.compile(rf"({_COMMAND})((?:\n\2:.*+(?:\n .*+)*+)*+)")
_COMPILATIONS = re.compile(rf"(?:\n{COMPILER}.*+(?:\n[\w./+-]++:(?:\d| In | At ).*+(?:\n .*+)*+)*+){{2,}}+")
_COMMANDS_THEN_MESSAGES = re.compile(
    rf"((?:\n{COMPILER}.*+){{2,}}+)((?:\n[\w./+-]++:(?:\d| In | At ).*+(?:\n .*+)*+)*+)"
)
_MESSAGE = re.compile(r"\n([\w./+-]++):.*+(?:\n .*+)*+")


def _encode(text: str) -> str:
    def commands_first(run: re.Match[str]) -> str:
        found = _WITH_MESSAGES.findall(f"{run[0]}\n")
        is_all_known = sum(len(command + messages) for command, _, messages in found) == len(run[0])
        if not is_all_known or len({source for _, source, _ in found}) < len(found):
            return run[0]
        return "".join(command for command, _, _ in found) + "".join(messages for _, _, messages in found)

    # In a parallel build, messages already stand apart from their commands.
    return _COMPILATIONS.sub(commands_first, text) if _decode(text) == text else text


def _decode(text: str) -> str:
    def under_commands(run: re.Match[str]) -> str:
        own = {found[1]: [found[0]] for found in _COMMANDS.finditer(f"{run[1]}\n")}
        messages = list(_MESSAGE.finditer(run[2]))
        if len(own) < run[1].count("\n") or not all(message[1] in own for message in messages):
            return run[0]
        for message in messages:
            own[message[1]].append(message[0])
        return "".join(line for lines in own.values() for line in lines)

    return _COMMANDS_THEN_MESSAGES.sub(under_commands, text)


COMMANDS_FIRST = Layout(_encode, Decoder(_decode))
