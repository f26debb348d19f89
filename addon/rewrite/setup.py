"""What is decided at the first call that we see of a conversation, since `tools` and `system` head its cache."""

from tersewire.addon.retrieval import tool as retrieval_tool
from tersewire.addon.rewrite.request import Reading
from tersewire.addon.rewrite.rows import AddedTool, Setup
from tersewire.addon.wire.format import ToolFormat
from tersewire.addon.wire.transcript import TEXT
from tersewire.engines.markers import RETRIEVE_TOOL, is_retrieve_tool

_RECENT_MESSAGES = 3


def decide_setup(reading: Reading) -> Setup:
    plan, transcript, setup = reading.plan, reading.transcript, Setup()
    if (
        plan.cuts
        and transcript.tools
        and not any(is_retrieve_tool(tool.name) for tool in transcript.tools)
        and isinstance(reading.request.endpoint.wire, ToolFormat)
        and reading.can_answer_calls
    ):
        setup["tool"] = AddedTool(
            description=retrieval_tool.DESCRIPTION, parameters=retrieval_tool.PARAMETERS, held=transcript.tools_held
        )
    if plan.instruction:
        said = [part.text for part in reading.chain.parts if part.kind is TEXT and part.role != "tool"]
        if said and (instruction := plan.instruction(said[-_RECENT_MESSAGES:])):
            setup["instruction"] = instruction
    if plan.rewrite_system:
        setup["rewritesSystem"] = True
    if plan.shorten_description:
        setup["shortensDescriptions"] = True
    return setup


def offers_our_tool(reading: Reading, setup: Setup) -> bool:
    """A call without tools, such as a client's compaction, gets none from us either."""
    tools = reading.transcript.tools
    if "tool" not in setup or any(tool.name == RETRIEVE_TOOL for tool in tools):
        return False
    return bool(tools) or (setup["tool"]["held"] and reading.previous is not None)


def is_redeemable(reading: Reading, setup: Setup) -> bool:
    ours = offers_our_tool(reading, setup) and reading.can_answer_calls
    theirs = any(is_retrieve_tool(tool.name) for tool in reading.transcript.tools)
    return reading.transcript.free_choice and (ours or theirs)
