"""The instruction that asks the model for shorter answers. It is decided once, at a conversation's start."""

import re
from collections.abc import Sequence

from tersewire.engines.caveman.config import OutputModeConfig, OutputStyle
from tersewire.rules import INTENSITIES

SENTINEL = "[OmniRoute Output Styles]"

# A level says its own sentence and those of the levels before it: lite, full, ultra.
STYLES = {
    "terse-prose": (
        "Answer briefly: no greeting, filler, restated question or closing offer.",
        "Write fragments, and leave out articles.",
        "Use common abbreviations and arrows, and one word where one will do.",
    ),
    "less-code": (
        "Write the smallest change that does what was asked.",
        "Add no abstraction, option or file that the task does not need.",
        "Show only the lines that change.",
    ),
    "ponytail": (
        "Before writing code, look for code that already does the job.",
        "Fix the cause in one place, not each symptom.",
        "Prefer deleting to adding.",
    ),
    "i-have-adhd": (
        "Begin with the command, path or snippet to act on.",
        "Number the steps, five at most, and end on the one thing to do next.",
        "Explain only when asked.",
    ),
    "terse-cjk": (
        "When answering in Chinese, use compact written Chinese.",
        "Leave out its particles and any subject that is understood.",
        "Go as far as the brevity of Classical Chinese.",
    ),
}
_ALWAYS = (
    "Keep code, commands, paths, URLs, names, numbers and error text exact, and keep every negation and condition. "
    "Answer in the user's language."
)
# The instruction outlives the messages that it was decided on, so it carries the exception with it.
_CLARITY = (
    "Use full sentences for security, irreversible actions, steps whose order matters, and when asked to clarify."
)

_RECENT_MESSAGES = 3
_CLIENT_NOTES = r"(?s)<(system-reminder|environment_context|INSTRUCTIONS)>.*?(?:</\1>|\Z)"
_NEEDS_CLARITY = (
    r"(?i)\b(?:security|vulnerab|exploit|credential|irreversib|destructive|permanently|rm -rf|drop (?:table|database)"
    r"|force[- ]push|reset --hard|delete (?:all|every|the (?:prod|database))|wipe\b"
    r"|step[- ]by[- ]step|in (?:this|that) order"
    r"|clarif|what do you mean|(?:don['’]t|do not) understand|explain (?:\w+ )?in detail"
    r"|sicherheit|unwiderruflich|schritt für schritt|was meinst du|seguridad|paso a paso|no entiendo"
    r"|sécurité|irréversible|étape par étape|je ne comprends pas|keamanan|langkah demi langkah|tidak mengerti"
    r"|segurança|irreversível|passo a passo|não entendi)"
    r"|セキュリティ|脆弱性|元に戻せ|順を追って|どういう意味|安全漏洞|不可逆|永久删除|一步一步|什么意思"
)


def instruction(mode: OutputModeConfig, styles: Sequence[OutputStyle], recent: Sequence[str] = ()) -> str:
    """What to add to the system prompt, or "". `recent` holds the conversation's messages, the newest last."""
    levels = {"terse-prose": mode.intensity} if mode.enabled else {}
    levels |= {style.id.strip().lower(): style.level for style in styles}
    chosen = [" ".join(STYLES[name][: INTENSITIES.index(levels[name]) + 1]) for name in STYLES if name in levels]
    if not chosen or any(SENTINEL in message for message in recent):
        return ""
    if mode.auto_clarity and any(map(_needs_clarity, recent[-_RECENT_MESSAGES:])):
        return ""
    return "\n".join([SENTINEL, *chosen, f"{_ALWAYS} {_CLARITY}" if mode.auto_clarity else _ALWAYS])


def _needs_clarity(message: str) -> bool:
    return re.search(_NEEDS_CLARITY, re.sub(_CLIENT_NOTES, "", message)) is not None
