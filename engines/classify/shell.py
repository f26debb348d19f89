"""Splits a shell command line into pipelines of simple commands. It is forgiving, and runs nothing."""

import re

from msgspec import Struct

_TOKEN = re.compile(
    r"""(?P<skip>[ \t\r]+|\\\n|\#[^\n]*)
      | (?P<heredoc><<(?!<)-?[ \t]*\\?["']?(?P<delimiter>[\w.-]+)["']?)
      | (?P<redirect>\d?[<>]&[\d-]|(?:\d|&)?(?:>>|>\||>|<<<|<)(?!\())
      | (?P<pipe>\|&|\|(?!\|))
      | (?P<end>&&|\|\||[;&\n()])
      | (?P<word>(?:[$<>]\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\)
                  |'[^']*+'|"(?:[^"\\]++|\\.)*+"|`[^`]*+`|\\.|[^\s|&;()<>'"`\\$]++|[$'"`])++)""",
    re.VERBOSE | re.DOTALL,
)
_QUOTED = re.compile(r"""'([^']*)'|"((?:[^"\\]|\\.)*+)"|\\(.)""", re.DOTALL)
_STANDARD_STREAMS = ("/dev/stdout", "/dev/stderr", "/dev/tty")


class Simple(Struct):
    """One program with its arguments, quotes removed."""

    words: list[str] = []
    input_file: str = ""
    heredoc: str = ""
    redirected: bool = False  # its standard output goes to a file


type Pipeline = list[Simple]


def parse(line: str) -> list[Pipeline]:
    pipelines: list[Pipeline] = [[Simple()]]
    awaiting_body: list[tuple[Simple, str]] = []
    redirect, previous, position = "", "", 0
    while token := _TOKEN.search(line, position):
        position, simple = token.end(), pipelines[-1][-1]
        match token.lastgroup:
            case "skip":
                continue
            case "heredoc":
                awaiting_body.append((simple, token["delimiter"]))
            case "redirect":
                redirect = "" if "&" in token[0][1:] else token[0]
            case "word":
                _add_word(simple, _unquote(token[0]), redirect)
                redirect = ""
            case "pipe":
                pipelines[-1].append(Simple())
            case "end":
                if token[0] == "\n":
                    for reader, delimiter in awaiting_body:
                        reader.heredoc, position = _heredoc_body(line, position, delimiter)
                    awaiting_body.clear()
                if previous != "pipe":
                    pipelines.append([Simple()])
        previous = token.lastgroup or ""
    return [stages for pipeline in pipelines if (stages := [simple for simple in pipeline if simple.words])]


def _add_word(simple: Simple, word: str, redirect: str) -> None:
    if not redirect:
        simple.words.append(word)
    elif redirect == "<":
        simple.input_file = word
    elif redirect[0] in ">1&":
        simple.redirected = word not in _STANDARD_STREAMS


def _unquote(word: str) -> str:
    return _QUOTED.sub(lambda part: part[1] or part[3] or re.sub(r'\\(["\\$`])', r"\1", part[2] or ""), word)


def _heredoc_body(line: str, start: int, delimiter: str) -> tuple[str, int]:
    end = re.compile(rf"^\t*{re.escape(delimiter)}\r?$", re.MULTILINE).search(line, start)
    return (line[start : end.start()], end.end()) if end else (line[start:], len(line))
