"""Says which settings are accepted but do nothing here, so that none is taken silently."""

from collections.abc import Iterator

from tersewire.addon.settings.combos import Combo, find_combo
from tersewire.addon.settings.errors import unknown
from tersewire.addon.settings.layers import leaves
from tersewire.addon.settings.model import FILLED_FROM, Settings
from tersewire.addon.settings.steps import FOREIGN_ENGINES

_CHOSEN_ELSEWHERE = "a mode, a combo or `engines` chooses what runs"
_WITHOUT_EFFECT = {
    "compressionComboId": "use activeComboId",
    "contextBudget": "use autoTriggerTokens and autoTriggerMode",
    "contextEditing": "Tersewire asks no provider to edit the context",
    "liveZone": "text that was sent is always kept as it was",
    "codexResponsesConfig": "every engine works on the Responses format",
    "cavemanConfig.enabled": _CHOSEN_ELSEWHERE,
    "rtkConfig.enabled": _CHOSEN_ELSEWHERE,
    "ultra.enabled": _CHOSEN_ELSEWHERE,
    **{place: f"use {key}" for place, key in FILLED_FROM.items()},
}


def notices(settings: Settings, combos: tuple[Combo, ...]) -> Iterator[str]:
    in_use = [f"{place}." for place, value in leaves(settings.given()) if value]
    for key, reason in _WITHOUT_EFFECT.items():
        if any(place.startswith(f"{key}.") for place in in_use):
            yield f"{key} has no effect here: {reason}."

    steps = [*settings.stacked_pipeline, *(step for combo in combos for step in combo.pipeline)]
    named = {step.engine for step in steps} | {name for name, toggle in settings.engines.items() if toggle.enabled}
    for engine_id in sorted(named.intersection(FOREIGN_ENGINES)):
        yield f"The engine {engine_id} has no effect here: Tersewire does not have it."
    for style in settings.output_styles:
        from tersewire.engines.caveman.output_style import STYLES  # slow to import, and seldom needed

        if style["id"].strip().lower() not in STYLES:
            yield f"outputStyles has no effect for an {unknown('style', style['id'], STYLES)}"

    active = find_combo(combos, settings.active_combo_id or "")
    if settings.active_combo_id and not active:
        ids = [combo.id for combo in combos]
        yield f"activeComboId has no effect: {unknown('combo', settings.active_combo_id, ids)}"
    if not settings.enabled:
        if settings.default_mode != "off":
            yield "Nothing is compressed, because `enabled` is false."
    elif active:
        if "default_mode" in settings.model_fields_set or settings.engines_explicit:
            yield f"defaultMode and engines have no effect while activeComboId is {active.id}."
    elif settings.engines_explicit:
        if not any(toggle.enabled for toggle in settings.engines.values()):
            yield "Nothing is compressed by default, because `engines` enables no engine."
    elif settings.default_mode != "stacked" and (default := next((c for c in combos if c.is_default), None)):
        yield f"The default combo {default.id} has no effect while defaultMode is {settings.default_mode}."
