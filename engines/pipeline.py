"""Runs engines over one block, and holds them to the rules.

No fault escapes, no block grows or empties, and a change that is said to be reversible is decoded before it is sent.
"""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

from tersewire.engines import registry
from tersewire.engines.blocks import Block, Kind
from tersewire.engines.checks import NotReversible, saves_tokens
from tersewire.engines.classify import classify
from tersewire.engines.contract import Config, Context, Engine, Outcome, Skipped
from tersewire.engines.markers import ccr_marker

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


@dataclass(frozen=True, slots=True)
class StepReport:
    engine: str
    status: Literal["ran", "skipped", "failed"]
    reason: str = ""
    before: str = ""  # this and `after` are inside the client's wrapper, and set only if the step ran
    after: str = ""
    rules: Mapping[str, int] = field(default_factory=dict)
    details: Mapping[str, Any] = field(default_factory=dict)

    @property
    def chars_saved(self) -> int:
        return len(self.before) - len(self.after)


@dataclass(frozen=True, slots=True)
class Compressed:
    text: str
    kind: Kind = Kind.OTHER
    steps: tuple[StepReport, ...] = ()
    images: tuple[bytes, ...] = ()
    image_tokens: int = 0
    cited: str | None = None  # what the CCR marker in `text` stands for: it must be stored before `text` is sent


def compress(raw: Block, steps: Sequence[Step], context: Context, redeemable: bool = False) -> Compressed:
    """`redeemable` says that the model has a retrieve tool, so that a cut may carry a CCR marker."""
    block, wrapper = classify(raw)
    if reason := _reason_to_leave(block, context):
        return Compressed(raw.text, block.kind, tuple(StepReport(step.engine.id, "skipped", reason) for step in steps))
    # Paging through text that is escaped inside JSON would be useless.
    original = block.text if wrapper.escapes else raw.text
    if redeemable:
        block = replace(block, marker=ccr_marker(original))

    reports: list[StepReport] = []
    last = Outcome(unwrapped := block.text)
    for step in steps:
        if last.images:
            reports.append(StepReport(step.engine.id, "skipped", "already_an_image"))
            continue
        report, outcome = _run(step, block, context)
        reports.append(report)
        if outcome:
            block, last = replace(block, text=outcome.text), outcome

    text = raw.text if block.text == unwrapped else wrapper.wrap(block.text)
    if len(text) >= len(raw.text):
        return Compressed(raw.text, block.kind, tuple(replace(r, after=r.before, rules={}) for r in reports))
    cited = original if block.marker and block.marker in text else None
    return Compressed(text, block.kind, tuple(reports), last.images, last.image_tokens, cited)


def _reason_to_leave(block: Block, context: Context) -> str:
    if block.kind is Kind.RETRIEVED:
        return "retrieved"
    if not block.text or block.text.isspace():
        return "empty"
    return "excluded" if context.excluded(block) else ""


def _run(step: Step, block: Block, context: Context) -> tuple[StepReport, Outcome | None]:
    engine_id = step.engine.id
    if not context.may_run(engine_id):
        return StepReport(engine_id, "skipped", "timed_out"), None
    try:
        outcome = step.engine.compress(block, step.config, context)
        if isinstance(outcome, Skipped):
            return StepReport(engine_id, "skipped", outcome.reason), None
        blank, longer = not outcome.text.strip(), len(outcome.text) > len(block.text)
        if not (blank or longer) and outcome.text != block.text:
            least = step.engine.min_tokens_saved
            if least and not saves_tokens(block.text, outcome.text, least):
                outcome = Outcome(block.text)
            elif outcome.decoder:
                outcome.decoder.checked(block.text, outcome.text)
    except NotReversible:
        return StepReport(engine_id, "failed", "did_not_decode"), None
    except Exception as error:
        logger.exception("The engine %s failed; its block goes on unchanged", engine_id)
        return StepReport(engine_id, "failed", type(error).__name__), None
    if blank or longer:
        return StepReport(engine_id, "failed", "returned_empty_text" if blank else "returned_longer_text"), None
    return StepReport(engine_id, "ran", "", block.text, outcome.text, outcome.rules, outcome.details), outcome
