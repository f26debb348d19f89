"""Search hits: a file's name is said once, above its hits, as `rg --heading` does. Each hit's text stays exact."""

import re
from dataclasses import dataclass

from tersewire.filters.job import Job
from tersewire.filters.layouts.paths import shared_root
from tersewire.filters.lines import framed, rewrite, unframed

# A path ends in a letter or an extension. Before a line number it may also hold spaces, or be a plain word.
_NAME = r"[\w./~@+$%=#\[\]()\\-]"
_NUMBERED = re.compile(
    rf"((?:[A-Z]:(?=\\))?{_NAME}{{1,400}}+|[\w./-]{{1,200}}+(?: [\w./-]{{1,200}}+){{1,4}}(?<=\w)):\d+:"
)
_UNNUMBERED = re.compile(rf"({_NAME}{{1,400}}+):(?!\d+$)")
_ENDS_LIKE_A_FILE = re.compile(r"(?:\.[a-z]\w{0,8}|/[^\W\d][\w-]{0,40})$")
_ENDS_LIKE_A_TIME = re.compile(r"(?:^|[ T\[-])\d+$")
_CONTEXT_GUTTER = re.compile(r"-\d+-")
_CONTEXT_LINE = re.compile(r"\.\w+-\d+-|^\d+-")
_GUTTER = re.compile(r":\d+:|-\d+-")
_HIT = re.compile(r":(\d+):(.*)")
_SAME_TEXT = re.compile(r"\n\d++:(.{20,}+)(?:\n\d++:\1(?=\n)){3,}+")
_DEFINITION = re.compile(r"\s*(?:(?:export|pub|async|public|static) )*(?:def|class|func|fn|function|type|interface) ")
_LONG_HIT = 1000


@dataclass(slots=True)
class FileHits:
    path: str
    rests: list[str]  # each line after its path: `:12:text`, `-13-context`, `:text`, or the separator `--`
    notice: str = ""


def group(text: str, job: Job) -> str:
    parts = _parse(unframed(text).split("\n"))
    if job.may_cut:
        _cut([part for part in parts if isinstance(part, FileHits)], job)
    return min(text, framed("\n".join(_print(parts))), key=len)


def _parse(lines: list[str]) -> list[FileHits | str]:
    parts: list[FileHits | str] = []
    current: FileHits | None = None
    for line in lines:
        if current and (line == "--" or _belongs(line, current.path)):
            current.rests.append(line.removeprefix(current.path))
        elif path := _path_of(line):
            rests = [line[len(path) :]]
            while parts and isinstance(before := parts[-1], str) and _belongs(before, path):
                rests.append(before[len(path) :])
                parts.pop()
            parts.append(current := FileHits(path, rests[::-1]))
        else:
            parts.append(line)
            current = None
    return parts


def _print(parts: list[FileHits | str]) -> list[str]:
    root = shared_root([part.path for part in parts if isinstance(part, FileHits)])
    lines: list[str] = []
    root_said = under_heading = False
    for part in parts:
        # An empty line ends a file's hits, so that what follows is not taken for one of them.
        if under_heading and part != "":
            lines.append("")
        under_heading = False
        if isinstance(part, str):
            lines.append(part)
            continue
        if root and not root_said:
            lines.append(f"[hits under {root}]")
            root_said = True
        path, rests = part.path.removeprefix(root), part.rests[:-1] if part.rests[-1:] == ["--"] else part.rests
        if len(rests) == 1 and not part.notice:
            lines.append(path + rests[0])
        else:
            lines += [path, *_with_repeats_folded([rest[1:] if _GUTTER.match(rest) else rest for rest in rests])]
            lines += [part.notice] if part.notice else []
            under_heading = True
    return lines


def _with_repeats_folded(hits: list[str]) -> list[str]:
    return rewrite(_SAME_TEXT, framed("\n".join(hits)), _fold_repeats).split("\n")[1:-1] if len(hits) > 3 else hits


def _fold_repeats(hits: list[str]) -> list[str]:
    return [hits[0], f"[the same text at lines {' '.join(hit.partition(':')[0] for hit in hits[1:])}]"]


def _cut(files: list[FileHits], job: Job) -> None:
    """In a long result, a hit that repeats an earlier one of its file goes, as does minified code.

    In a very long one so do a file's later hits, but for definitions. Their line numbers always stay.
    """
    size = sum(len(rest) for file in files for rest in file.rests)
    if not job.max_chars or size < job.max_chars // 2:
        return
    most = job.by_intensity(40, 20, 5) if size > 2 * job.max_chars else size
    if size > 10 * job.max_chars:
        most = job.by_intensity(10, 3, 1)
    for file in files:
        hits = [hit for rest in file.rests if (hit := _HIT.fullmatch(rest))]
        if len(hits) < len(file.rests):  # with context around them, hits are a read
            continue
        seen: set[str] = set()
        kept: list[str] = []
        numbers: list[str] = []
        for hit in hits:
            wording = hit[2].strip()
            is_new = wording not in seen and len(wording) <= _LONG_HIT
            if is_new and (len(kept) < most or _DEFINITION.match(wording)):
                kept.append(hit[0])
            else:
                numbers.append(hit[1])
            seen.add(wording)
        if sum(map(len, file.rests)) - sum(map(len, kept)) > 100:
            listed = " ".join(numbers[:100]) + (" …" if len(numbers) > 100 else "")
            file.rests, file.notice = kept, job.omitted(len(numbers), "hit(s)", f": line {listed}")


def _path_of(line: str) -> str:
    if ":" not in line:
        return ""
    if found := _NUMBERED.match(line):
        path = found[1]
        is_path = _ENDS_LIKE_A_FILE.search(path) if " " in path else not _ENDS_LIKE_A_TIME.search(path)
    elif found := _UNNUMBERED.match(line):
        is_path = _ENDS_LIKE_A_FILE.search(found[1])
    return found[1] if found and is_path and not _CONTEXT_LINE.search(found[1]) else ""


def _belongs(line: str, path: str) -> bool:
    return line.startswith(path) and (line.startswith(":", len(path)) or bool(_CONTEXT_GUTTER.match(line, len(path))))
