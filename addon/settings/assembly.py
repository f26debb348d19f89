"""Turns a pipeline as it is written into the steps that run: a step beats its combo, which beats the settings."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, cast

from tersewire.addon.faults import Faults
from tersewire.addon.settings.combos import Combo
from tersewire.addon.settings.exclusions import is_excluded, kind_of_tool
from tersewire.addon.settings.model import Settings
from tersewire.addon.settings.plan import Plan
from tersewire.addon.settings.sections import Json, merged
from tersewire.addon.settings.steps import FOREIGN_ENGINES, StepSpec
from tersewire.engines import registry
from tersewire.engines.contract import Context
from tersewire.engines.pipeline import Step

if TYPE_CHECKING:
    from tersewire.engines.aggressive import AggressiveConfig


def assemble(
    settings: Settings, pipeline: Sequence[StepSpec], combo: Combo | None, cached: bool, faults: Faults
) -> Plan:
    def load(spec: StepSpec) -> Step | None:
        try:
            return _step(settings, spec, combo)
        except Exception as error:  # an engine that can't be loaded must not stop the others
            faults.report("engine_unavailable", f"{spec.engine}: {error}")
            return None

    plan = Plan(
        "stacked",
        combo_id=combo.id if combo else "",
        steps=tuple(filter(None, map(load, pipeline))),
        rewrite_system=_rewrites_system(settings, cached),
        cache_minutes=settings.cache_minutes,
        instruction=_instruction(settings, combo),
        shorten_description=_description_shortener(settings) if settings.mcp_description_compression_enabled else None,
    )
    if settings.excluded_tools or settings.excluded_commands or settings.excluded_paths:
        plan = replace(plan, excluded=partial(is_excluded, settings))
    if settings.tool_kinds:
        plan = replace(plan, tool_kinds=partial(kind_of_tool, settings))
    return _with_aging(plan, load)


def _step(settings: Settings, spec: StepSpec, combo: Combo | None) -> Step | None:
    if spec.engine in FOREIGN_ENGINES:
        return None
    shared = merged(settings.of_engine(spec.engine), _of_combo(combo, spec.engine))
    config = merged(shared, spec.overrides)
    if spec.engine == "accessibility" and not config.get("enabled", True):
        return None
    if "enabled" in registry.get(spec.engine).config_type.model_fields:
        config["enabled"] = True  # choosing an engine enables it
    if spec.engine != "omniglyph":
        return Step.of(spec.engine, config)

    from tersewire.engines.omniglyph import ENGINE, OmniglyphConfig, ceiling

    return Step(ENGINE, ceiling(OmniglyphConfig.model_validate(shared), OmniglyphConfig.model_validate(config)))


def _of_combo(combo: Combo | None, engine_id: str) -> Json:
    if combo and engine_id == "rtk":
        return combo.rtk_config
    if combo and engine_id in ("caveman", "ultra") and combo.language_packs:
        return {"language": {"enabled": True, "enabledPacks": combo.language_packs}}
    return {}


def _with_aging(plan: Plan, load: Callable[[StepSpec], Step | None]) -> Plan:
    """Old history becomes pages where OmniGlyph runs, and summaries where the aggressive engine does."""
    by_id = {step.engine.id: step for step in plan.steps}
    summaries, pages = by_id.get("aggressive"), None
    if glyphs := by_id.get("omniglyph"):
        from tersewire.engines.omniglyph import OmniglyphConfig

        config = cast(OmniglyphConfig, glyphs.config)
        if config.limits.images_old:
            pages = Step(glyphs.engine, config.for_history())
            summaries = summaries or load(StepSpec(engine="aggressive"))
    if summaries is None:
        return plan
    return replace(plan, aging=cast("AggressiveConfig", summaries.config), aging_images=pages)


def _rewrites_system(settings: Settings, cached: bool) -> bool:
    if settings.preserve_system_prompt_mode == "whenNoCache":
        return not cached
    return settings.preserve_system_prompt_mode == "never" or not settings.preserve_system_prompt


def _instruction(settings: Settings, combo: Combo | None) -> Callable[[Sequence[str]], str] | None:
    output_mode = settings.caveman_output_mode
    if combo and combo.output_mode:
        output_mode = output_mode | {"enabled": True, "intensity": combo.output_mode_intensity}
    if not output_mode.get("enabled") and not settings.output_styles:
        return None

    from tersewire.engines.caveman import OutputModeConfig, OutputStyle
    from tersewire.engines.caveman.output_style import instruction

    styles = [OutputStyle.model_validate(style) for style in settings.output_styles]
    return partial(instruction, OutputModeConfig.model_validate(output_mode), styles)


def _description_shortener(settings: Settings) -> Callable[[str, Context], str]:
    from tersewire.engines.caveman import CavemanConfig
    from tersewire.engines.caveman.descriptions import shorten

    return partial(shorten, config=CavemanConfig.model_validate(settings.of_engine("caveman")))
