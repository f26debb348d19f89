"""What is done to a request, in order. A new lever is one more pass.

The passes that decide change the Conversation; one commit makes that final. Those that render only write it out.
"""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from tersewire.addon.bill.records import Decided
from tersewire.addon.conversation import caching, on_demand, render, rows
from tersewire.addon.conversation.conversation import Conversation
from tersewire.addon.conversation.freedom import first_free, image_room, may_change
from tersewire.addon.conversation.request import FOR_TOOLS, Remedy, Rewrite
from tersewire.addon.conversation.rows import AddedTool, Rebase, Setup, sent_for
from tersewire.addon.conversation.workload import MOST_CHARS_IN_PROCESS, Workload
from tersewire.addon.retrieval import accounts, tool
from tersewire.addon.wire.format import ToolFormat
from tersewire.addon.wire.transcript import TEXT, Tool
from tersewire.engines.blocks import Block
from tersewire.engines.classify import classify
from tersewire.engines.markers import content_hash, is_retrieve_tool
from tersewire.engines.pipeline import Compressed, compress
from tersewire.engines.session_dedup import MARKER_START

type Pass = Callable[[Conversation, Rewrite], None]

_REFUSALS_BEFORE_GIVING_UP = 2  # one may be chance, or about one block
_RECENT_MESSAGES = 3


def deciding() -> tuple[Pass, ...]:
    return (
        respect_signatures,
        apply_remedy,
        leave_alone,
        set_up,
        on_demand.note_use,
        decide_preamble,
        withdraw_references,
        decide_blocks,
        caching.look,
        age,
    )


def rendering() -> tuple[Pass, ...]:
    return (
        render.messages,
        render.delta,
        render.preamble,
        on_demand.render,
        caching.place_marks,
    )


def respect_signatures(conversation: Conversation, rewrite: Rewrite) -> None:
    """History that went out without us, and that thinking is tied to, goes out again as the client wrote it."""
    signed, request, pointers = conversation.chain.signed, rewrite.request, rewrite.recalled.pointers
    if not signed or request.trusts_signatures or rows.signature_key(request.principal, signed[0]) in pointers:
        return
    rewrite.is_vouched_for, turn = False, signed[1]
    if not rewrite.is_bound or rewrite.previous or turn.start < conversation.thinking_from:
        return
    if rewrite.recalled.may_lack_rows:  # it has most likely gone through another replica
        return
    # We may have been killed between passing a signature on and storing it.
    was_answered = rows.answered_key(conversation.chain.hashes[turn.start]) in pointers
    if was_answered or not conversation.was_sent(turn.start):
        conversation.leave_as_written(turn.stop)


def apply_remedy(conversation: Conversation, rewrite: Rewrite) -> None:
    chain, remedy = conversation.chain, rewrite.request.remedy
    if remedy is Remedy.LAST_SENT:
        conversation.rebase(Rebase(undoesBatch=True))
        conversation.set_up((conversation.setup or Setup()) | Setup(neverAges=True))
    elif remedy in (Remedy.LEFT_ALONE, Remedy.CLIENT_BYTES):
        if remedy is Remedy.LEFT_ALONE or rewrite.previous:
            _leave_what_is_free(conversation, rewrite)
        else:
            conversation.leave_as_written(len(chain.parts))
        setup = conversation.setup or Setup()
        count = setup.get("refusals", 0) + 1
        gives_up = count >= _REFUSALS_BEFORE_GIVING_UP or rewrite.is_stamped
        conversation.set_up(setup | Setup(refusals=count, untouched=gives_up))
        rewrite.record.skip_reason = "refused"
    elif remedy is Remedy.AS_WRITTEN:
        conversation.leave_as_written(len(chain.parts))
    elif remedy in FOR_TOOLS:
        conversation.leave_as_written(len(chain.parts))
        if remedy is Remedy.ALL_TOOLS_NO_THINKING:
            conversation.drop_thinking(len(chain.parts))
    elif remedy not in (None, Remedy.CLIENT_MARKS, Remedy.AGED):
        if not (rewrite.previous or conversation.differs_before(first_free(conversation, rewrite))):
            conversation.setup, conversation.undecided = None, list(chain.texts)
        if remedy is Remedy.DROP_FINISHED_THINKING:
            conversation.drop_thinking(chain.user_turn_start())
        elif remedy is Remedy.DROP_ALL_THINKING:
            conversation.drop_thinking(len(chain.parts))


