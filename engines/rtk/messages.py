"""Output and code inside messages, which RTK takes only on request."""

import re
from collections.abc import Callable

from tersewire.engines.rtk.config import RtkConfig
from tersewire.filters.job import Job

_FENCE = re.compile(r"^(```+)([\w+#-]*)[ \t]*\r?\n(.*?\n)??(?:\1[ \t]*\r?$|(\Z))", re.MULTILINE | re.DOTALL)
_OUTPUT_LANGUAGES = {"", "text", "txt", "console", "terminal", "output", "log", "shell-session"}
_SLASH_LANGUAGES = {"js", "jsx", "javascript", "ts", "tsx", "typescript", "go", "rust", "java", "c", "cpp", "csharp"}
# Strings come first in each, so that what looks like a comment inside one is passed over.
_STRING = r"""\"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?"""
_PYTHON = re.compile(
    r'''(?P<doc>(?<=:\n)[ \t]+"""(?s:.*?)"""[ \t]*\n(?=[ \t]+\S))|"""(?s:.*?)(?:"""|\Z)|\'\'\'(?s:.*?)(?:\'\'\'|\Z)'''
    rf"|{_STRING}|(?P<comment>^[ \t]*#(?!!| ?(?:type:|noqa|-\*-)).*\n)|#.*",
    re.MULTILINE,
)
_SLASHES = re.compile(
    rf"`[^`]*+`?|{_STRING}|(?P<doc>^[ \t]*(?:///.*|/\*\*(?:[^*]|\*(?!/))*+\*/[ \t]*)\n)"
    r"|(?P<comment>^[ \t]*//(?!go:| ?@ts-| ?eslint).*\n)|//.*|/\*(?s:.*?)(?:\*/|\Z)",
    re.MULTILINE,
)


def in_fences(text: str, config: RtkConfig, job: Job, filter_output: Callable[[str], str]) -> str:
    def fence(found: re.Match[str]) -> str:
        language, body = found[2].lower(), found[3]
        if not body or found[4] is not None:
            return found[0]
        if language in _OUTPUT_LANGUAGES:
            changed = filter_output(body).removesuffix("\n") + "\n"
        else:
            changed = _without_comments(body, language, config, job)
        return text[found.start() : found.start(3)] + min(body, changed, key=len) + text[found.end(3) : found.end()]

    return _FENCE.sub(fence, text)


def _without_comments(code: str, language: str, config: RtkConfig, job: Job) -> str:
    syntax = _PYTHON if language in ("py", "python") else _SLASHES if language in _SLASH_LANGUAGES else None
    if not (syntax and config.strip_code_comments and job.may_cut):
        return code
    unwanted = ("comment",) if config.preserve_docstrings else ("comment", "doc")
    stripped = syntax.sub(lambda token: "" if token.lastgroup in unwanted else token[0], code)
    if stripped == code:
        return code
    job.rules["code-comments"] += 1
    notice = job.omitted(code.count("\n") - stripped.count("\n"), "line(s) of comments")
    return f"{stripped}{'#' if syntax is _PYTHON else '//'} {notice}\n"
