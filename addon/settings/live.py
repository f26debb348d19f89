"""The settings as they stand now. Changes to the file, and those saved by other processes, arrive within a second."""

import logging
import threading
import time
import weakref
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tersewire.addon.settings import layers
from tersewire.addon.settings.combos import Assignment
from tersewire.addon.settings.errors import SettingsError
from tersewire.addon.settings.layers import Layer
from tersewire.addon.settings.model import Settings
from tersewire.addon.settings.notices import notices
from tersewire.addon.settings.plan import Plan, Target
from tersewire.addon.settings.planner import Planner
from tersewire.addon.store import Store, StoreError
from tersewire.addon.store.settings import Saved

REFRESH_SECONDS = 0.5

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class State:
    planner: Planner
    above_saved: list[Layer]  # the file and the flag
    warnings: tuple[str, ...]


class LiveSettings:
    """Safe to use from any thread. Only making one raises: SettingsError, for a wrong file or mode.

    Only that and `refresh` read the store. A thread of its own looks for changes, so the rest never waits.
    """

    def __init__(
        self,
        store: Store,
        config_file: Path | None = None,
        mode: str | None = None,
        keep_warm: bool | None = None,
        tools_on_demand: bool = False,
        keep_warm_by_default: bool = False,
    ) -> None:
        self.store = store
        self._path = config_file.expanduser().absolute() if config_file else None
        self._mode = mode
        self._defaults = [Layer("run", {"cache": {"keepWarm": True}})] if keep_warm_by_default else []
        flag = "--keep-warm" if keep_warm else "--no-keep-warm"
        self._flags = [] if keep_warm is None else [Layer(flag, {"cache": {"keepWarm": keep_warm}})]
        self._flags += [Layer("--tools-on-demand", {"toolsOnDemand": True})] if tools_on_demand else []
        self._refreshing = threading.Lock()
        self._stamp = self._file_stamp()
        self._file, self._file_problem = self._read_file(), ""
        self._saved = self._load_saved(Saved())
        if mode:
            layers.flag_layer(mode, layers.saved_combos(self._saved, lambda _problem: None))
        self._logged: tuple[str, ...] = ()
        self._state = self._build()
        threading.Thread(target=_watch, args=(weakref.ref(self),), name="settings", daemon=True).start()

    def current(self) -> Settings:
        return self.state().planner.settings

    def plan(self, target: Target) -> Plan:
        return self.state().planner.plan(target)

    def prewarm(self) -> None:
        """Starts to load the model if ultraSlmPrewarm asks for that, and returns at once."""
        settings = self.current()
        if settings.ultra_slm_prewarm and settings.ultra_engine == "slm":
            from tersewire.engines.llmlingua import LlmlinguaConfig, prewarm

            prewarm(LlmlinguaConfig(model_path=settings.ultra.get("modelPath")), self.store.data_dir)

    def state(self) -> State:
        return self._state

    def refresh(self) -> State:
        """Looks for changes at once."""
        with self._refreshing:
            self._refresh()
        return self._state

    def _refresh(self) -> None:
        stamp, saved = self._file_stamp(), self._load_saved(self._saved)
        if (stamp, saved) == (self._stamp, self._saved):
            return
        if stamp != self._stamp:
            try:
                self._file, self._file_problem = self._read_file(), ""
            except SettingsError as error:
                self._file_problem = f"The settings file's last good version still holds. {error}"
                self.store.faults.report("settings_invalid", self._file_problem)
        self._stamp, self._saved = stamp, saved
        self._state = self._build()

    def _file_stamp(self) -> tuple[int, int, int] | None:
        with suppress(OSError):
            if self._path:
                status = self._path.stat()
                return status.st_mtime_ns, status.st_size, status.st_ino
        return None

    def _read_file(self) -> list[Layer]:
        if self._path is None:
            return []
        from tersewire.addon.settings.file import read_file  # yaml is slow to import

        return [Layer(str(self._path), read_file(self._path))]

    def _load_saved(self, fallback: Saved) -> Saved:
        with suppress(StoreError):  # the store has counted it
            return self.store.settings.load()
        return fallback

    def _build(self) -> State:
        warnings: list[str] = []
        combos = layers.saved_combos(self._saved, warnings.append)
        above = [*self._file, *self._flags]
        if self._mode:
            try:
                above.append(layers.flag_layer(self._mode, combos))
            except SettingsError as error:  # its combo was deleted
                warnings.append(str(error))
        try:
            saved = Layer("", layers.saved_values(self._saved, warnings.append))
            settings = layers.combine([*self._defaults, saved, *above])
        except SettingsError as error:
            warnings.append(f"The saved settings are not used, since they conflict with the file's: {error}")
            settings = layers.combine([*self._defaults, *above])
        warnings += notices(settings, combos)
        for warning in warnings:
            if warning not in self._logged:
                logger.warning("Settings: %s", warning)
        self._logged = tuple(warnings)
        assignments = tuple(Assignment(*row) for row in self._saved.assignments)
        planner = Planner(settings, combos, assignments, self.store.faults)
        return State(planner, above, tuple(filter(None, (self._file_problem, *warnings))))


def _watch(reference: "weakref.ref[LiveSettings]") -> None:
    while True:
        time.sleep(REFRESH_SECONDS)
        if (live := reference()) is None or live.store.closed:
            return
        try:
            live.refresh()
        except Exception as error:  # or no later change would arrive
            live.store.faults.report("settings_invalid", f"The settings could not be read again: {error!r}")
        del live


def check(store: Store, config_file: Path | None = None, mode: str | None = None) -> list[str]:
    """What deserves a warning in these settings. Raises SettingsError if they are wrong."""
    return list(LiveSettings(store, config_file, mode).state().warnings)
