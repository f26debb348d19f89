"""The route that says what traffic really runs, and which setting makes it so."""

import re
from collections.abc import Iterator

from tersewire.addon.control.routing import Json, TheSettings, router
from tersewire.addon.settings import layers
from tersewire.addon.settings.combos import find_combo
from tersewire.addon.settings.patterns import specificity
from tersewire.addon.settings.plan import Plan
from tersewire.addon.settings.planner import Planner

_BUDGETS_NAME = re.compile(r"(?<=^budgets\.people)\..*|(?<=^budgets\.projects)\..*")  # members read this route too

# A conversation keeps the tools and the system prompt that it began with.
_OF_THE_HEAD = "hiddenTools toolsOnDemand cavemanOutputMode outputStyles mcpDescriptionCompressionEnabled"
_STARTS_WITH = {
    **dict.fromkeys([*_OF_THE_HEAD.split(), "preserveSystemPrompt", "preserveSystemPromptMode"], "new conversations"),
    **dict.fromkeys(["conversationMemoryMegabytes", "ultraSlmPrewarm"], "the proxy's next start"),
}

routes = router()


@routes.get("/api/compression/traffic")
def get_traffic(settings: TheSettings) -> Json:
    """The rules that choose what runs, in the order that they are tried, and which settings are not in force."""
    state = settings.refresh()
    fixed = {
        _BUDGETS_NAME.sub("", path): layer.name
        for layer in state.above_saved
        for path, _ in layers.leaves(layer.values)
    }
    rules = [
        {
            "when": when,
            "why": why,
            "mode": plan.mode,
            "comboId": plan.combo_id,
            "steps": [{"engine": step.engine.id, "config": step.config.model_dump(mode="json")} for step in plan.steps],
        }
        for when, why, plan in _rules(state.planner, fixed)
    ]
    return {"rules": rules, "fixedBy": fixed, "unused": _unused(state.planner), "startsWith": _STARTS_WITH}


def _unused(planner: Planner) -> dict[str, str]:
    """The settings that choose what runs and that another one overrules, each with the reason."""
    settings, reasons = planner.settings, {}
    default, by_size = ("defaultMode", "engines", "enginesExplicit"), ("autoTriggerTokens", "autoTriggerMode")
    if not settings.auto_trigger_tokens:
        reasons["autoTriggerMode"] = "No conversation counts as long while their size is 0."
    if settings.engines_explicit:
        reasons["defaultMode"] = "Engines that were chosen one by one run instead."
    if active := find_combo(planner.combos, settings.active_combo_id or ""):
        reasons |= dict.fromkeys((*default, *by_size), f"The combo {active.name} runs instead.")
    if not any(plan.mode == "stacked" and not plan.combo_id for _, _, plan in _rules(planner, {})):
        reasons["stackedPipeline"] = "No traffic runs these steps now."
    if not settings.enabled:
        reasons |= dict.fromkeys((*default, *by_size, "activeComboId", "comboOverrides"), "Compression is turned off.")
    return reasons


def _rules(planner: Planner, fixed: dict[str, str]) -> Iterator[tuple[str, str, Plan]]:
    settings, off = planner.settings, Plan("off")

    def origin(key: str) -> str:
        return f", set by {fixed[key]}" if key in fixed else ""

    if not settings.enabled:
        yield "Every call", f"Compression is turned off{origin('enabled')}", off
        return
    for pattern in settings.exclusions:
        yield f"Calls to {pattern}", "An exclusion", off
    for each in sorted(planner.assignments, key=lambda each: specificity(each.pattern), reverse=True):
        if combo := find_combo(planner.combos, each.combo_id):
            yield f"Calls to {each.pattern}", f"Assigned to the combo {combo.name}", planner.plan_named(combo.id)
    for pattern in sorted(settings.combo_overrides, key=specificity, reverse=True):
        yield f"Calls to {pattern}", "A mode by model", planner.plan_named(settings.combo_overrides[pattern])

    others = settings.exclusions or planner.assignments or settings.combo_overrides
    if active := find_combo(planner.combos, settings.active_combo_id or ""):
        why = f"The combo {active.name} is active{origin('activeComboId')}"
        yield "Every other call" if others else "Every call", why, planner.plan_named(active.id)
        return
    if size := settings.auto_trigger_tokens:
        plan = planner.plan_named(settings.auto_trigger_mode)
        yield f"Conversations of {size:,} tokens or more", "The mode for long conversations", plan
    plan = planner.build(planner.default())
    if settings.engines_explicit:
        why = "Engines are chosen one by one, in place of the default mode"
    elif default := find_combo(planner.combos, plan.combo_id):
        why = f"{default.name} is the default combo, which takes the place of stacked"
    else:
        why = f"The default mode{origin('defaultMode')}"
    yield "Every other call" if others or size else "Every call", why, plan
