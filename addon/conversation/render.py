"""Writes a Conversation into the request's JSON, and lists each difference for the bill."""

import re
from collections.abc import Iterable
from contextlib import suppress

from msgspec.structs import replace

from tersewire.addon.bill.records import Change
from tersewire.addon.conversation import rows
from tersewire.addon.conversation.chain import digest
from tersewire.addon.conversation.conversation import Conversation
from tersewire.addon.conversation.request import Rewrite
from tersewire.addon.retrieval import rounds
from tersewire.addon.settings.patterns import matches
from tersewire.addon.wire import json_text
from tersewire.addon.wire.format import MALFORMED, ToolFormat, thought_in
from tersewire.addon.wire.json_text import Json, canonical
from tersewire.addon.wire.refusals import BILLING_HEADER
from tersewire.addon.wire.transcript import IMAGE, TEXT, THINKING, Envelope, Part, Tool
from tersewire.engines.markers import RETRIEVE_TOOL

_MCP_NAME = re.compile(r"mcp[_-]")


def messages(conversation: Conversation, rewrite: Rewrite) -> None:
    """Writes the messages that are new or have changed, and repeats the bytes of the rest."""
    stale, conversation.stale, rendered = conversation.stale, set(), conversation.rendered
    for turn in conversation.rounds:
        if not stale.isdisjoint(span := _span_of(conversation, turn)):
            _write(conversation, rewrite, span, turn)
            stale.difference_update(span)
    for at in stale:
        _write(conversation, rewrite, range(at, at + 1))

    outgoing, added = rewrite.wire.messages(rewrite.document), 0
    outgoing[:] = conversation.messages
    uneven = set()  # where hidden rounds or dropped thinking change the number of messages
    for at, written in rendered.items():
        if len(written) == 1:
            outgoing[at] = written[0]
        else:
            uneven.add(at)
    for at in sorted(uneven | conversation.marked):
        written = rendered[at] if at in uneven else outgoing[at + added : at + added + 1]
        outgoing[at + added : at + added + 1] = written
        if at in conversation.marked:
            rewrite.marked += range(at + added, at + added + len(written))
        added += len(written) - 1
    rewrite.edited = bool(rendered)

    fresh = rewrite.record.first_fresh + conversation.held
    changes = [each if index < fresh else replace(each, fresh=True) for index, each in conversation.changes.items()]
    for turn, hidden in conversation.rounds.items():
        text = hidden["messages"] + "".join(each["call"] + each["result"] for each in hidden["beside"])
        changes.append(_addition(text, turn.start >= fresh))
    rewrite.record.changes = changes


def delta(conversation: Conversation, rewrite: Rewrite) -> None:
    """A delta after hidden rounds brings the results that we owe, and continues the last of those rounds."""
    previous, wire, document = rewrite.previous, rewrite.wire, rewrite.document
    if not (previous and isinstance(wire, ToolFormat)):
        return
    if previous.owed:
        after = [part for part in wire.parts(wire.messages(document), set()) if part.role != "system"]
        rounds.add_results(wire, wire.messages(document), after, previous.owed)
        rewrite.marked = list(range(len(wire.messages(document))))
        _note(rewrite, _addition("".join(each["result"] for each in previous.owed), True))
    if previous.provider_id not in ("", rewrite.envelope.previous_reply):
        wire.continue_from(document, previous.provider_id)
        rewrite.edited = True


def preamble(conversation: Conversation, rewrite: Rewrite) -> None:
    """What the conversation's setup changes in `tools` and `system`."""
    wire, document, setup, record = rewrite.wire, rewrite.document, rewrite.setup, rewrite.record
    envelope, is_first = rewrite.envelope, not (conversation.was_seen or rewrite.previous)
    if setup and envelope.tools_held:
        envelope = wire.envelope(document)  # they lie in a message, which has been put in anew
    tools = list(envelope.tools)
    if hidden := _hidden_tools(conversation, rewrite, envelope):
        definitions = canonical([tool.node for tool in hidden])
        for tool in hidden:
            wire.remove_tool(tool)
        tools = [tool for tool in tools if not any(tool is each for each in hidden)]
        _note(rewrite, Change(digest("hidden", definitions), definitions, "", fresh=is_first, cause="hidden_tools"))
    for key, part in preamble_texts(rewrite, replace(envelope, tools=tools), ()):
        if sent := conversation.recall_text(key, part.text):
            part.replace(sent["text"])
            _note(rewrite, Change(key, part.text, sent["text"], fresh=is_first))
    in_messages = [part for at in sorted(conversation.system) for part in conversation.system[at]]
    record.system = [part.holder[part.key] if part.holder else part.text for part in envelope.system]
    record.system += [part.text for part in in_messages]
    for key, part in preamble_texts(rewrite, Envelope(), in_messages):
        if sent := conversation.recall_text(key, part.text):
            _note(rewrite, Change(key, part.text, sent["text"], fresh=is_first))
    adds_our_tool = rewrite.offers_our_tool and not envelope.head_held
    if isinstance(wire, ToolFormat) and adds_our_tool and (envelope.tools_held or not setup["tool"]["held"]):
        description, parameters = setup["tool"]["description"], setup["tool"]["parameters"]
        wire.add_tool(document, RETRIEVE_TOOL, description, parameters)
        tools.append(Tool(RETRIEVE_TOOL, {"name": RETRIEVE_TOOL, "description": description, "input": parameters}))
        _note(rewrite, _addition(RETRIEVE_TOOL + description + canonical(parameters), is_first))
    if "instruction" in setup and not envelope.head_held:
        count = len(wire.messages(document))
        with suppress(*MALFORMED):  # a system prompt of a shape that we don't know
            wire.add_instruction(document, setup["instruction"])
            rewrite.marked = [at + len(wire.messages(document)) - count for at in rewrite.marked]
            record.system.append(setup["instruction"])
            _note(rewrite, _addition(setup["instruction"], is_first))
    if setup.get("letsProviderDrop"):
        with suppress(*MALFORMED):
            rewrite.headers, rewrite.edited = wire.let_drop_mismatched_thinking(document), True
    record.tools = tools
    if rewrite.previous:  # the bill of a delta carries the rest over from the call before
        record.changes = [change for change in record.changes if change.fresh]


