"""Puts what was decided into the request's JSON, and lists each difference for the bill."""

from tersewire.addon.analytics.records import Change
from tersewire.addon.rewrite import rounds
from tersewire.addon.rewrite.chain import digest
from tersewire.addon.rewrite.preamble import preamble
from tersewire.addon.rewrite.request import Reading
from tersewire.addon.rewrite.rows import Sent
from tersewire.addon.rewrite.setup import offers_our_tool
from tersewire.addon.rewrite.view import View
from tersewire.addon.wire.format import ToolFormat
from tersewire.addon.wire.json_text import canonical
from tersewire.addon.wire.transcript import Part
from tersewire.engines.markers import RETRIEVE_TOOL


def edit(reading: Reading, view: View, first_fresh: int) -> tuple[bool, list[Change]]:
    """Says whether the JSON changed. The call before this one held the parts before `first_fresh`."""
    wire, body, chain, setup = reading.request.endpoint.wire, reading.body, view.chain, view.setup
    is_first = first_fresh == 0 and not reading.previous
    changes = []
    for key, part in preamble(reading.transcript, setup):
        if sent := view.values.get(key):
            changes.append(_replace(part, key, sent, is_first))
    for index, key in view.keys.items():
        part = chain.parts[index]
        # Pages were made for one format, and their text alone would lose what they hold.
        if (sent := view.values.get(key)) and part.holder is not None and (wire.takes_images or "images" not in sent):
            changes.append(_replace(part, key, sent, index >= first_fresh))
            if "images" in sent:
                wire.add_images(part, sent["images"])

    relinked = False
    if isinstance(wire, ToolFormat):
        for turn, hidden in sorted(view.rounds.items(), key=lambda item: -item[0].start):
            parts, after = chain.parts[turn.start : turn.stop], chain.parts[turn.stop :]
            rounds.restore(wire, wire.messages(body), parts, after, hidden, reading.is_bound)
            beside = "".join(each["call"] + each["result"] for each in hidden["beside"])
            changes.append(_addition(hidden["messages"] + beside, turn.start >= first_fresh))
        if previous := reading.previous:
            if previous.owed:
                rounds.add_results(wire, wire.messages(body), chain.parts[len(previous.reply) :], previous.owed)
                changes.append(_addition("".join(each["result"] for each in previous.owed), True))
            if relinked := previous.provider_id not in ("", reading.transcript.previous_reply):
                wire.continue_from(body, previous.provider_id)
        if offers_our_tool(reading, setup) and (reading.transcript.tools_held or not setup["tool"]["held"]):
            tool = setup["tool"]
            wire.add_tool(body, RETRIEVE_TOOL, tool["description"], tool["parameters"])
            changes.append(_addition(RETRIEVE_TOOL + tool["description"] + canonical(tool["parameters"]), is_first))
    if "instruction" in setup:
        wire.add_instruction(body, setup["instruction"])
        changes.append(_addition(setup["instruction"], is_first))

    changed = relinked or bool(changes)
    if reading.previous and not is_first:  # the bill of a delta carries these over from the call before
        changes = [change for change in changes if change.fresh]
    return changed, changes


def _replace(part: Part, key: bytes, sent: Sent, fresh: bool) -> Change:
    part.replace(sent["text"])
    version = hash(sent["text"]).to_bytes(8, signed=True)
    return Change(key + version, part.text, sent["text"], sent.get("imageTokens", 0), fresh)


def _addition(text: str, fresh: bool) -> Change:
    return Change(digest(text), "", text, fresh=fresh)
