"""The plans of Terraform and OpenTofu."""

import re

from tersewire.filters.job import Job
from tersewire.filters.lines import each_line, joined, rewrite, runs_of

_REFRESHES = runs_of(r"\S+: (?:Refreshing state\.\.\.|Reading\.\.\.|Read complete after).*", 3)
_WAITING = each_line(r"\S+: Still \w+\.\.\. \[.*elapsed\](?=\n\S+: )")
_UNKNOWNS = runs_of(r" +\+ \w+ += \(known after apply\)", 2)
_PADDED = each_line(r"( +[-+~] \w+)  += (.*)")
_STANDING_NOTE = each_line(
    r"─{20,}\n\nNote: You didn't use the -out option.*(?:\n.*(?:exactly these actions|now\.).*)*"
)
_RESOURCE = re.compile(r"(\n  # \S.* (?:will|must) be .*(?:\n  # .*)*+)((?:\n(?:.{3} \w.*|    .+|(?=\n     )))++)")


def compact(text: str, job: Job) -> str:
    if job.renderers and job.may_cut:
        text = _RESOURCE.sub(lambda resource: resource[1] + joined(_reasons(resource[2], job)), text)
    text = rewrite(_REFRESHES, _STANDING_NOTE.sub("", _WAITING.sub("", text)), _refreshed)
    return _PADDED.sub(r"\n\1 = \2", rewrite(_UNKNOWNS, text, _unknown))


def _refreshed(lines: list[str]) -> list[str]:
    names = dict.fromkeys(line.partition(": ")[0] + "".join(line.partition("[id=")[1:]) for line in lines)
    return [f"Refreshing or reading: {' '.join(names)}"]


def _unknown(lines: list[str]) -> list[str]:
    indent = lines[0].partition("+")[0]
    if not all(line.startswith(f"{indent}+") for line in lines):
        return lines
    return [f"{indent}+ {', '.join(line.split()[1] for line in lines)} = (known after apply)"]


def _reasons(body: str, job: Job) -> list[str]:
    lines = body.split("\n")[1:]
    kept = [line for line in lines if "# forces replacement" in line]
    return [*kept, job.omitted(len(lines) - len(kept), "line(s) of attributes")]
