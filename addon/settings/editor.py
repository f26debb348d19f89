"""Changes the saved settings and combos. A change is checked whole first, and is in force when its call returns."""

import hashlib
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from tersewire.addon.settings import layers
from tersewire.addon.settings.combos import BUILT_IN_COMBO, Assignment, Combo, ComboChange, find_combo
from tersewire.addon.settings.errors import SettingsError, quote, unknown, validate, wrong
from tersewire.addon.settings.layers import Layer
from tersewire.addon.settings.live import LiveSettings
from tersewire.addon.settings.model import Settings
from tersewire.addon.settings.modes import MODES
from tersewire.addon.settings.sections import Json, merged
from tersewire.addon.store.settings import Saved, SettingsEdit

MAX_COMBOS = 200
_RESERVED_NAMES = {*MODES, "default", "safe", "allow-lossy"}  # the request's header gives these a meaning


class UnknownCombo(LookupError):
    pass


class Outdated(Exception):
    pass


class Editor:
    """Methods raise SettingsError, UnknownCombo, Outdated or StoreError, and then change nothing."""

    def __init__(self, live: LiveSettings, based_on: str = "") -> None:
        """With `based_on`, an earlier `version()`, a change is refused if anything was saved since."""
        self._live, self._store, self._based_on = live, live.store, based_on

    def version(self) -> str:
        return _version(self._store.settings.load())

    def save(self, change: Json, merge: bool = False, replacing: Sequence[str] = ()) -> list[str]:
        """Replaces each top-level key that is given, or merges into it. Returns the warnings.

        A merge can't take an entry out of a mapping, so `replacing` names by their paths those to replace.
        """
        given = validate(Settings, change).given()
        with self._editing() as (edit, combos):
            if (active := given.get("activeComboId")) and not find_combo(combos, active):
                raise wrong("activeComboId", unknown("combo", active, [combo.id for combo in combos]))
            before, after = layers.saved_values(edit.saved), layers.with_implications(given)
            self._check_filters(before, after)
            whole = merged(_without(before, after, replacing), after) if merge else before | after
            layers.combine([Layer("", whole)])
            edit.save_settings({key: whole[key] for key in after})
        state = self._live.state()
        return [*layers.overridden(given, state.above_saved), *state.warnings]

    def combos(self) -> tuple[Combo, ...]:
        return self._live.refresh().planner.combos

    def combo(self, combo_id: str) -> Combo:
        return _with_id(self.combos(), combo_id)

    def create_combo(self, combo: Combo, patterns: Sequence[str] | None = None) -> Combo:
        """`patterns` are those of the models that are to use it."""
        now = _now()
        combo = combo.model_copy(update={"id": combo.id or str(uuid.uuid4()), "created_at": now, "updated_at": now})
        with self._editing() as (edit, others):
            if len(others) >= MAX_COMBOS:
                raise SettingsError(f"there may be {MAX_COMBOS} combos at most")
            self._check_filters({}, _as_json(combo))
            _save_combo(edit, others, combo, patterns)
        return self.combo(combo.id)

    def update_combo(self, combo_id: str, change: ComboChange, patterns: Sequence[str] | None = None) -> Combo:
        """Only the fields that are given change."""
        if change.id not in ("", combo_id):
            raise wrong("id", "a combo's id can't change")
        with self._editing() as (edit, combos):
            old = _with_id(combos, combo_id)
            names = change.model_fields_set & ComboChange.model_fields.keys() - {"id", "created_at"}
            given = {name: getattr(change, name) for name in names}
            combo = old.model_copy(update=given | {"updated_at": _now()})
            self._check_filters(_as_json(old), _as_json(combo))
            _save_combo(edit, [other for other in combos if other is not old], combo, patterns)
        return self.combo(combo_id)

    def delete_combo(self, combo_id: str) -> None:
        if combo_id == BUILT_IN_COMBO.id:
            raise SettingsError(f"{combo_id} is built in and can't be deleted")
        with self._editing() as (edit, combos):
            if combo_id not in dict(edit.saved.combos):
                raise UnknownCombo(f"there is no combo {quote(combo_id)}")
            active = layers.saved_values(edit.saved).get("activeComboId") or ""
            if (combo := find_combo(combos, active)) and combo.id == combo_id:
                edit.save_settings({"activeComboId": None})
            edit.delete_combo(combo_id)

    def assignments(self, combo_id: str | None = None) -> list[Assignment]:
        """Of one combo, or of all."""
        planner = self._live.refresh().planner
        if combo_id is not None:
            _with_id(planner.combos, combo_id)
        return [assignment for assignment in planner.assignments if combo_id in (None, assignment.combo_id)]

    def assign(self, combo_id: str, patterns: Sequence[str]) -> list[str]:
        """Replaces the combo's patterns. One that another combo had moves here, and the warnings say so."""
        with self._editing() as (edit, combos):
            taken = _taken(edit.saved, combos, _with_id(combos, combo_id), patterns)
            _save_patterns(edit, combo_id, patterns)
        return [f"{patterns[index]} was assigned to the combo {name} until now." for index, name in taken]

    def combo_warnings(self, combo: Combo) -> list[str]:
        """What keeps this combo, as saved, from doing what it says."""
        return [warning for warning in self._live.state().warnings if f"combo {combo.id}" in warning]

    @contextmanager
    def _editing(self) -> Iterator[tuple[SettingsEdit, tuple[Combo, ...]]]:
        """A transaction, and the combos at its start. `LiveSettings` reports the rows that are no longer valid."""
        with self._store.settings.edit() as edit:
            if self._based_on and self._based_on != _version(edit.saved):
                raise Outdated("The settings have changed since that version was read. Read them again.")
            yield edit, layers.saved_combos(edit.saved)
        self._live.refresh()

    def _check_filters(self, before: Json, after: Json) -> None:
        """A misspelt name in `enabledFilters` would turn every filter off. Names that were saved earlier may stay."""
        for key in ("enabledFilters", "disabledFilters"):
            old, new = (values.get("rtkConfig", {}).get(key, []) for values in (before, after))
            if added := [name for name in new if name not in old]:
                from tersewire.engines.rtk import RtkConfig, library

                config = RtkConfig.model_validate({key: added, "trustProjectFilters": True})
                for problem in library.load(self._store.data_dir, Path.cwd(), config).problems:
                    if problem.path == f"rtkConfig.{key}":
                        raise wrong(problem.path, problem.message)


