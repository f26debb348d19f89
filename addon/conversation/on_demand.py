"""Tools on demand: which of a conversation's tools wait until the model asks for them, and how that is sent.

The list is fixed at the first call, since it heads the provider's cache. So a tool that comes later goes out whole, and
one that leaves changes nothing unless it was loaded. A hidden round stores only the names that it loaded: each request
brings the definitions, so the model never has a tool that the client has withdrawn.
"""

from collections.abc import Sequence
from contextlib import suppress

from tersewire.addon.bill.records import Change
from tersewire.addon.conversation.chain import digest
from tersewire.addon.conversation.conversation import Conversation
from tersewire.addon.conversation.request import Rewrite
from tersewire.addon.conversation.rows import Loader
from tersewire.addon.retrieval import loader
from tersewire.addon.retrieval.habits import ToolHabits, habits_key, refusal_key
from tersewire.addon.retrieval.loader import LOAD_TOOL
from tersewire.addon.settings.patterns import matches
from tersewire.addon.wire import json_text
from tersewire.addon.wire.deferral import Deferral, client_defers, deferral_for, is_plain
from tersewire.addon.wire.format import MALFORMED, ToolFormat
from tersewire.addon.wire.json_text import Json, canonical
from tersewire.addon.wire.transcript import CALL, Tool


def pointer_keys(rewrite: Rewrite) -> list[bytes]:
    """For the call's one read."""
    return [_habits_key(rewrite), host_key(rewrite)] if _is_asked_for(rewrite) else []


def host_key(rewrite: Rewrite) -> bytes:
    """It exists once this host has refused deferred tools."""
    return refusal_key(rewrite.request.principal, rewrite.request.endpoint.host, rewrite.record.model)


def new_loader(conversation: Conversation, rewrite: Rewrite, hidden: Sequence[str]) -> Loader | None:
    if not _is_asked_for(rewrite) or _obstacle(rewrite) or host_key(rewrite) in rewrite.recalled.pointers:
        return None
    kept = _habits(rewrite).usual() | conversation.chain.named_tools
    tools = [
        tool
        for tool in _unchosen(rewrite, loader.optional_tools(rewrite.envelope.tools))
        if tool.name not in kept and not any(matches(pattern, name) for pattern in hidden for name in tool.names)
    ]
    if loader.spared_chars(tools) < loader.LEAST_CHARS:
        return None
    names = sorted(tool.name for tool in tools)
    return Loader(description=loader.description(names), parameters=loader.PARAMETERS, names=names)


def note_use(conversation: Conversation, rewrite: Rewrite) -> None:
    """The pass that learns which tools this person mostly uses."""
    if not (_is_asked_for(rewrite) and (owner := conversation.place.conversation)) or _obstacle(rewrite):
        return
    offered, key = {tool.name for tool in loader.optional_tools(rewrite.envelope.tools)}, _habits_key(rewrite)
    habits = ToolHabits(rewrite.recalled.pointers.get(key))
    if offered and (learned := habits.with_use(owner, offered & conversation.chain.named_tools)):
        rewrite.pointers[key] = learned


def render(conversation: Conversation, rewrite: Rewrite) -> None:
    """After the hidden rounds are back, and the other changes to `tools` are made."""
    wire, document, record = rewrite.wire, rewrite.document, rewrite.record
    stored, deferral, obstacle = rewrite.setup.get("loader"), _deferral(rewrite), _obstacle(rewrite)
    if obstacle or not (stored and deferral and isinstance(wire, ToolFormat)):
        _explain(conversation, rewrite, obstacle)
        return
    if rewrite.envelope.tools:
        _defer(rewrite, wire, deferral, stored, is_first=not (conversation.was_seen or rewrite.previous))
    elif rewrite.leaves_tools:  # which it can load by their names
        rewrite.deferred = {name: Tool(name, {}) for name in stored["names"]}
    else:  # such as a client's compaction
        return
    messages, turns = wire.messages(document), conversation.chain.turns
    newest = str(conversation.rounds.get(turns[-1])) if turns else ""
    has_loads = rewrite.previous or any(LOAD_TOOL in str(each) for each in conversation.rounds.values())
    with suppress(*MALFORMED):
        deferral.qualify_calls(messages, conversation.chain.named_tools & (rewrite.deferred or {}).keys())
        for call_id, tools in write_loads(rewrite, messages) if has_loads else ():
            text, is_fresh = _definitions(tools), bool(rewrite.previous) or call_id in newest
            record.changes = [*record.changes, Change(digest("loaded", call_id, text), "", text, 0, is_fresh, "added")]