def leave_alone(conversation: Conversation, rewrite: Rewrite) -> None:
    """For `off` and exclusions."""
    if rewrite.plan.skip_reason:
        _leave_what_is_free(conversation, rewrite)
    elif (conversation.setup or Setup()).get("untouched"):
        rewrite.record.skip_reason = "refused"


def set_up(conversation: Conversation, rewrite: Rewrite) -> None:
    """Decided at the first call that we see, since `tools` and `system` head the provider's cache."""
    remedy = rewrite.request.remedy
    if conversation.setup is None:
        went_without_us = remedy is None and not rewrite.recalled.may_lack_rows
        is_tied = rewrite.is_bound and conversation.chain.signed and went_without_us
        setup = Setup() if rewrite.record.skip_reason or is_tied else _new_setup(conversation, rewrite)
        if rewrite.is_only_watched:
            setup["watched"] = True
        if rewrite.previous and (held := rewrite.previous.setup.get("tool")) and held["held"]:
            setup["tool"] = held
        conversation.set_up(setup)
    rewrite.setup = conversation.setup or Setup()
    if remedy is Remedy.LET_PROVIDER_DROP:
        rewrite.setup = rewrite.setup | Setup(letsProviderDrop=True)
        conversation.set_up(rewrite.setup)


def decide_preamble(conversation: Conversation, rewrite: Rewrite) -> None:
    """System prompts and MCP tools' descriptions, if the user asked us to shorten them."""
    plan, in_messages = rewrite.plan, (part for parts in conversation.system.values() for part in parts)
    for key, part in render.preamble_texts(rewrite, rewrite.envelope, in_messages):
        if conversation.recall_text(key, part.text) is not False:
            continue
        result = Compressed(part.text)
        if rewrite.record.skip_reason:
            pass
        elif key.startswith(rows.PROMPT) and plan.rewrite_system:
            result = compress(block := Block("system", part.text), plan.steps, rewrite.context)
            rewrite.record.decided = [*rewrite.record.decided, Decided(block, result)]
        elif key.startswith(rows.DESCRIPTION) and plan.shorten_description:
            result = Compressed(plan.shorten_description(part.text, rewrite.context))
        conversation.decide_text(key, part.text, sent_for(part.text, result))


def withdraw_references(conversation: Conversation, rewrite: Rewrite) -> None:
    """Once a request lets the provider clear old results, no earlier back-reference may count on one."""
    if not rewrite.envelope.may_clear:
        return
    referring = [index for index, sent in conversation.sent.items() if MARKER_START in sent["text"]]
    referring = [index for index in referring if MARKER_START not in conversation.chain.parts[index].text]
    free = first_free(conversation, rewrite)
    conversation.undecided = sorted([*conversation.undecided, *(index for index in referring if index >= free)])
    if any(index < free for index in referring):
        detail = "the provider may clear a result that an earlier back-reference points at, which thinking is tied to"
        rewrite.faults.report("reference_at_risk", detail)


def decide_blocks(conversation: Conversation, rewrite: Rewrite) -> None:
    undecided, conversation.undecided = conversation.undecided, []
    decided, room = list(rewrite.record.decided), image_room(conversation, rewrite) if undecided else 0
    free, redeemable = first_free(conversation, rewrite), rewrite.is_redeemable
    due = {at for at in undecided if not rewrite.record.skip_reason and may_change(conversation, rewrite, at, free)}
    ready = _compressed_apart(conversation, rewrite, due, room)
    for index in undecided:
        if index not in due:
            conversation.decide(index, None)
            continue
        block, history = conversation.block(index), conversation.history_before(index)
        context = replace(rewrite.context, history=history, image_room=room if block.role == "tool" else 0)
        result = ready.get(index) or compress(block, rewrite.plan.steps, context, redeemable)
        if _is_mostly_fetched_back(block, result, conversation, rewrite):
            result, ready = accounts.uncut(block, rewrite.plan.steps, context), {}  # later ones may refer to the cut
        conversation.decide(index, sent_for(block.text, result), result.cited)
        decided.append(Decided(block, result))
        room -= len(result.images)
    rewrite.record.decided = decided


