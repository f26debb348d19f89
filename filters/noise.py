"""Known noise that takes more than a pattern to tell. A filter names one of these functions in a step `noise`."""

import re
from collections import Counter

from tersewire.filters.layouts.reports import REPORT
from tersewire.filters.lines import each_line

# `---` and `+++` say it all for a plain change. After a file with no hunk, though, they would be read as its own.
_PLAIN_HEADER = re.compile(r"\ndiff --git a/(\S+) b/\1\nindex \w+\.\.\w+ 100644(?=\n--- a/\1\n\+\+\+ b/\1\n@@ )")
_HUNKLESS = re.compile(r"\n(?:old mode|similarity index|Binary files|GIT binary patch|index \w+\.\.\w+\n(?!--- ))")

_PACKAGE_END = re.compile(r"(?=\n(?:ok  |FAIL)\t)")
_STARTED = each_line(r"=== RUN +(\S+)")
_ENDED = each_line(r" *--- (?:PASS|FAIL|SKIP): (\S+) \([\d.]+s\)")
_SILENT_ANNOUNCEMENT = each_line(r"=== (?:RUN|PAUSE|CONT|NAME) +(\S+)(?=\n(?:=== [A-Z]+ |--- (?:PASS|FAIL|SKIP): ))")

_SUMMARY_LINE = each_line(r"((?:FAILED|ERROR) [^\s:]+::(\S+)) - (.+?)(?:\.\.\.)?")
_REASON = re.compile(r"\nE +(.+)")

_FRAME = re.compile(
    r"\n(?:(?P<place> +--> \S+:\d+:\d+|\S+:\d+:\d+: (?:fatal error|error|warning|note): .*)|help: .*)"
    r"(?P<frame>(?:\n *+\d*+ *+[|+-](?: .*)?(?=\n))++)"
)
_EMPTY_GUTTER = each_line(r" +\|[ |]*")
_ONLY_CARETS = each_line(r" +\| +~*\^[~^]* *")
_CARET_UNDER_SOURCE = each_line(r"(\S+:\d+:\d+: .*\n.*)\n[ \t]*\^[~^]*")


def patch_headers(text: str) -> str:
    return text if _HUNKLESS.search(text) else _PLAIN_HEADER.sub("", text)


def go_announcements(text: str) -> str:
    """A line that announces a test goes if the test has a verdict, and printed nothing under that line."""

    def in_package(lines: str) -> str:
        unfinished = Counter(_STARTED.findall(lines)) - Counter(_ENDED.findall(lines))
        return lines if unfinished else _SILENT_ANNOUNCEMENT.sub("", lines)

    return "".join(in_package(f"{lines}\n")[:-1] for lines in _PACKAGE_END.split(text))


def repeated_reasons(text: str) -> str:
    """pytest's summary repeats the start of each reason. It goes if that test's own report, above, gives it."""
    reports, heading, summary = text.rpartition(" short test summary info ")
    reasons: dict[str, list[list[str]]] = {}
    for report in REPORT.finditer(reports):
        name = re.sub(r"^ERROR at \w+ of ", "", report["pytest"] or "")
        reasons.setdefault(name, []).append(_REASON.findall(report["body"]))

    def without_reason(line: re.Match[str]) -> str:
        own = reasons.get(line[2].replace("::", "."), [])
        return f"\n{line[1]}" if len(own) == 1 and any(reason.startswith(line[3]) for reason in own[0]) else line[0]

    return reports + heading + _SUMMARY_LINE.sub(without_reason, summary)


def source_marks(text: str) -> str:
    """In a quoted frame: its empty margin lines, and carets that only show the column which the place gives."""

    def plain(found: re.Match[str]) -> str:
        frame = _EMPTY_GUTTER.sub("", f"{found['frame']}\n")
        if found["place"] and frame.count("^\n") + frame.count("~\n") == 1:
            frame = _ONLY_CARETS.sub("", frame)
        return text[found.start() : found.start("frame")] + frame[:-1]

    return _CARET_UNDER_SOURCE.sub(r"\n\1", _FRAME.sub(plain, text)) if "^" in text else text