def preamble_texts(rewrite: Rewrite, envelope: Envelope, in_messages: Iterable[Part]) -> list[tuple[bytes, Part]]:
    """Each with its key, which depends on its own text alone: clients change and reorder these between calls."""
    found = []
    if rewrite.setup.get("rewritesSystem"):
        for part in (*envelope.system, *in_messages):
            is_held = part.holder is not None or (part.node is None and part.key)
            if part.kind is TEXT and is_held and not part.text.startswith(BILLING_HEADER):
                found.append((rows.PROMPT + digest(part.text), part))
    if rewrite.setup.get("shortensDescriptions"):
        for tool in envelope.tools:
            text = tool.definition.get("description")
            if (tool.is_mcp or _MCP_NAME.match(tool.name)) and text and isinstance(text, str):
                part = Part(TEXT, "system", text, holder=tool.definition, key="description")
                found.append((rows.DESCRIPTION + digest(tool.name, text), part))
    return found


def _span_of(conversation: Conversation, turn: range) -> range:
    """The messages of a reply with hidden rounds, and of the results that follow it."""
    parts, stop = conversation.chain.parts, turn.stop
    while stop < len(parts) and parts[stop].role != "assistant":
        stop += 1
    return range(parts[turn.start].message, parts[stop - 1].message + 1)


def _write(conversation: Conversation, rewrite: Rewrite, span: range, turn: range | None = None) -> None:
    wire, indexes = rewrite.wire, conversation.parts_of(span)
    written: list[Json] = conversation.messages[span.start : span.stop]
    for at in span:
        conversation.rendered.pop(at, None)
        conversation.marked.discard(at)
    if (
        turn
        or any(index in conversation.sent or index in conversation.image_notices for index in indexes)
        or any(conversation.chain.parts[i].kind is THINKING for i in indexes if i < conversation.thinking_from)
        or (rewrite.setup.get("rewritesSystem") and any(at in conversation.system for at in span))
    ) and _edit(conversation, rewrite, written, indexes, turn):
        conversation.rendered |= {at: [] for at in span}
        conversation.rendered[span.start] = list(map(json_text.closed, written))
    if wire.mark and any(wire.mark in bytes(message) for message in conversation.messages[span.start : span.stop]):
        conversation.marked.add(span.start)


def _edit(conversation: Conversation, rewrite: Rewrite, parsed: list[Json], indexes: range, turn: range | None) -> bool:
    wire = rewrite.wire
    found, edited = wire.parts(parsed, set()), False
    for key, part in preamble_texts(rewrite, Envelope(), (part for part in found if part.role == "system")):
        if shorter := conversation.recall_text(key, part.text):
            part.replace(shorter["text"])
            edited = True
    parts = [part for part in found if part.role != "system"]
    for index, part in zip(indexes, parts, strict=True):
        sent = conversation.sent.get(index)
        # Pages were made for one format, and their text alone would lose what they hold.
        if sent and part.holder is not None and (wire.takes_images or "images" not in sent):
            part.replace(sent["text"])
            edited = True
            if "images" in sent:
                wire.add_images(part, sent["images"])
        elif index in conversation.image_notices and part.key == IMAGE:
            wire.replace_image(part, conversation.image_notices[index])
            edited = True
        elif part.kind is THINKING and index < conversation.thinking_from:
            conversation.changes[index] = Change(digest(part.text), thought_in(part), "", cause="aging")
            conversation.pieces[index] = replace(conversation.pieces[index], chars=0)
            edited = True
    if turn and isinstance(wire, ToolFormat):
        start, stop = turn.start - indexes.start, turn.stop - indexes.start
        rounds.restore(wire, parsed, parts[start:stop], parts[stop:], conversation.rounds[turn], rewrite.is_bound)
        edited = True
    if indexes.start < conversation.thinking_from:
        wire.drop_thinking(parsed)
    return edited


def _hidden_tools(conversation: Conversation, rewrite: Rewrite, envelope: Envelope) -> list[Tool]:
    """Never one that the history or the choice of tool names, and never all: a provider may refuse an empty list."""
    if not (patterns := rewrite.setup.get("hiddenTools")):
        return []
    choice, named = canonical(envelope.choice), conversation.chain.named_tools
    hidden = [
        tool
        for tool in envelope.tools
        if any(matches(pattern, name) for pattern in patterns for name in tool.names)
        and tool.name not in named
        and canonical(tool.name) not in choice
    ]
    return hidden if len(hidden) < len(envelope.tools) else []


def _addition(text: str, fresh: bool) -> Change:
    return Change(hash(text).to_bytes(8, signed=True), "", text, fresh=fresh, cause="added")


def _note(rewrite: Rewrite, change: Change) -> None:
    rewrite.record.changes, rewrite.edited = [*rewrite.record.changes, change], True
