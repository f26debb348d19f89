"""Runs engines over one block, and holds them to the rules.

No fault escapes, no block grows or empties, and a change that is said to be reversible is decoded before it is sent.
"""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

from msgspec import Struct
from msgspec.structs import replace

from tersewire.engines import registry
from tersewire.engines.blocks import Block, Kind
from tersewire.engines.checks import NotReversible, saves_tokens
from tersewire.engines.classify import Wrapper, classify
from tersewire.engines.classify.embedded import Embedded, outputs_in
from tersewire.engines.contract import Config, Context, Engine, Outcome, Skipped
from tersewire.engines.markers import ccr_marker
from tersewire.engines.reruns import is_rerun

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Step:
    engine: Engine[Any]
    config: Config

    @classmethod
    def of(cls, engine_id: str, config: Mapping[str, Any] | None = None) -> Self:
        engine = registry.get(engine_id)
        return cls(engine, engine.config_type.model_validate(config or {}))

    @property
    def cuts(self) -> bool:
        return self.engine.cuts(self.config)


class StepReport(Struct, frozen=True):
    engine: str
    status: Literal["ran", "skipped", "failed"]
    reason: str = ""
    before: str = ""  # this and `after` are the text that the step worked on, and set only if it ran
    after: str = ""
    rules: Mapping[str, int] = {}
    details: Mapping[str, Any] = {}

    @property
    def chars_saved(self) -> int:
        return len(self.before) - len(self.after)


class Compressed(Struct, frozen=True):
    text: str
    kind: Kind = Kind.OTHER
    steps: tuple[StepReport, ...] = ()
    images: tuple[bytes, ...] = ()
    image_tokens: int = 0
    cited: str | None = None  # what the CCR marker in `text` stands for: it must be stored before `text` is sent


def compress(raw: Block, steps: Sequence[Step], context: Context, redeemable: bool = False) -> Compressed:
    """`redeemable` says that the model has a retrieve tool, so that a cut may carry a CCR marker."""
    block, wrapper = classify(raw, context.tool_kinds)
    if reason := _reason_to_leave(block, context):
        return Compressed(raw.text, block.kind, tuple(StepReport(step.engine.id, "skipped", reason) for step in steps))
    outputs = outputs_in(block, context.history.said_before(len(context.history.entries)), context.tool_kinds)
    # Paging through text that is escaped inside JSON would be useless.
    if outputs and raw.role == "tool":
        original = "\n".join(output.block.text for output in outputs)
    else:
        original = block.text if wrapper.escapes else raw.text
    if redeemable:
        block = replace(block, marker=ccr_marker(original))

    result = _around(outputs, block, wrapper, steps, context) if outputs else _through(block, wrapper, steps, context)
    if len(result.text) >= len(raw.text):
        return Compressed(raw.text, block.kind, tuple(map(_undone, result.steps)))
    return replace(result, cited=original) if block.marker and block.marker in result.text else result


def _through(block: Block, wrapper: Wrapper, steps: Sequence[Step], context: Context) -> Compressed:
    reports: list[StepReport] = []
    written, last = block.text, Outcome(block.text)
    for step in steps:
        if last.images:
            reports.append(StepReport(step.engine.id, "skipped", "already_an_image"))
            continue
        report, outcome = _run(step, block, context)
        reports.append(report)
        if outcome and report.after != report.before:
            block, last = replace(block, text=outcome.text, head=outcome.head or block.head, written=written), outcome
    text = (wrapper if block.head == wrapper.head else replace(wrapper, head=block.head)).wrap(block.text)
    return Compressed(text, block.kind, tuple(reports), last.images, last.image_tokens)


def _around(
    outputs: list[Embedded], block: Block, wrapper: Wrapper, steps: Sequence[Step], context: Context
) -> Compressed:
    """Each output goes through the steps as if it had come alone. The text around it stays."""
    pieces: list[str] = []
    reports: list[StepReport] = []
    position, as_text = 0, replace(context, image_room=0)
    for output in outputs:
        inner, inner_wrapper = classify(output.block, context.tool_kinds)
        if _reason_to_leave(inner, context):
            continue
        result = _through(replace(inner, marker=block.marker), inner_wrapper, steps, as_text)
        reports += result.steps
        if result.text != output.block.text:
            # A closing tag must not come to stand on the last line.
            ending = "\n" * (output.block.text.endswith("\n") and not result.text.endswith("\n"))
            pieces += [block.text[position : output.start], output.spell(result.text + ending)]
            position = output.end
    return Compressed(wrapper.wrap("".join([*pieces, block.text[position:]])), block.kind, tuple(reports))


def _undone(report: StepReport) -> StepReport:
    has_changed = report.rules or report.after != report.before
    return replace(report, after=report.before, rules={}) if has_changed else report


def _reason_to_leave(block: Block, context: Context) -> str:
    if block.kind is Kind.RETRIEVED:
        return "retrieved"
    if not block.head and (not block.text or block.text.isspace()):
        return "empty"
    if context.excluded(block):
        return "excluded"
    return "run_again" if is_rerun(block, context.history, context.tool_kinds) else ""


def _run(step: Step, block: Block, context: Context) -> tuple[StepReport, Outcome | None]:
    engine_id = step.engine.id
    if not context.may_run(engine_id):
        return StepReport(engine_id, "skipped", "timed_out"), None
    try:
        outcome = step.engine.compress(block, step.config, context)
        if isinstance(outcome, Skipped):
            return StepReport(engine_id, "skipped", outcome.reason), None
        if outcome.text != block.text and (not outcome.text.strip() or len(outcome.text) > len(block.text)):
            reason = "returned_longer_text" if outcome.text.strip() else "returned_empty_text"
            return StepReport(engine_id, "failed", reason), None
        before, after = block.text, outcome.text
        if outcome.head:
            before, after = block.head + before, outcome.head + after
        least = step.engine.min_tokens_saved
        if least and after != before and not saves_tokens(before, after, least):
            return StepReport(engine_id, "ran", "", block.text, block.text), None
        if outcome.decoder:
            outcome.decoder.checked(block.text, outcome.text)
    except NotReversible:
        return StepReport(engine_id, "failed", "did_not_decode"), None
    except Exception as error:
        logger.exception("The engine %s failed; its block goes on unchanged", engine_id)
        return StepReport(engine_id, "failed", type(error).__name__), None
    return StepReport(engine_id, "ran", "", before, after, outcome.rules, outcome.details), outcome
