"""Logs that put their source before every line: a job and step, a task, or a service."""

import re

from tersewire.filters.job import Job
from tersewire.filters.lines import rewrite

_PREFIX = re.compile(r"\n([^\t\n]+\t[^\t\n]+\t)\ufeff?(\d{4}-\d\d-\d\d)T(\d\d:\d\d:\d\d)\.\d+Z ?")
_TASK = re.compile(r"\n([@\w/.-]++:[\w:-]+: ).*+(?:\n\1.*+){2,}+")
_SERVICE = re.compile(r"\n([\w.-]++ ++\| ).*+(?:\n\1.*+){2,}+")
_BUILD_STEP = re.compile(r"\n(#\d++ )\d++\.\d++(?: .*+)?(?:\n\1\d++\.\d++(?: .*+)?(?=\n)){2,}+")


def fold_prefixes(text: str, job: Job) -> str:
    """GitHub Actions: each part is said when it changes, the time to the second."""
    last_step = last_time = ""

    def fold(prefix: re.Match[str]) -> str:
        nonlocal last_step, last_time
        step, time = prefix[1] + prefix[2], prefix[3]
        if step != last_step:
            heading = f"\n[{step.replace('\t', ' / ')} {time}Z]"
        else:
            heading = f"\n[{time}]" if time != last_time else ""
        last_step, last_time = step, time
        return f"{heading}\n"

    return _PREFIX.sub(fold, text)


def fold_task_names(text: str, job: Job) -> str:
    return rewrite(_TASK, text, lambda lines: _under_name(lines, ": "))


def fold_service_names(text: str, job: Job) -> str:
    return rewrite(_SERVICE, text, lambda lines: _under_name(lines, "| "))


def fold_build_steps(text: str, job: Job) -> str:
    """BuildKit puts the step's number and its seconds so far before each line. The step's last line has the total."""

    def fold(lines: list[str]) -> list[str]:
        step = lines[0].partition(" ")[0]
        return [f"[{len(lines)} lines of {step}]", *("".join(line.split(" ", 2)[2:]) for line in lines)]

    return rewrite(_BUILD_STEP, text, fold)


def _under_name(lines: list[str], separator: str) -> list[str]:
    name = lines[0].partition(separator)[0].strip()
    return [f"[{len(lines)} lines of {name}]", *(line.partition(separator)[2] for line in lines)]
