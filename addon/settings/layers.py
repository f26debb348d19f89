"""Where settings come from. Each of these beats the one before: the defaults, what was saved, the file, the flag."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce

from tersewire.addon.settings.combos import BUILT_IN_COMBO, Combo, find_combo
from tersewire.addon.settings.errors import SettingsError, unknown, validate
from tersewire.addon.settings.model import Settings
from tersewire.addon.settings.modes import MODES
from tersewire.addon.settings.sections import Json, merged
from tersewire.addon.store.settings import Saved
from tersewire.engines import registry


@dataclass(frozen=True, slots=True)
class Layer:
    name: str  # as a message would call it
    values: Json


def combine(layers: list[Layer]) -> Settings:
    return validate(
        Settings, reduce(merged, (with_implications(layer.values) for layer in layers), dict[str, object]())
    )


def with_implications(values: Json) -> Json:
    """The engines map and defaultMode both choose the default, so the one that is given sets the other aside."""
    if values.get("engines"):
        return {"enginesExplicit": True} | values
    return {"enginesExplicit": False} | values if "defaultMode" in values or "engines" in values else values


def flag_layer(mode: str, combos: tuple[Combo, ...]) -> Layer:
    """Raises SettingsError."""
    name, label = mode.strip().lower(), f"--mode {mode}"
    if name == "off":
        return Layer(label, {"enabled": False, "defaultMode": name})
    if name in MODES:
        return Layer(label, {"defaultMode": name, "activeComboId": None})
    if combo := find_combo(combos, name):
        return Layer(label, {"activeComboId": combo.id})
    chosen = name.removeprefix("engine:")
    if chosen in registry.ids():
        engines = {engine_id: {"enabled": engine_id == chosen} for engine_id in registry.ids()}
        return Layer(label, {"engines": engines, "activeComboId": None})
    names = [*MODES, *(combo.name for combo in combos), *registry.ids()]
    raise SettingsError(f"--mode: {unknown('mode, combo or engine', mode, names)}")


def saved_values(saved: Saved, report: Callable[[str], None] = lambda _problem: None) -> Json:
    """A row that is no longer valid, as when the package of its engine is gone, is reported and left out."""
    values: Json = {}
    for key, text in saved.settings:
        try:
            values |= validate(Settings, {key: json.loads(text)}).given()
        except ValueError as error:
            report(f"The saved setting {key} is not used: {error}")
    return values


def saved_combos(saved: Saved, report: Callable[[str], None] = lambda _problem: None) -> tuple[Combo, ...]:
    combos = {BUILT_IN_COMBO.id: BUILT_IN_COMBO}
    for combo_id, text in saved.combos:
        try:
            combos[combo_id] = validate(Combo, json.loads(text))
        except ValueError as error:
            report(f"The saved combo {combo_id} is not used: {error}")
    return tuple(combos.values())


def overridden(change: Json, above: list[Layer]) -> Iterator[str]:
    """Says which of the values just saved are beaten by a layer above."""
    wanted = dict(leaves(with_implications(change)))
    for layer in reversed(above):
        for place, value in leaves(with_implications(layer.values)):
            if place in wanted and wanted.pop(place) != value:
                key = ("engines" if "engines" in change else "defaultMode") if place == "enginesExplicit" else place
                yield f"{key} is saved, but has no effect here: {layer.name} overrides it."


def leaves(values: Json, prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in values.items():
        if isinstance(value, dict):
            yield from leaves(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
