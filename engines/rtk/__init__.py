"""RTK: filters for what commands print.

`detection` says who printed what, `output` runs their filters or one from the `library`, and `raw_output` keeps
the original on request.
"""

import logging
from typing import Any

from tersewire.engines.blocks import Block
from tersewire.engines.checks import NotReversible, saves_tokens
from tersewire.engines.classify import classify
from tersewire.engines.contract import Context, Engine, Outcome, Skipped
from tersewire.engines.rtk import library, messages, output, raw_output
from tersewire.engines.rtk.config import RtkConfig
from tersewire.filters.job import Job

__all__ = ["ENGINE", "RtkConfig"]

MAX_CHARS = 32 * 1024 * 1024
_SMALL, _MIN_CUT = 8000, 100  # a small result may not repay a marker, which is dense in tokens

logger = logging.getLogger(__name__)


def _compress(block: Block, config: RtkConfig, context: Context) -> Outcome | Skipped:
    if len(block.text) > MAX_CHARS:
        return Skipped("too_large")
    filters = library.load(context.data_dir, context.project_dir, config)
    for problem in () if context.dry_run else filters.problems:
        library.report_once(problem)
    job = output.job_for(block, config)
    if block.role != "tool":
        text = _in_message(block, config, filters, job)
    elif config.apply_to_tool_results:
        text = output.filtered(block, config, filters, job)
    else:
        return Skipped("tool_results_disabled")
    if isinstance(text, Skipped):
        return text
    if job.has_cut and block.marker:
        text = f"{text.removesuffix('\n')}\n{block.marker}"
        if job.may_cut and len(block.text) < _SMALL and not filters.custom:
            uncut = _compress(block, config.model_copy(update={"intensity": "lossless"}), context)
            if isinstance(uncut, Outcome) and len(uncut.text) < len(text) + _MIN_CUT:
                return uncut
    if len(text) > len(block.text) or not text.strip() or not saves_tokens(block.text, text):
        if job.undecoded:
            raise NotReversible
        return Outcome(block.text)
    if job.undecoded:
        job.rules["did-not-decode"] = job.undecoded
    return Outcome(text, job.rules, details=_retained(block, config, context))


def _in_message(block: Block, config: RtkConfig, filters: library.Library, job: Job) -> str | Skipped:
    def filter_output(text: str) -> str:
        inner, wrapper = classify(Block("tool", text))
        own = output.job_for(inner, config)
        changed = output.filtered(inner, config, filters, own)
        job.rules.update(own.rules)
        job.has_cut |= own.has_cut
        return text if isinstance(changed, Skipped) else wrapper.wrap(changed)

    takes_all = block.role == "assistant" and config.apply_to_assistant_messages
    if not takes_all and not (config.apply_to_code_blocks and block.role != "system"):
        return Skipped(f"{block.role}_text")
    if "```" in block.text:
        return messages.in_fences(block.text, config, job, filter_output)
    return filter_output(block.text) if takes_all else block.text


def _retained(block: Block, config: RtkConfig, context: Context) -> dict[str, Any]:
    if context.dry_run or not context.data_dir:
        return {}
    try:
        if raw_output.is_wanted(block.text, block.is_error, config):
            return {"rawOutputPointers": [raw_output.save(block.text, context.data_dir, config, context.principal)]}
        raw_output.sweep_if_due(context.data_dir, config)
    except OSError as error:
        logger.warning("Raw output could not be saved or swept: %s", error)
    return {}


ENGINE = Engine(
    id="rtk",
    stack_priority=10,
    config_type=RtkConfig,
    compress=_compress,
    description="Regroups and filters what commands print: tests, builds, searches, listings and logs.",
    cuts=lambda config: config.intensity != "lossless",
)
