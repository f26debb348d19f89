"""Chooses what runs on a request. The first of these that applies wins, and gives the plan its source label.

off               compression is disabled, or the model is excluded
request-header    x-omniroute-compression
routing-override  a combo assigned to the model, then comboOverrides
active-profile    activeComboId
auto-trigger      the conversation has reached autoTriggerTokens
default           the saved engines map, else defaultMode
"""

from dataclasses import dataclass, replace
from functools import lru_cache

from tersewire.addon.faults import Faults
from tersewire.addon.settings.assembly import assemble
from tersewire.addon.settings.combos import BUILT_IN_COMBO, Assignment, Combo, find_combo
from tersewire.addon.settings.errors import SettingsError, unknown
from tersewire.addon.settings.model import Settings
from tersewire.addon.settings.modes import LOSSLESS, MODES
from tersewire.addon.settings.patterns import matches_model, specificity
from tersewire.addon.settings.plan import Plan, Target
from tersewire.addon.settings.steps import FOREIGN_ENGINES, StepSpec
from tersewire.engines import registry

_PLANS_KEPT = 256


@dataclass(frozen=True, slots=True)
class Choice:
    mode: str
    pipeline: tuple[StepSpec, ...]
    combo: Combo | None = None


class Planner:
    """The plans of one state of the settings."""

    def __init__(
        self, settings: Settings, combos: tuple[Combo, ...], assignments: tuple[Assignment, ...], faults: Faults
    ) -> None:
        self.settings, self.combos, self.assignments = settings, combos, assignments
        self._faults = faults
        self._remembered = lru_cache(_PLANS_KEPT)(self._plan)

    def plan(self, target: Target) -> Plan:
        triggered = 0 < self.settings.auto_trigger_tokens <= target.tokens
        cached = self.settings.preserve_system_prompt_mode != "whenNoCache" or target.is_cached()
        return self._remembered(target.provider, target.model, target.header, triggered, cached)

    def build(self, choice: Choice, source: str = "default", cached: bool = True) -> Plan:
        if choice.mode == "off":
            return Plan("off", source, choice.combo.id if choice.combo else "", skip_reason="off")
        plan = assemble(self.settings, choice.pipeline, choice.combo, cached, self._faults)
        return replace(plan, mode=choice.mode, source=source)

    def named(self, name: str) -> Choice | None:
        """A mode, a combo, or one engine. `engine:ID` tells an engine from a mode of the same name."""
        name = name.strip().lower()
        if name in MODES:
            return self._mode(name)
        if combo := find_combo(self.combos, name):
            return self._combo(combo)
        engine_id = name.removeprefix("engine:").strip()
        return self._engines([engine_id]) if engine_id in registry.ids() else None

    def plan_named(self, name: str) -> Plan:
        """For a person's own choice, which no setting or exclusion overrides. Raises SettingsError."""
        choice = self.named(name)
        if choice is None:
            raise SettingsError(unknown("mode, combo or engine", name, self.names()))
        return self.build(choice, "request-header")

    def names(self) -> list[str]:
        return list(dict.fromkeys([*MODES, *(combo.name for combo in self.combos), *registry.ids()]))

    def _plan(self, provider: str, model: str, header: str, triggered: bool, cached: bool) -> Plan:
        if not self.settings.enabled:
            return Plan("off", "off", skip_reason="off")
        if any(matches_model(pattern, provider, model) for pattern in self.settings.exclusions):
            return Plan("off", "off", skip_reason="excluded")
        if choice := self._by_header(header):
            return self.build(choice, "request-header", cached)
        if choice := self._by_model(provider, model):
            return self.build(choice, "routing-override", cached)
        if combo := find_combo(self.combos, self.settings.active_combo_id or ""):
            return self.build(self._combo(combo), "active-profile", cached)
        if triggered:
            return self.build(self._mode(self.settings.auto_trigger_mode), "auto-trigger", cached)
        plan = self.build(self.default(), "default", cached)
        return replace(plan, is_chosen=self._is_asked_for(plan))

    def _is_asked_for(self, default: Plan) -> bool:
        """Whether the user has named a mode or engines, or turned on a change that no default makes."""
        settings = self.settings
        is_named = settings.engines_explicit or bool({"default_mode", "stacked_pipeline"} & settings.model_fields_set)
        has_own_combo = any(combo.is_default and combo != BUILT_IN_COMBO for combo in self.combos)
        return is_named or has_own_combo or bool(settings.hidden_tools or default.instruction)

    def _by_header(self, header: str) -> Choice | None:
        match header.strip().lower():
            case "" | "allow-lossy":
                return None
            case "default":
                return self.default()
            case "safe":
                return Choice("stacked", LOSSLESS)
        return self.named(header)

    def _by_model(self, provider: str, model: str) -> Choice | None:
        assigned = {each.pattern: find_combo(self.combos, each.combo_id) for each in self.assignments}
        for pattern in sorted(assigned, key=specificity, reverse=True):
            if (combo := assigned[pattern]) and matches_model(pattern, provider, model):
                return self._combo(combo)
        for pattern in sorted(self.settings.combo_overrides, key=specificity, reverse=True):
            if matches_model(pattern, provider, model):
                return self._mode(self.settings.combo_overrides[pattern])
        return None

    def default(self) -> Choice:
        settings = self.settings
        if settings.engines_explicit:
            on = [name for name, toggle in settings.engines.items() if toggle.enabled and name not in FOREIGN_ENGINES]
            return self._engines(on) if on else self._mode("off")
        combo = next((combo for combo in self.combos if combo.is_default), None)
        return self._combo(combo) if combo and settings.default_mode == "stacked" else self._mode(settings.default_mode)

    def _mode(self, name: str) -> Choice:
        return Choice(name, self.settings.stacked_pipeline if name == "stacked" else MODES[name].pipeline)

    def _combo(self, combo: Combo) -> Choice:
        has_own = combo.mode == "stacked" and combo.pipeline
        return Choice(combo.mode, combo.pipeline if has_own else self._mode(combo.mode).pipeline, combo)

    def _engines(self, ids: list[str]) -> Choice:
        levels = {name: toggle.level for name, toggle in self.settings.engines.items()}
        ids = sorted(ids, key=lambda name: registry.get(name).stack_priority)
        steps = tuple(StepSpec(engine=name, intensity=levels.get(name)) for name in ids)
        return Choice(ids[0] if len(ids) == 1 else "stacked", steps)
