"""Filters one output, as far as its kind allows."""

from msgspec.structs import replace

from tersewire.engines.blocks import Block, Kind
from tersewire.engines.classify.colour import undecorated
from tersewire.engines.contract import Skipped
from tersewire.engines.rtk.config import RtkConfig
from tersewire.engines.rtk.detection import custom_for, filters_of, is_allowed, stretches
from tersewire.engines.rtk.library import Library
from tersewire.filters import interpreter
from tersewire.filters.builtin import GENERIC
from tersewire.filters.custom.filter import Custom
from tersewire.filters.interpreter import Stretch
from tersewire.filters.job import Intensity, Job
from tersewire.filters.lines import framed, with_lf

_HOLD_FILE_LINES = (Kind.SEARCH, Kind.DIFF, Kind.LOG_FILE)
_PRINTED = (Kind.OUTPUT, Kind.OTHER, Kind.LISTING)
_WORTH_A_CUT = 1200  # characters; to fetch less again would cost more than any cut saves
_LIMIT_SCALE = {"lossless": 1.0, "minimal": 1.5, "standard": 1.0, "aggressive": 0.5}


def job_for(block: Block, config: RtkConfig) -> Job:
    scale = _LIMIT_SCALE[config.intensity]
    return Job(
        Intensity[config.intensity.upper()],
        "\n".join(block.programs),
        config.enable_renderers,
        max(round(config.max_lines_per_result * scale), bool(config.max_lines_per_result)),
        config.max_chars_per_result,
        config.deduplicate_threshold,
        config.grouping_threshold if config.enable_grouping else 0,
    )


def filtered(block: Block, config: RtkConfig, library: Library, job: Job) -> str | Skipped:
    if block.kind is Kind.FILE or (block.kind is Kind.LOG_FILE and not job.may_cut):
        return Skipped("file_text")
    if block.kind in (Kind.PROSE, Kind.SNAPSHOT, Kind.PAGE):
        return Skipped("not_command_output")
    text, line_end = readable(block)
    body = text.rstrip("\n")
    found = [Stretch(framed(body))] if block.kind is Kind.LOG_FILE else stretches(block, framed(body))
    filters = filters_of(found)
    if block.kind is Kind.OTHER and block.call and not filters:
        return Skipped("not_command_output")
    may_change_patch = job.may_cut or block.kind is not Kind.DIFF
    if library.custom and may_change_patch and (custom := custom_for(block, filters, library, config)):
        return _by_custom(replace(block, text=text), custom, job).replace("\n", line_end)
    if block.kind is Kind.OTHER and not filters:
        return Skipped("unrecognised")
    if not any(is_allowed(name, config) for name in [each.id for each in filters] or [GENERIC]):
        return Skipped("filter_disabled")
    changed = _by_built_ins(block, body, found, config, job)
    return (text if changed == body else changed + text[len(body) :][:1]).replace("\n", line_end)


def readable(block: Block) -> tuple[str, str]:
    """The text as patterns need it, and its line end."""
    return with_lf(undecorated(block) if block.kind in _PRINTED else block.text)


def _by_built_ins(block: Block, body: str, found: list[Stretch], config: RtkConfig, job: Job) -> str:
    if len(body) < _WORTH_A_CUT and not (job.is_exceeded_by(body) or job.renderers or job.grouping_threshold):
        job.intensity = Intensity.LOSSLESS
    if block.kind is Kind.LOG_FILE:
        return interpreter.thin(body, job) if job.may_cut else body
    thins, cuts_traces = is_allowed(GENERIC, config), is_allowed("error-stacktrace", config)
    pieces = []
    for stretch in found:
        allowed = tuple(each for each in stretch.filters if is_allowed(each.id, config))
        may_thin = thins and stretch.may_thin and allowed == stretch.filters
        pieces.append(interpreter.run(Stretch(stretch.text, allowed, stretch.is_whole, may_thin, cuts_traces), job))
    return "".join(piece[:-1] for piece in pieces)[1:]


def _by_custom(block: Block, custom: Custom, job: Job) -> str:
    text = custom.apply(block.text, job, exact=block.kind in _HOLD_FILE_LINES)
    original = block.text.removesuffix("\n")
    gone = original.count("\n") - text.count("\n") + (not text)
    if text != original:
        job.rules[custom.id] += 1
        job.has_cut = True
    if job.may_cut and block.kind in (Kind.OUTPUT, Kind.OTHER):
        text = interpreter.thin(text, job)
    notice = job.omitted(gone, "line(s)", f" by the filter {custom.id}") if gone > 0 else ""
    return "\n".join(filter(None, (text, notice)))
