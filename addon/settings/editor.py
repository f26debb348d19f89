"""Changes the saved settings and combos. A change is checked whole first, and is in force when its call returns."""

import uuid
from collections.abc import Sequence
from datetime import UTC, datetime

from tersewire.addon.settings import layers
from tersewire.addon.settings.combos import BUILT_IN_COMBO, Assignment, Combo, ComboChange, find_combo
from tersewire.addon.settings.errors import SettingsError, quote, unknown, validate
from tersewire.addon.settings.layers import Layer
from tersewire.addon.settings.live import LiveSettings
from tersewire.addon.settings.model import Settings
from tersewire.addon.settings.modes import MODES
from tersewire.addon.settings.sections import Json, merged

MAX_COMBOS = 200
_RESERVED_NAMES = {*MODES, "default", "safe", "allow-lossy"}  # the request's header gives these a meaning


class UnknownCombo(LookupError):
    pass


class Editor:
    """Methods raise SettingsError, UnknownCombo or StoreError, and then change nothing."""

    def __init__(self, live: LiveSettings) -> None:
        self._live, self._store = live, live.store

    def save(self, change: Json, merge: bool = False) -> list[str]:
        """Replaces each top-level key that is given, or merges into it. Returns the warnings."""
        given = validate(Settings, change).given()
        with self._store.settings.edit() as edit:
            saved = edit.saved
            combos = layers.saved_combos(saved, _ignore)
            if (active := given.get("activeComboId")) and not find_combo(combos, active):
                raise SettingsError(f"activeComboId: {unknown('combo', active, [combo.id for combo in combos])}")
            before, after = layers.saved_values(saved, _ignore), layers.with_implications(given)
            whole = merged(before, after) if merge else before | after
            layers.combine([Layer("", whole)])
            edit.save_settings({key: whole[key] for key in after})
        state = self._live.refresh()
        return [*layers.overridden(given, state.above_saved), *state.warnings]

    def combos(self) -> tuple[Combo, ...]:
        return self._live.refresh().planner.combos

    def combo(self, combo_id: str) -> Combo:
        return _with_id(self.combos(), combo_id)

    def create_combo(self, combo: Combo) -> Combo:
        now = _now()
        combo = combo.model_copy(update={"id": combo.id or str(uuid.uuid4()), "created_at": now, "updated_at": now})
        with self._store.settings.edit() as edit:
            others = layers.saved_combos(edit.saved, _ignore)
            if len(others) >= MAX_COMBOS:
                raise SettingsError(f"there may be {MAX_COMBOS} combos at most")
            for changed in _fitted_among(others, combo):
                edit.save_combo(_as_json(changed))
        return self.combo(combo.id)

    def update_combo(self, combo_id: str, change: ComboChange) -> Combo:
        """Only the fields that are given change."""
        if change.id not in ("", combo_id):
            raise SettingsError("id: a combo's id can't change")
        with self._store.settings.edit() as edit:
            combos = layers.saved_combos(edit.saved, _ignore)
            old = _with_id(combos, combo_id)
            given = {name: getattr(change, name) for name in change.model_fields_set - {"id", "created_at"}}
            combo = old.model_copy(update=given | {"updated_at": _now()})
            for changed in _fitted_among([other for other in combos if other is not old], combo):
                edit.save_combo(_as_json(changed))
        return self.combo(combo_id)

    def delete_combo(self, combo_id: str) -> None:
        if combo_id == BUILT_IN_COMBO.id:
            raise SettingsError(f"{combo_id} is built in and can't be deleted")
        with self._store.settings.edit() as edit:
            saved = edit.saved
            if combo_id not in dict(saved.combos):
                raise UnknownCombo(f"there is no combo {quote(combo_id)}")
            active = layers.saved_values(saved, _ignore).get("activeComboId") or ""
            if (combo := find_combo(layers.saved_combos(saved, _ignore), active)) and combo.id == combo_id:
                edit.save_settings({"activeComboId": None})
            edit.delete_combo(combo_id)
        self._live.refresh()

    def assignments(self, combo_id: str) -> list[Assignment]:
        planner = self._live.refresh().planner
        _with_id(planner.combos, combo_id)
        return [assignment for assignment in planner.assignments if assignment.combo_id == combo_id]

    def assign(self, combo_id: str, patterns: Sequence[str]) -> list[Assignment]:
        """Replaces the combo's patterns. One that another combo had moves here."""
        with self._store.settings.edit() as edit:
            _with_id(layers.saved_combos(edit.saved, _ignore), combo_id)
            rows = [(str(uuid.uuid4()), combo_id, pattern, _now()) for pattern in patterns]
            edit.save_assignments(combo_id, rows)
        return self.assignments(combo_id)

    def combo_warnings(self, combo: Combo) -> list[str]:
        """What keeps this combo, as saved, from doing what it says."""
        return [warning for warning in self._live.state().warnings if f"combo {combo.id}" in warning]


def _fitted_among(others: Sequence[Combo], combo: Combo) -> list[Combo]:
    """The combos to save: this one, and any that it takes the default flag from."""
    for key, value in (("id", combo.id), ("name", combo.name)):
        if value.casefold() in _RESERVED_NAMES:
            raise SettingsError(f"{key}: {quote(value)} already has a meaning in --mode or the request's header")
        if taken := find_combo(tuple(others), value):
            raise SettingsError(f"{key}: {quote(value)} is taken by the combo {taken.id}")
    demoted = [other for other in others if other.is_default and combo.is_default]
    return [combo, *(other.model_copy(update={"is_default": False}) for other in demoted)]


def _with_id(combos: Sequence[Combo], combo_id: str) -> Combo:
    for combo in combos:
        if combo.id == combo_id:
            return combo
    raise UnknownCombo(f"there is no combo {quote(combo_id)}")


def _as_json(combo: Combo) -> Json:
    return combo.model_dump(mode="json")


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _ignore(_problem: str) -> None:
    """`LiveSettings` reports the rows that are no longer valid."""
