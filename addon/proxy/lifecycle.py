"""Opens the store and all that works on it when mitmproxy starts, and closes them at the end."""

import gc
import logging
import sys
from contextlib import closing
from pathlib import Path

from mitmproxy import contentviews, ctx, exceptions
from mitmproxy.addonmanager import Loader

from tersewire.addon import settings
from tersewire.addon.call.calls import Calls
from tersewire.addon.control.parts import Parts
from tersewire.addon.data_dir import default_data_dir
from tersewire.addon.proxy.views import Difference
from tersewire.addon.store import StoreError, open_store

_OPTIONS = {
    "tersewire_data_dir": "Where Tersewire keeps its data.",
    "tersewire_database": "A postgresql:// database, in place of the data folder's file.",
    "tersewire_config": "A settings file in YAML.",
    "tersewire_mode": "A mode, a combo or one engine.",
}
# At Python's 5 ms, a small call beside a large one would wait that long at each of its many steps.
_THREAD_SWITCH_SECONDS = 0.0003

logger = logging.getLogger(__name__)


class Lifecycle:
    name = "rewriter"
    calls: Calls
    parts: Parts

    def __init__(self, starts_warm: bool) -> None:
        self._starts_warm, self._is_running = starts_warm, False

    def load(self, loader: Loader) -> None:
        contentviews.add(Difference)
        for name, description in _OPTIONS.items():
            loader.add_option(name, str, "", description)
        loader.add_option("tersewire_keep_warm", bool, False, "Refresh the provider's cache in pauses, at your cost.")
        loader.add_option(
            "tersewire_refreshes",
            str,
            "",
            "Set by `run`: on unless the settings say no, or off.",
            ["", "default", "off"],
        )
        loader.add_option("tersewire_tools_on_demand", bool, False, "Load an MCP tool's schema only when it is needed.")

    def configure(self, updated: set[str]) -> None:
        if not {*_OPTIONS, "tersewire_keep_warm", "tersewire_refreshes", "tersewire_tools_on_demand"} & updated:
            return
        data_dir, config_file, mode = _chosen()
        try:
            with closing(open_store(data_dir, url=ctx.options.tersewire_database)) as store:
                if config_file or mode:
                    settings.check(store, config_file, mode)
        except (settings.SettingsError, StoreError) as error:
            if not self._is_running and ctx.master.addons.get("errorcheck"):
                # Plain mitmproxy, as it starts: it exits on an error in its log, but prints a raised one's traceback.
                logger.error("%s", str(error).replace("--mode", "tersewire_mode"))
                return
            raise exceptions.OptionsError(str(error)) from error
        if self._is_running:
            self.running()

    def running(self) -> None:
        self.done()
        sys.setswitchinterval(_THREAD_SWITCH_SECONDS)
        data_dir, config_file, mode = _chosen()
        store = open_store(data_dir, url=ctx.options.tersewire_database)
        refreshes = ctx.options.tersewire_refreshes
        keep_warm = False if refreshes == "off" else ctx.options.tersewire_keep_warm or None
        flags = keep_warm, ctx.options.tersewire_tools_on_demand, refreshes == "default"
        live = settings.LiveSettings(store, config_file, mode, *flags)
        self.calls = calls = Calls(store, live)
        if hasattr(self, "parts"):  # an option changed, but the run's spend and its cap go on
            calls.accountant.tab = self.parts.accountant.tab
        self.parts = Parts(store, live, calls.accountant, calls.rewriter.ccr)
        if self._starts_warm:
            calls.warm_up()
        gc.freeze()  # or each full collection would walk all that was imported, in the middle of a call
        calls.start()
        self._is_running = True

    def done(self) -> None:
        if self._is_running:
            self._is_running = False
            self.calls.stop()


def _chosen() -> tuple[Path, Path | None, str | None]:
    options = ctx.options
    data_dir = Path(options.tersewire_data_dir or default_data_dir()).expanduser().absolute()
    return (
        data_dir,
        Path(options.tersewire_config) if options.tersewire_config else None,
        options.tersewire_mode or None,
    )
