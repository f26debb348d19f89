"""Logs of GitHub Actions, which put the job, the step and the time before every line."""

import re

from tersewire.filters.job import Job

_PREFIX = re.compile(r"\n([^\t\n]+\t[^\t\n]+\t)\ufeff?(\d{4}-\d\d-\d\d)T(\d\d:\d\d:\d\d)\.\d+Z ?")


def fold_prefixes(text: str, job: Job) -> str:
    """Each is said when it changes, the time to the second."""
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
