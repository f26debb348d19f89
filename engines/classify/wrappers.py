"""What clients put around a tool's output. It is taken off for the engines, and put back exactly."""

import json
import re

from msgspec import Struct

from tersewire.engines.recent import for_recent_texts

_HEAD = re.compile(
    r"""(?:
        # Codex
        (?:Command:\ (?:[^\n]*+\n){1,400}?(?=Chunk\ ID:|Wall\ time|Process\ (?:exited|running)))?
        (?:(?:Chunk\ ID:|Wall\ time|Exit\ code:|Process\ (?:exited|running)|Original\ token\ count:
             |Total\ output\ lines:|Script\ (?:completed|failed|running))[^\n]*\n)+Output:\n
      | Warning:\ truncated\ output[^\n]*\n(?:Total\ output\ lines:\ \d+\n)?\n?
      | Total\ output\ lines:\ \d+\n\n
        # Claude Code
      | (?:Error:\ )?Exit\ code\ -?\d+\n
        # Gemini CLI
      | <untrusted_context>\n(?:Output:\ )?
      | Command:\ [^\n]*\nDirectory:\ [^\n]*\n(?:Output|Stdout):[ ]
        # SWE-agent and OpenHands
      | OBSERVATION:\r?\n
      | <returncode>-?\d+</returncode>\n<output>\n
        # opencode
      | <path>[^\n]*</path>\n<type>\w+</type>\n<(?:content|entries)>\n
      | <file>\n(?=\d+\|)
    )*""",
    re.VERBOSE,
)
_TAIL_LINE = re.compile(
    r"""</(?:untrusted_context|content|entries|file|output)>
      | (?:Exit\ Code|Signal|Background\ PIDs|Process\ Group\ PGID):\ .*
      | \[(?:The\ command\ completed|Command\ finished)\ with\ exit\ code\ -?\d+\.?\]
      | \[(?:Current\ working\ directory|Python\ interpreter):\ .*\]
      | \((?:Open\ file|Current\ directory):\ .*\) | bash-\$
      | \(End\ of\ file\ -\ total\ \d+\ lines\)
      | Command\ exited\ with\ code\ -?\d+
      | Shell\ cwd\ was\ reset\ to\ .*""",
    re.VERBOSE,
)
_REMINDER_OPEN, _REMINDER_CLOSE = "<system-reminder>", "</system-reminder>"
_MAX_TAIL_PARTS = 16
_ESCAPED_HEAD = re.compile(r'\{(?:"(?:chunk_id|wall_time_seconds|exit_code|session_id)":[^{}]{0,300}?)?"output": ?"')
_ESCAPED_TAIL = re.compile(r'"(?:, ?"\w+": ?(?:\{[^{}]*\}|[\w.-]+))*\}\s*')


class Wrapper(Struct, frozen=True):
    """What a client puts around a tool's output."""

    head: str = ""
    tail: str = ""
    escapes: bool = False  # the output is a string inside JSON
    ascii_only: bool = False  # that JSON spells other characters as \uXXXX

    def wrap(self, text: str) -> str:
        if self.escapes:
            text = json.dumps(text, ensure_ascii=self.ascii_only)[1:-1]
        return self.head + text + self.tail


@for_recent_texts
def unwrap(text: str) -> tuple[str, Wrapper]:
    head = _HEAD.match(text)
    start = head.end() if head else 0
    if escaped := _unescape(text, start):
        return escaped
    end = _tail_start(text, start)
    return text[start:end], Wrapper(text[:start], text[end:])


def _unescape(text: str, start: int) -> tuple[str, Wrapper] | None:
    """Codex's result object, whose `output` holds what the command printed."""
    head = _ESCAPED_HEAD.match(text, start)
    if not head:
        return None
    try:
        output, end = json.JSONDecoder().raw_decode(text, head.end() - 1)
    except ValueError:
        return None
    tail = text[end - 1 :]
    if not _ESCAPED_TAIL.fullmatch(tail) or not re.search(r'"(?:chunk_id|exit_code|session_id)"', head[0] + tail):
        return None
    for ascii_only in (False, True):
        wrapper = Wrapper(text[: head.end()], tail, True, ascii_only)
        if wrapper.wrap(output) == text:
            return output, wrapper
    return None


def _tail_start(text: str, start: int) -> int:
    end = len(text)
    for _ in range(_MAX_TAIL_PARTS):
        last = _before_newlines(text, start, end)
        if text.endswith(_REMINDER_CLOSE, start, last):
            part = text.rfind(_REMINDER_OPEN, start, last)
            if part < 0 or (part > start and text[part - 1] != "\n"):
                break
        else:
            part = max(start, text.rfind("\n", start, last) + 1)
            # A closing tag is the client's only if the client opened it; otherwise it is a line of some XML.
            if not _TAIL_LINE.fullmatch(text, part, last) or (text[part] == "<" and not start):
                break
        end = _before_newlines(text, start, part)
    return end


def _before_newlines(text: str, start: int, end: int) -> int:
    near = max(start, end - 4)
    return near + len(text[near:end].rstrip("\r\n"))
