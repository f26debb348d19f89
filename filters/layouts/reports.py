"""Test reports. One that repeats an earlier one keeps its title and its place, and points at that one."""

import re
from collections import Counter
from itertools import batched, groupby

from tersewire.filters.layouts import Layout
from tersewire.filters.reversible import Decoder

_TITLE = (
    r"_{3,} (?P<pytest>.+) _{3,}|  ● (?P<jest>.+)|---- (?P<cargo>.+) stdout ----"
    r"|={70}\n(?P<unittest>(?:FAIL|ERROR): .+)"
)
_END = r"_{3,} .* _{3,}\n|  ● |---- |={3,}|-{70}\nRan | ?FAIL| ?PASS|failures:\n|Test Suites: "
REPORT = re.compile(rf"\n(?:{_TITLE})(?P<body>(?:\n*+(?!{_END})(?<=\n).++)*+)")
_ADDRESS = re.compile(r"(?<= at )0x[0-9a-f]+(?=>)")
_POINTER = re.compile(r'\n\[the same report as (?:above|for "(.+)")(?:, with objects at ((?:0x[0-9a-f]+ ?)+))?\]')
_RULE = re.compile(r"\n([=_!-])\1*+ (\S.*) \1++(?=\n)")
_SHORT_RULE = re.compile(r"\n([=_!-])\1\1 (\S.*) \1\1\1(?=\n)")
_DASHES, _SHORT_DASHES = ": \n" + "_ " * 40 + "\n", ": \n_ _ _\n"  # between two frames, after `a.py:7: `
_MIN_BODY = 120
_PASSED = r"\n([^\s:]+\.py::)([^\s,{}]+) PASSED +\[ *(\d+%)\](?=\n)"
_PASS, _PASSES = re.compile(_PASSED), re.compile(rf"(?:{_PASSED}){{3,}}+")
_LISTED_PASSES = re.compile(r"\n([^\s:]+\.py::)\{(.+%)\} PASSED(?=\n)")
_PASSES_PER_LINE = 30


def _title(report: re.Match[str]) -> str:
    return str(next(filter(None, report.groups())))


def _encode(text: str) -> str:
    titles = Counter(map(_title, REPORT.finditer(text)))
    shown: dict[str, tuple[str, list[str]]] = {}  # by a report without its addresses: its title, and those
    above = ""

    def point(report: re.Match[str]) -> str:
        nonlocal above
        body, addresses = _ADDRESS.sub("\0", report["body"]), _ADDRESS.findall(report["body"])
        title, first_addresses = shown.get(body, ("", []))
        is_above, above = body == above, body
        if len(body) < _MIN_BODY or len(addresses) > 4 or not (is_above or titles[title] == 1):
            shown[body] = _title(report), addresses
            return report[0]
        place = "above" if is_above else f'for "{title}"'
        moved = f", with objects at {' '.join(addresses)}" if addresses != first_addresses else ""
        return f"{text[report.start() : report.start('body')]}\n[the same report as {place}{moved}]"

    return REPORT.sub(point, text)


def _decode(text: str) -> str:
    bodies: dict[str, str] = {}
    above = ""

    def restore(report: re.Match[str]) -> str:
        nonlocal above
        pointer = _POINTER.fullmatch(report["body"])
        if not pointer:
            above = bodies[_title(report)] = report["body"]
            return report[0]
        body = above = bodies[pointer[1]] if pointer[1] else above
        if pointer[2]:
            addresses = pointer[2].split()
            body = _ADDRESS.sub(lambda _: addresses.pop(0), body)
        return text[report.start() : report.start("body")] + body

    return REPORT.sub(restore, text)


def _as_pytest_draws(rule: re.Match[str]) -> str:
    room = max(78 - len(rule[2]), 6)
    return f"\n{rule[1] * (room // 2)} {rule[2]} {rule[1] * (room - room // 2)}"


def _shorten_rules(text: str) -> str:
    def short(rule: re.Match[str]) -> str:
        return rule.expand(r"\n\1\1\1 \2 \1\1\1") if rule[0] == _as_pytest_draws(rule) else rule[0]

    return _RULE.sub(short, text).replace(_DASHES, _SHORT_DASHES) if _draw_rules(text) == text else text


def _draw_rules(text: str) -> str:
    return _SHORT_RULE.sub(_as_pytest_draws, text).replace(_SHORT_DASHES, _DASHES)


def _list_passes(run: re.Match[str]) -> str:
    """For a run that may not be counted, since its end is missing: `a.py::{test_a 2%, test_b 4%} PASSED`."""
    by_file = groupby(_PASS.findall(f"{run[0]}\n"), lambda found: found[0])
    return "".join(
        f"\n{file}{{{', '.join(f'{name} {share}' for _, name, share in batch)}}} PASSED"
        for file, passes in by_file
        for batch in batched(passes, _PASSES_PER_LINE)
    )


def _unlist_passes(line: re.Match[str]) -> str:
    passes = (each.split(" ") for each in line[2].split(", "))
    return "".join(f"\n{line[1]}{name} PASSED [{share}]" for name, share in passes)


PASSES = Layout(
    lambda text: _PASSES.sub(_list_passes, text),
    Decoder(lambda text: _LISTED_PASSES.sub(_unlist_passes, text), lambda text: _PASS.sub(r"\n\1\2 PASSED [\3]", text)),
)
SHORT_RULES = Layout(_shorten_rules, Decoder(_draw_rules))
ONCE = Layout(_encode, Decoder(_decode))
