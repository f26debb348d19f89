"""The retrieve tool as a model is told of it. Conversations store what they were sent, so this text may change."""

from typing import Any

DESCRIPTION = (
    "[CCR protocol] Gets back text that was cut from this conversation. Where you see "
    "[CCR retrieve hash=<24 hex> chars=N], the whole original is stored: if you need what was left out, call this with "
    "the hash copied exactly, instead of running the command again. If N is over 40000, use grep, lines, head or tail. "
    "A [dedup:ref ...] note is different: its text stands earlier in this conversation, so look there."
)

# Only keywords that every provider takes; Gemini's subset is the narrowest.
PARAMETERS: dict[str, Any] = {
    "type": "object",
    "properties": {
        "hash": {"type": "string", "description": "The marker's 24 hex digits."},
        "mode": {"type": "string", "enum": ["full", "head", "tail", "lines", "grep", "stats"]},
        "n": {"type": "integer", "description": "head, tail: how many lines."},
        "start": {"type": "integer", "description": "lines: the first, from 1."},
        "end": {"type": "integer", "description": "lines: the last."},
        "pattern": {"type": "string", "description": "grep: an RE2 pattern."},
        "unique": {"type": "boolean", "description": "grep: drop repeated lines."},
        "offset": {"type": "integer", "description": "Continues an answer that was too long."},
    },
    "required": ["hash"],
}
