"""Recognises the notes and instructions that a tool loaded. The model obeys them without quoting them, so it would
never notice that they had gone, nor fetch them back."""

import re

from tersewire.engines.blocks import Block, Kind

_WORD = re.compile(r"[A-Z]?[a-z]+\d?|[A-Z]+\d?(?![a-z])")
# In the name of a tool or of its MCP server. An approved plan and the answer to a question are the user's own words.
_TOOL_WORD = re.compile(
    r"""\w*memor(?:y|ies)|mem0?|recall|remember|notes?|knowledge|skills?|rules?|instructions?|guidelines?|conventions?
      | preferences?|standards|polic(?:y|ies)|playbooks?|onboarding|persona|steering|plan|todos?|question|ask|slash""",
    re.VERBOSE,
)
_PATH = re.compile(
    r"""(?<![\w.-])(?:
        (?:claude|agents?|gemini|qwen|skill|memory|notes|rules|conventions|contributing|guidelines|style_?-?guide
           |plan|todo)(?:\.\w+)?\.(?:mdc?|txt|rst)\b
      | [\w.-]{0,80}instructions\.md\b
      | \.(?:cursor|windsurf|cline|roo)rules\b
      | \.?(?:skills|rules|memory|memories|memory-bank|microagents|steering|plans|commands|agents)
           [/\\][\w./\\-]{0,200}\.(?:mdc?|txt)\b
    ) | ^/memories\b""",
    re.VERBOSE | re.IGNORECASE,
)
_DOCUMENT = re.compile(r"\.(?:mdc?|txt|rst)$", re.IGNORECASE)
_DIRECTIVE = re.compile(r"\b(?:always|never|must|do not|don't|prefers?|avoid|should)\b")
_LEAST_DIRECTIVES, _CHARS_A_DIRECTIVE, _SAMPLE_CHARS = 3, 400, 20_000
# What clients write into a result when the user interrupts it, or a folder has rules of its own.
_FROM_THE_CLIENT = ("<system-reminder>", "the user said:")


def holds_instructions(block: Block) -> bool:
    """For a classified block."""
    if block.call is None:
        return False
    if any(_TOOL_WORD.fullmatch(word.lower()) for word in _WORD.findall(block.call.name)):
        return True
    if block.kind not in (Kind.SEARCH, Kind.LISTING) and _PATH.search(
        block.path or block.command[:2000] or _named(block)
    ):
        return True
    if any(sign in block.text for sign in _FROM_THE_CLIENT):
        return True
    from_unknown_tool = block.kind in (Kind.OTHER, Kind.JSON, Kind.FILE, Kind.PAGE) and not (
        block.command or block.path
    )
    return bool(from_unknown_tool or _DOCUMENT.search(block.path)) and _gives_orders(block.text[:_SAMPLE_CHARS])


def _named(block: Block) -> str:
    return " ".join(str(value)[:2000] for value in block.call.arguments.values()) if block.call else ""


def _gives_orders(text: str) -> bool:
    return len(_DIRECTIVE.findall(text.lower())) >= max(_LEAST_DIRECTIVES, len(text) / _CHARS_A_DIRECTIVE)