def write_loads(rewrite: Rewrite, messages: list[Json]) -> list[tuple[str, list[Tool]]]:
    """Has each answer of our tool among these messages bring its tools. Gives those, with the call's id."""
    deferral, deferred, loads = _deferral(rewrite), rewrite.deferred, []
    if deferral and deferred:
        for result in rewrite.wire.parts(json_text.items_holding(messages, loader.LOADED), set()):
            if tools := [deferred[name] for name in loader.loaded_by(result) if name in deferred]:
                deferral.load(messages, result, tools)
                loads.append((result.call_id, tools))
    return loads


def _defer(rewrite: Rewrite, wire: ToolFormat, deferral: Deferral, stored: Loader, is_first: bool) -> None:
    record, listed = rewrite.record, set(stored["names"])
    tools = _unchosen(rewrite, [tool for tool in record.tools if tool.name in listed and is_plain(tool)])
    ours = Tool(LOAD_TOOL, {"name": LOAD_TOOL, "description": stored["description"], "input": stored["parameters"]})
    if not rewrite.previous:  # the bill of a delta carries this over from the call before
        before, after = _definitions(tools), _definitions([ours])
        record.changes = [*record.changes, Change(digest(before, after), before, after, 0, is_first, "deferred_tools")]
    wire.add_tool(rewrite.document, LOAD_TOOL, stored["description"], stored["parameters"])
    deferral.defer(rewrite.document, tools)
    rewrite.deferred, rewrite.edited = {tool.name: tool for tool in tools}, True
    record.tools = [*(tool for tool in record.tools if rewrite.deferred.get(tool.name) is not tool), ours]


def _explain(conversation: Conversation, rewrite: Rewrite, obstacle: str) -> None:
    """Why the option changed nothing or, if it is off, what it would have done."""
    record = rewrite.record
    if not _is_asked_for(rewrite):
        if not (obstacle or record.skip_reason):
            _note_what_would_pay(conversation, rewrite)
    elif obstacle:
        record.tools_skip_reason = obstacle
    elif host_key(rewrite) in rewrite.recalled.pointers:
        record.tools_skip_reason = "refused"
    elif not record.skip_reason:
        usual = _habits(rewrite).usual()
        rare = [tool for tool in loader.optional_tools(record.tools) if tool.name not in usual]
        record.tools_skip_reason = "too_small" if loader.spared_chars(rare) < loader.LEAST_CHARS else "under_way"


def _note_what_would_pay(conversation: Conversation, rewrite: Rewrite) -> None:
    record, chain = rewrite.record, conversation.chain
    optional = loader.optional_tools(record.tools)
    spared = loader.spared_chars([tool for tool in optional if tool.name not in chain.named_tools])
    if spared >= loader.LEAST_CHARS:
        newest = chain.turns[-1].start if chain.turns else 0
        called = {part.text for part in chain.parts[newest:] if part.kind is CALL} & {tool.name for tool in optional}
        record.deferrable_chars = spared
        record.would_load = bool(called and called - {part.text for part in chain.parts[:newest] if part.kind is CALL})


def _obstacle(rewrite: Rewrite) -> str:
    if rewrite.request.flat_rate:  # its rounds would be calls of our own on a subscription
        return "login"
    with suppress(*MALFORMED):
        if client_defers(rewrite.document, rewrite.envelope) or LOAD_TOOL not in rewrite.our_tools:
            return "client_defers"
        if _deferral(rewrite) and rewrite.can_answer_calls:
            return ""
    return "unsupported"


def _is_asked_for(rewrite: Rewrite) -> bool:
    is_replay = rewrite.request.trusts_signatures  # whose model loads nothing, so only the advice has a true sum
    return rewrite.settings.current().tools_on_demand and bool(rewrite.envelope.tools) and not is_replay


def _deferral(rewrite: Rewrite) -> Deferral | None:
    return deferral_for(rewrite.wire.name, rewrite.record.provider, rewrite.record.model)


def _unchosen(rewrite: Rewrite, tools: list[Tool]) -> list[Tool]:
    choice = canonical(rewrite.envelope.choice)
    return [tool for tool in tools if f'"{tool.name}"' not in choice]


def _habits(rewrite: Rewrite) -> ToolHabits:
    return ToolHabits(rewrite.recalled.pointers.get(_habits_key(rewrite)))


def _habits_key(rewrite: Rewrite) -> bytes:
    tools = rewrite.envelope.tools
    own = {tool.name for tool in tools} - {tool.name for tool in loader.optional_tools(tools)}
    return habits_key(rewrite.request.principal, own)


def _definitions(tools: Sequence[Tool]) -> str:
    return json_text.dumps([tool.definition for tool in tools]).decode()
