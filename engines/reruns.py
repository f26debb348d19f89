"""A model that runs a command twice in a row may be looking for what we took out of the first output."""

import re

from tersewire.engines.blocks import Block, Call, Kind, ToolKinds
from tersewire.engines.classify.embedded import outputs_in
from tersewire.engines.classify.tools import origin_of
from tersewire.engines.classify.wrappers import unwrap
from tersewire.engines.history import History, Shown

_MOST_ENTRIES = 200  # of two turns
_KEEPS_NOTES = re.compile(r"todo|update_plan|^Task(?:Create|Update)$", re.IGNORECASE)


def is_rerun(block: Block, history: History, tool_kinds: ToolKinds) -> bool:
    """Whether the call or turn before ran the same, its output was changed, and nothing else has run since."""
    if block.call is None or block.kind is Kind.FILE:  # a file's lines were all shown
        return False
    calls, results = _last_two_turns(history)
    mine = next((at for at, call in enumerate(calls) if call is block.call), len(calls))
    runs = [_what_runs(call, tool_kinds) for call in [*calls[:mine], block.call]]
    if 0 < mine < len(calls) and runs[-1] == runs[-2]:
        return True
    changed = [_what_runs(call, tool_kinds) for at in results for call in _shortened_at(history, at, tool_kinds)]
    # The shell may have stayed in the folder that the first run entered.
    changed += [run[3:] for run in changed if isinstance(run, list) and run[:1] + run[2:3] == ["cd", "&&"]]
    return all(run in changed for run in runs)


def _last_two_turns(history: History) -> tuple[list[Call], list[int]]:
    """The calls of the model's latest turn, and where the results are that it was answering."""
    calls: list[Call] = []
    results: list[int] = []
    has_spoken = False
    for at in reversed(range(len(history.entries))[-_MOST_ENTRIES:]):
        entry = history.entries[at]
        call = entry if isinstance(entry, Call) else entry.block.call
        if call and _KEEPS_NOTES.search(call.name):
            continue
        if isinstance(entry, Call) or entry.block.role == "assistant":
            if results:
                break
            calls += [entry] if isinstance(entry, Call) else []
            has_spoken = True
        elif has_spoken and (call or not calls):  # where the model has tools, a person's message runs nothing
            results.append(at)
    return calls[::-1], results


def _shortened_at(history: History, at: int, tool_kinds: ToolKinds) -> list[Call]:
    """The calls whose output this entry holds, if we changed it. A client's own wrapper does not count."""
    entry = history.entries[at]
    if not isinstance(entry, Shown) or entry.sent == entry.block.text:
        return []
    if entry.block.call:
        return [entry.block.call] if unwrap(entry.sent)[0] != unwrap(entry.block.text)[0] else []
    outputs = outputs_in(entry.block, history.said_before(at), tool_kinds)
    return [output.block.call for output in outputs if output.block.call]


def _what_runs(call: Call, tool_kinds: ToolKinds) -> object:
    """A command is the same under another description, time limit or spacing."""
    return origin_of(call, tool_kinds).command.split() or call
