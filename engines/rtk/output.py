"""Filters one output, as far as its kind allows."""

from tersewire.engines.blocks import Block, Kind
from tersewire.engines.contract import Skipped
from tersewire.engines.rtk.config import RtkConfig
from tersewire.engines.rtk.detection import custom_for, detect, is_allowed
from tersewire.engines.rtk.library import Library
from tersewire.filters import interpreter
from tersewire.filters.builtin import GENERIC, built_ins
from tersewire.filters.custom.filter import Custom
from tersewire.filters.job import Intensity, Job
from tersewire.filters.lines import as_on_screen

_HOLD_FILE_LINES = (Kind.SEARCH, Kind.DIFF, Kind.LOG_FILE)
_LIMIT_SCALE = {"lossless": 1.0, "minimal": 1.5, "standard": 1.0, "aggressive": 0.5}


def job_for(block: Block, config: RtkConfig) -> Job:
    scale = _LIMIT_SCALE[config.intensity]
    return Job(
        Intensity[config.intensity.upper()],
        "\n".join(block.programs),
        config.enable_renderers,
        max(round(config.max_lines_per_result * scale), bool(config.max_lines_per_result)),
        config.max_chars_per_result,
    )


def filtered(block: Block, config: RtkConfig, library: Library, job: Job) -> str | Skipped:
    if block.kind is Kind.FILE or (block.kind is Kind.LOG_FILE and not job.may_cut):
        return Skipped("file_text")
    if block.kind in (Kind.PROSE, Kind.SNAPSHOT, Kind.PAGE) or (block.kind is Kind.OTHER and block.call):
        return Skipped("not_command_output")
    detection = detect(block)
    may_change_patch = job.may_cut or block.kind is not Kind.DIFF
    if library.custom and may_change_patch and (custom := custom_for(block, detection, library, config)):
        return _by_custom(block, custom, config, job)
    if block.kind is Kind.OTHER and not detection.filters:
        return Skipped("unrecognised")
    filters = [each for each in detection.filters if is_allowed(each.id, config)]
    has_generic = is_allowed(GENERIC, config)
    if not filters and (detection.filters or not has_generic):
        return Skipped("filter_disabled")

    match block.kind:
        case Kind.LOG_FILE:
            return interpreter.cut_lines(block.text, job)
        case Kind.SEARCH | Kind.DIFF | Kind.JSON:
            return interpreter.run_exact(block.text, filters, job)
        case Kind.LISTING:
            # Names that only share a line are as long as before, and a result must get shorter to be sent.
            return interpreter.run(block.text, filters, job).removesuffix("\n")
    text = interpreter.run(block.text, [*filters, built_ins()[GENERIC]] if has_generic else filters, job)
    return _finished(text, config, job)


def on_screen(block: Block) -> str:
    """Colour would hide a line from the patterns. Where `lite` has run there is none left."""
    return as_on_screen(block.text) if block.kind in (Kind.OUTPUT, Kind.OTHER, Kind.LISTING) else block.text


def _finished(text: str, config: RtkConfig, job: Job) -> str:
    grouping = config.grouping_threshold if config.enable_grouping else 0
    return interpreter.finish(text, interpreter.Finish(config.deduplicate_threshold, grouping), job)


def _by_custom(block: Block, custom: Custom, config: RtkConfig, job: Job) -> str:
    text = custom.apply(block.text, job, exact=block.kind in _HOLD_FILE_LINES)
    original = block.text.removesuffix("\n")
    gone = original.count("\n") - text.count("\n") + (not text)
    if text != original:
        job.rules[custom.id] += 1
        job.has_cut = True
    if block.kind in (Kind.OUTPUT, Kind.OTHER):
        text = _finished(text, config, job)
    notice = job.omitted(gone, "line(s)", f" by the filter {custom.id}") if gone > 0 else ""
    return "\n".join(filter(None, (text, notice)))
