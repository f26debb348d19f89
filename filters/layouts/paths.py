"""Lists of paths: a folder is said once for its files."""

import os.path
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import batched, groupby

from tersewire.filters.job import Job
from tersewire.filters.layouts.repeats import starts_with
from tersewire.filters.lines import joined, rewrite, runs_of

# No spaces, quotes or commas, so that names which share a line cannot be misread.
_PATH = r"[\w./~@+$\[(-][\w./~@+$%=#\[\]()-]{0,500}+"
_NAMES = runs_of(_PATH, 6)
_PATHS = runs_of(rf"(?=[^/\n]*+/){_PATH}", 6)
_LABELLED = runs_of(rf" *+\d[\d.,]*+[kKMGT]?B?[ \t]++{_PATH}", 6)
_LONG_START = re.compile(r"\n([^\s\[]{12,400}(?:/|::))(?!:).++(?:\n\1(?!:).++){5,}+")
_TEST_IDS = runs_of(r"[\w./-]++::\w\S*+", 5)
_NAMES_PER_LINE = 60
_MIN_GAIN = 80
_MIN_ROOT = 24  # a shorter root is cheap, and whole paths are easier to quote


def fold_listing(text: str, job: Job) -> str:
    return rewrite(_NAMES, text, lambda paths: _fold(paths, job))


def fold(text: str, job: Job) -> str:
    """For output of any kind, where a bare word need not be a file's name."""
    return rewrite(_TEST_IDS, rewrite(_PATHS, text, lambda paths: _fold(paths, job)), _by_long_starts)


def fold_labelled(text: str, job: Job) -> str:
    """Lines of a size or count and then a path. Their order stays."""

    def lay_out(lines: list[str]) -> Iterator[str]:
        rows = [line.split() for line in lines]
        if 2 * sum(1 for _ in groupby(rows, lambda row: _folder(row[1]))) > len(rows) or "/" not in "".join(lines):
            yield from lines
            return
        for folder, run in groupby(rows, lambda row: _folder(row[1])):
            entries = list(run)
            if folder and len(entries) > 1:
                for batch in batched(entries, _NAMES_PER_LINE):
                    yield f"{folder}: " + ", ".join(f"{path[len(folder) :]} {label}" for label, path in batch)
            else:
                yield from (f"{path} {label}" for label, path in entries)

    return rewrite(_LABELLED, text, lay_out)


def shared_root(paths: list[str], min_chars: int = _MIN_ROOT) -> str:
    """A folder that holds all of `paths`, if it is worth a line. They keep their last shared folder: `src/app.ts`."""
    if len(paths) < 4:
        return ""
    prefix = os.path.commonprefix([min(paths), max(paths)])  # noqa: RUF071
    root = _folder(prefix[: prefix.rfind("/", 0, min(map(len, paths)) - 1) + 1])
    return root if len(root) >= min_chars else ""


def _fold(paths: list[str], job: Job) -> list[str]:
    root = shared_root(paths)
    folders = [(folder, [path[len(folder) :] for path in run]) for folder, run in groupby(paths, _folder)]
    if _is_unordered(job.command):
        merged: dict[str, list[str]] = defaultdict(list)
        for folder, names in folders:
            merged[folder] += names
        folders = list(merged.items())
    if len(folders) < 4:
        root = ""
    too_long = job.may_cut and 0 < job.max_chars < sum(len(name) + 1 for _, names in folders for name in names)
    rows = [f"[under {root}]"] if root else []
    for folder, names in folders:
        shown = _sample(names, job) if too_long else names
        place = folder.removeprefix(root)
        for batch in batched(shown, _NAMES_PER_LINE):
            rows.append(f"{place}: {' '.join(batch)}" if place and len(batch) > 1 else place + " ".join(batch))
        if len(shown) < len(names):
            rows[-1] += " " + job.omitted(len(names) - len(shown), "more name(s)")
    return _by_long_starts(rows)


def _by_long_starts(rows: list[str]) -> list[str]:
    def fold_run(run: re.Match[str]) -> str:
        batches = batched(run[0].split(f"\n{run[1]}")[1:], _NAMES_PER_LINE)
        # The indent shows where the heading ends, since a rest may look like a whole path.
        folded = "".join("\n ".join([f"\n{starts_with(len(rests), run[1])}", *rests]) for rests in batches)
        return folded if len(folded) + _MIN_GAIN < len(run[0]) else run[0]

    return _LONG_START.sub(fold_run, joined(rows)).split("\n")[1:]


def _is_unordered(command: str) -> bool:
    """True of programs that list in the order of the disk or the alphabet, which tells nothing."""
    return command.startswith(("find ", "fd ", "rg ", "grep ", "git ls-")) and not any(
        sign in command for sign in ("sort -", "--sort", "xargs", "-exec")
    )


def _sample(names: list[str], job: Job) -> list[str]:
    """The first few names with each extension, so that the odd file in a crowded folder stays."""
    most = job.by_intensity(40, 20, 8)
    seen: Counter[str] = Counter()
    kept = []
    for name in names:
        extension = name.rpartition(".")[2] if "." in name else ""
        seen[extension] += 1
        if seen[extension] <= most:
            kept.append(name)
    return kept if len(names) - len(kept) > 3 else names


def _folder(path: str) -> str:
    return path[: path.rfind("/", 0, -1) + 1]
