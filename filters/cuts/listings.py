"""Long lists: of hits, of names, of packages, of commits and of planned resources."""

import re
from collections import Counter
from itertools import groupby

from tersewire.filters.job import Job
from tersewire.filters.layouts import commits, hits, long_listing
from tersewire.filters.layouts.trees import BRANCH
from tersewire.filters.lines import each_line, framed, joined, rewrite, runs_of

_HIT = re.compile(r":(\d+):(.*)")
_DEFINITION = re.compile(r"\s*(?:(?:export|pub|async|public|static) )*(?:def|class|func|fn|function|type|interface) ")
_PATHS = runs_of(r"[\w./~][^\s:]*+", 12)
_ENTRIES = runs_of(long_listing.ROW, 40)
_ASKS_FOR_SIZE_OR_TIME = re.compile(r" -[a-zA-Z]*[Sthu]|--sort|--time|\| sort")
_DEDUPED = each_line(rf"{BRANCH}\S+@\S+ deduped")
_TOTALS = each_line(r" \d+ files? changed.*")
_RESOURCE = re.compile(r"(\n  # \S.* (?:will|must) be .*(?:\n  # .*)*+)((?:\n(?:.{3} \w.*|    .+|(?=\n     )))++)")


def repeated_hits(text: str, job: Job) -> str:
    """In a long result, a hit that repeats an earlier one of its file goes, as does minified code.

    In a very long one so do a file's later hits, but for definitions. Their line numbers always stay.
    """
    if not job.max_chars or len(text) < job.max_chars // 2:
        return text
    parts = hits.parse(text)
    size = sum(len(rest) for part in parts if isinstance(part, hits.FileHits) for rest in part.rests)
    most = job.by_intensity(40, 20, 5) if size > 2 * job.max_chars else size
    if size > 10 * job.max_chars:
        most = job.by_intensity(10, 3, 1)
    lines = (line for part in parts for line in ([part] if isinstance(part, str) else _fewer_hits(part, most, job)))
    return framed("\n".join(lines))


def _fewer_hits(file: hits.FileHits, most: int, job: Job) -> list[str]:
    whole = [rest if rest == "--" else file.path + rest for rest in file.rests]
    found = [hit for rest in file.rests if (hit := _HIT.fullmatch(rest))]
    if len(found) < len(whole):  # with context around them, hits are a read
        return whole
    seen: set[str] = set()
    kept: list[str] = []
    numbers: list[str] = []
    for hit in found:
        wording = hit[2].strip()  # a very long line has a stand-in for its end
        if wording not in seen and "\0" not in wording and (len(kept) < most or _DEFINITION.match(wording)):
            kept.append(hit[0])
        else:
            numbers.append(hit[1])
        seen.add(wording)
    if sum(map(len, file.rests)) - sum(map(len, kept)) <= 100:
        return whole
    listed = " ".join(numbers[:100]) + (" …" if len(numbers) > 100 else "")
    where = "" if kept else f" in {file.path}"
    return [*(file.path + rest for rest in kept), job.omitted(len(numbers), "hit(s)", f"{where}: line {listed}")]


def crowded_folders(text: str, job: Job) -> str:
    """The first few names with each extension stay, so that the odd file in a crowded folder does."""
    most = job.by_intensity(40, 20, 8)

    def cut(paths: list[str]) -> list[str]:
        if sum(len(path) - path.rfind("/") for path in paths) <= job.max_chars:
            return paths
        rows: list[str] = []
        for folder, run in groupby(paths, lambda path: path[: path.rfind("/") + 1]):
            seen: Counter[str] = Counter()
            same, kept = list(run), []
            for path in same:
                extension = path.rpartition(".")[2] if "." in path[len(folder) :] else ""
                seen[extension] += 1
                if seen[extension] <= most:
                    kept.append(path)
            gone = len(same) - len(kept)
            rows += [*kept, job.omitted(gone, "more name(s)", " from this folder")] if gone > 3 else same
        return rows

    return rewrite(_PATHS, text, cut) if 0 < job.max_chars < len(text) else text


def sizes_and_dates(text: str, job: Job) -> str:
    """In a long `ls -l`, an entry with a usual mode and owner keeps only its name."""

    def cut(lines: list[str]) -> list[str]:
        entries = list(map(long_listing.fields_of, lines))
        kinds = Counter((mode[:10], owner) for mode, owner, *_ in entries)
        rows = [
            name + "/" * (mode[0] == "d") if kinds[mode[:10], owner] > 2 and size != "0" and " " not in name else line
            for line, (mode, owner, _, size, name) in zip(lines, entries, strict=True)
        ]
        count = sum(row != line for row, line in zip(rows, lines, strict=True))
        return [*rows, job.omitted(count, "entries' mode, owner, size and date")] if count else lines

    return text if _ASKS_FOR_SIZE_OR_TIME.search(job.command) else rewrite(_ENTRIES, text, cut)


def deduped(text: str, job: Job) -> str:
    """npm lists a package again under each that needs it."""
    without, count = _DEDUPED.subn("", text)
    return f"{without}{job.omitted(count, 'deduped entries')}\n" if count >= 20 else text


def commit_details(text: str, job: Job) -> str:
    if text.count("\ncommit ") < 5 or "\n@@ " in text or re.search(r"--(?:date|since|until|after|before)", job.command):
        return text
    compact = commits.STATS.encode(commits.HEADINGS.encode(text))

    def abridged(commit: re.Match[str]) -> str:
        opening = commit.expand(r"\g<refs> \g<month> \g<day> \g<subject>\g<merge>")
        return compact[commit.start() : commit.start("hash")] + commit["hash"][:9] + opening

    short, count = commits.COMPACT.subn(abridged, compact)
    short, totals = _TOTALS.subn("", short)
    what = "commits' full hashes, times of day and totals" if totals else "commits' full hashes and times of day"
    return f"{short}{job.omitted(count, what)}\n" if count else text


def attributes(text: str, job: Job) -> str:
    """A Terraform plan keeps its resources, and the reasons why any must be replaced."""

    def cut(resource: re.Match[str]) -> str:
        lines = resource[2].split("\n")[1:]
        kept = [line for line in lines if "# forces replacement" in line]
        return resource[1] + joined([*kept, job.omitted(len(lines) - len(kept), "line(s) of attributes")])

    return _RESOURCE.sub(cut, text)