def age(conversation: Conversation, rewrite: Rewrite) -> None:
    request, config = rewrite.request, rewrite.plan.aging
    if request.endpoint.only_counts or rewrite.envelope.has_token or rewrite.record.skip_reason:
        return
    is_due = request.remedy is Remedy.AGED or (request.remedy is None and rewrite.record.decided)
    if config and is_due and conversation.place.conversation:
        from tersewire.addon.conversation import aging  # most runs never need it

        aging.age(conversation, rewrite, config)


def _compressed_apart(conversation: Conversation, rewrite: Rewrite, due: set[int], room: int) -> dict[int, Compressed]:
    """By part; nothing unless there is very much."""
    deadline, parts = rewrite.request.deadline, conversation.chain.parts
    if not deadline.apart or sum(len(parts[index].text) for index in due) <= MOST_CHARS_IN_PROCESS:
        return {}
    entries = conversation.history_before(len(parts)).entries
    part_at = dict(enumerate(conversation.shown, len(entries) - len(conversation.shown)))
    undecided = {at for at, index in part_at.items() if index in due}
    context, citable = replace(rewrite.context, image_room=room), not rewrite.envelope.may_clear
    workload = Workload(entries, undecided, rewrite.plan.steps, context, rewrite.is_redeemable, citable)
    results = deadline.apart(workload, deadline.ends_at)
    conversation.clear_history()  # it holds those blocks as the client wrote them
    return {part_at[at]: result for at, result in results.items()}


def _is_mostly_fetched_back(block: Block, result: Compressed, conversation: Conversation, rewrite: Rewrite) -> bool:
    """Whether to cut this kind of text loses money for this user. If not, the cut goes into the accounts."""
    if result.cited is None or len(block.text) > accounts.LONGEST_SPARED:
        return False
    kind = accounts.kind_of(classify(block, rewrite.context.tool_kinds)[0])
    if kind in rewrite.accounts.losing(conversation.chain.chars):
        return True
    rewrite.accounts.note_cut(kind, content_hash(result.cited), len(block.text) - len(result.text))
    return False


def _leave_what_is_free(conversation: Conversation, rewrite: Rewrite) -> None:
    if (free := first_free(conversation, rewrite)) or rewrite.previous:
        for index in [index for index in conversation.sent if index >= free]:
            conversation.decide(index, None)
    else:
        conversation.leave_as_written(len(conversation.chain.parts))


def _new_setup(conversation: Conversation, rewrite: Rewrite) -> Setup:
    plan, envelope, setup = rewrite.plan, rewrite.envelope, Setup()
    if (
        plan.cuts
        and envelope.tools
        and not any(is_retrieve_tool(each.name) for each in envelope.tools)
        and isinstance(rewrite.wire, ToolFormat)
        and rewrite.can_answer_calls
        and not rewrite.request.flat_rate  # its rounds would be calls of our own on a subscription
    ):
        setup["tool"] = AddedTool(description=tool.DESCRIPTION, parameters=tool.PARAMETERS, held=envelope.tools_held)
    if plan.instruction:
        said = [part.text for part in conversation.chain.parts if part.kind is TEXT and part.role != "tool"]
        if said and (instruction := plan.instruction(said[-_RECENT_MESSAGES:])):
            setup["instruction"] = instruction
    if plan.rewrite_system:
        setup["rewritesSystem"] = True
    if plan.shorten_description:
        setup["shortensDescriptions"] = True
    if (hidden := rewrite.settings.current().hidden_tools) and (not conversation.chain.turns or rewrite.request.remedy):
        setup["hiddenTools"] = [*hidden, *_of_servers(hidden, envelope.tools)]
    if loader := on_demand.new_loader(conversation, rewrite, setup.get("hiddenTools", ())):
        setup["loader"] = loader
    return setup


def _of_servers(patterns: Sequence[str], tools: Sequence[Tool]) -> list[str]:
    """A name that no tool has may be an MCP server's. Each client spells its tools in one of these ways."""
    known = {name.lower() for each in tools for name in each.names}
    servers = (name for name in patterns if "*" not in name and name.lower() not in known)
    return [pattern for name in servers for pattern in (f"mcp__{name}__*", f"mcp_{name}_*", f"{name}_*")]
