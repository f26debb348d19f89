"""Retrieval rounds that the client never saw: what is stored of them, and how they go back into its history."""

from collections.abc import Mapping, Sequence
from typing import TypedDict

from tersewire.addon.wire import json_text
from tersewire.addon.wire.format import ToolFormat, position
from tersewire.addon.wire.json_text import Json
from tersewire.addon.wire.transcript import CALL, COMPACTION, NOTE, TEXT, THINKING, Part

_SHOWN_WHOLE = THINKING, NOTE, COMPACTION


class Beside(TypedDict):
    """A call of one of our tools that the model made beside real ones."""

    call: str  # this and the result are JSON text, so that they come back exactly
    result: str
    anchorsBefore: int  # the calls and signed thinking blocks before it that the client saw
    callsBefore: int


class Rounds(TypedDict):
    """What the client did not see of a reply. This is stored: add to it, but change nothing."""

    messages: str  # JSON text: the whole rounds before the last, each with its results
    beside: list[Beside]


def describe(hidden: list[Json], last_round: Sequence[Part], results: Mapping[Part, Json]) -> Rounds:
    """`hidden` holds the whole rounds. `results` answer the calls of our tools in the last one."""
    beside: list[Beside] = []
    anchors = calls = 0
    for part in last_round:
        if part in results:
            call, result = json_text.dumps(part.node).decode(), json_text.dumps(results[part]).decode()
            beside.append(Beside(call=call, result=result, anchorsBefore=anchors, callsBefore=calls))
        else:
            anchors += part.kind in (CALL, THINKING)
            calls += part.kind is CALL
    return Rounds(messages=json_text.dumps(hidden).decode(), beside=beside)


def restore(
    wire: ToolFormat, messages: list[Json], turn: Sequence[Part], after: Sequence[Part], rounds: Rounds, bound: bool
) -> None:
    """`turn` is the reply as the client repeats it, and `after` what follows it. Restore later turns first."""
    hidden = json_text.loads(rounds["messages"])
    hidden_parts = [part for part in wire.parts(hidden) if part.role == "assistant"]
    first, untouched = turn[0].message, len(messages) - turn[-1].message - 1
    if bound and not any(part.kind is THINKING for part in turn):
        # The client has stripped its thinking, so ours no longer fits its prefix.
        for part in hidden_parts:
            if part.kind is THINKING:
                _remove(part)

    own = _without(turn, hidden_parts)
    if rounds["beside"] and any(part.kind is CALL for part in own) and after:
        length = len(messages)
        add_results(wire, messages, after, rounds["beside"])
        untouched += len(messages) - length
        _add_calls([part for part in own if part.kind in (CALL, THINKING)], rounds["beside"])
    if hidden:
        end = len(messages) - untouched
        messages[first:end] = [*hidden, *(message for message in messages[first:end] if wire.tidy(message))]


def add_results(wire: ToolFormat, messages: list[Json], after: Sequence[Part], beside: Sequence[Beside]) -> None:
    """Puts our results among the client's, in the order of the calls."""
    theirs: list[Part] = []
    for part in after:
        if part.role != "tool":
            break
        if not theirs or part.node is not theirs[-1].node:
            theirs.append(part)
    if not theirs:
        at = after[0].message if after else len(messages)
        messages[at:at] = wire.result_messages([json_text.loads(each["result"]) for each in beside])
    else:
        _insert([(each["callsBefore"], each["result"]) for each in beside], theirs)


def _add_calls(anchors: Sequence[Part], beside: Sequence[Beside]) -> None:
    # In Chat, thinking and calls are in lists of their own.
    calls = [part for part in anchors if part.kind is CALL]
    if all(part.siblings is calls[0].siblings for part in anchors):
        _insert([(each["anchorsBefore"], each["call"]) for each in beside], anchors)
    else:
        _insert([(each["callsBefore"], each["call"]) for each in beside], calls)


def _insert(nodes: Sequence[tuple[int, str]], theirs: Sequence[Part]) -> None:
    """Each node goes after the given number of theirs."""
    last = theirs[-1]
    end = position(last.siblings, last.node) + 1
    last.siblings[end:end] = [json_text.loads(node) for before, node in nodes if before >= len(theirs)]
    for before, node in nodes:
        if before < len(theirs):
            following = theirs[before]
            following.siblings.insert(position(following.siblings, following.node), json_text.loads(node))


def _without(turn: Sequence[Part], hidden: Sequence[Part]) -> list[Part]:
    """Takes out of the client's turn what it was shown of the hidden rounds, and gives the rest."""
    shown = {part.text for part in hidden if part.kind in _SHOWN_WHOLE}
    items = {part.item_id for part in hidden} - {""}
    words = "".join(part.text for part in hidden if part.kind is TEXT).strip()
    own = []
    for part in turn:
        if (part.kind in _SHOWN_WHOLE and part.text in shown) or (part.kind is NOTE and part.item_id in items):
            _remove(part)
            continue
        if part.kind is TEXT and words and part.holder is not None:
            text = part.text.lstrip()
            if words.startswith(text.rstrip()):
                part.replace("")
                words = words.removeprefix(text.rstrip()).lstrip()
                continue
            if text.startswith(words):
                part.replace(_after(part.text, "".join(p.text for p in hidden if p.kind is TEXT), words))
            words = ""
        own.append(part)
    return own


def _after(text: str, exact: str, trimmed: str) -> str:
    return text.removeprefix(exact) if text.startswith(exact) else text.lstrip().removeprefix(trimmed)


def _remove(part: Part) -> None:
    del part.siblings[position(part.siblings, part.node)]