def _version(saved: Saved) -> str:
    return hashlib.sha256(ascii(saved).encode()).hexdigest()[:16]


def _without(values: Json, change: Json, paths: Sequence[str]) -> Json:
    """`values` less what lies at those of the paths that `change` gives anew."""
    kept = {}
    for key, value in values.items():
        if isinstance(value, dict) and isinstance(change.get(key), dict):
            inner = [path.removeprefix(f"{key}.") for path in paths if path.startswith(f"{key}.")]
            value = {} if key in paths else _without(value, change[key], inner)
        kept[key] = value
    return kept


def _save_combo(edit: SettingsEdit, others: Sequence[Combo], combo: Combo, patterns: Sequence[str] | None) -> None:
    for key, value in (("id", combo.id), ("name", combo.name)):
        if value.casefold() in _RESERVED_NAMES:
            raise wrong(key, f"{quote(value)} already has a meaning in --mode or the request's header")
        if taken := find_combo(tuple(others), value):
            raise wrong(key, f"{quote(value)} is taken by the combo {taken.name}")
    for index, name in _taken(edit.saved, others, combo, patterns or ()):
        raise wrong(f"routingComboIds[{index}]", f"it is assigned to the combo {name}; take it out there first")
    edit.save_combo(_as_json(combo))
    for other in others:
        if other.is_default and combo.is_default:
            edit.save_combo(_as_json(other.model_copy(update={"is_default": False})))
    if patterns is not None:
        _save_patterns(edit, combo.id, patterns)


def _taken(saved: Saved, combos: Sequence[Combo], combo: Combo, patterns: Sequence[str]) -> list[tuple[int, str]]:
    """The place of each pattern that another combo has, and that combo's name."""
    names = {other.id: other.name for other in combos if other.id != combo.id}
    holders = {pattern.lower(): names[owner] for _, owner, pattern, _ in saved.assignments if owner in names}
    return [(index, holders[pattern.lower()]) for index, pattern in enumerate(patterns) if pattern.lower() in holders]


def _save_patterns(edit: SettingsEdit, combo_id: str, patterns: Sequence[str]) -> None:
    edit.save_assignments(combo_id, [(str(uuid.uuid4()), combo_id, pattern, _now()) for pattern in patterns])


def _with_id(combos: Sequence[Combo], combo_id: str) -> Combo:
    for combo in combos:
        if combo.id == combo_id:
            return combo
    raise UnknownCombo(f"there is no combo {quote(combo_id)}")


def _as_json(combo: Combo) -> Json:
    return combo.model_dump(mode="json", include=set(Combo.model_fields))


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
