"""Opens the store and all that works on it when mitmproxy starts, tidies now and then, and closes them at the end."""

import asyncio
import gc
import logging
import sys
from contextlib import suppress
from pathlib import Path

from mitmproxy import ctx, exceptions
from mitmproxy.addonmanager import Loader

from tersewire.addon import settings
from tersewire.addon.analytics.accountant import Accountant
from tersewire.addon.control.parts import Parts
from tersewire.addon.conversation import apart
from tersewire.addon.conversation.rewriter import Rewriter
from tersewire.addon.proxy.calls import Calls
from tersewire.addon.store import StoreError, open_store
from tersewire.addon.store.folders import default_data_dir

_OPTIONS = {
    "tersewire_data_dir": "Where Tersewire keeps its data.",
    "tersewire_config": "A settings file in YAML.",
    "tersewire_mode": "A mode, a combo or one engine.",
}
_UPKEEP_SECONDS, _TIDY_SECONDS = 1, 600
# At Python's 5 ms, a small call beside a large one would wait that long at each of its many steps.
_THREAD_SWITCH_SECONDS = 0.0003

logger = logging.getLogger(__name__)


class Lifecycle:
    name = "rewriter"
    calls: Calls
    parts: Parts

    def __init__(self) -> None:
        self._tidying: asyncio.Task[None] | None = None

    def load(self, loader: Loader) -> None:
        for name, description in _OPTIONS.items():
            loader.add_option(name, str, "", description)
        loader.add_option("tersewire_keep_warm", bool, False, "Refresh the provider's cache in pauses, at your cost.")

    def configure(self, updated: set[str]) -> None:
        if not {*_OPTIONS, "tersewire_keep_warm"} & updated:
            return
        data_dir, config_file, mode = _chosen()
        store = open_store(data_dir)
        try:
            if config_file or mode:
                settings.check(store, config_file, mode)
        except settings.SettingsError as error:
            if not self._tidying and ctx.master.addons.get("errorcheck"):
                # Plain mitmproxy, as it starts: it exits on an error in its log, but prints a raised one's traceback.
                logger.error("%s", str(error).replace("--mode", "tersewire_mode"))
                return
            raise exceptions.OptionsError(str(error)) from error
        finally:
            store.close()
        if self._tidying:
            self.running()

    def running(self) -> None:
        self.done()
        sys.setswitchinterval(_THREAD_SWITCH_SECONDS)
        data_dir, config_file, mode = _chosen()
        store = open_store(data_dir)
        live = settings.LiveSettings(store, config_file, mode, ctx.options.tersewire_keep_warm)
        rewriter, accountant = Rewriter(store, live, backlog_folder=data_dir), Accountant(store, live)
        self.parts, self.calls = Parts(store, live, accountant, rewriter.ccr), Calls(rewriter, accountant)
        gc.freeze()  # or each full collection would walk all that was imported, in the middle of a call
        self._tidying = asyncio.create_task(self._tidy())

    def done(self) -> None:
        if self._tidying:
            self._tidying.cancel()
            self._tidying = None
            self.calls.refresher.close()
            self.calls.rewriter.ledger.close()
            self.parts.accountant.close()
            self.parts.store.close()

    async def _tidy(self) -> None:
        store, live, run = self.parts.store, self.parts.settings, self.calls.workers.run
        await run(live.prewarm)
        while True:
            with suppress(StoreError):  # the store has counted it
                await run(lambda: store.upkeep.tidy(live.current().retention_days, live.current().max_store_megabytes))
            for _ in range(_TIDY_SECONDS // _UPKEEP_SECONDS):
                await asyncio.sleep(_UPKEEP_SECONDS)
                await run(self.calls.rewriter.ledger.flush)
                await run(apart.end_idle_child)


def _chosen() -> tuple[Path, Path | None, str | None]:
    options = ctx.options
    data_dir = Path(options.tersewire_data_dir or default_data_dir()).expanduser().absolute()
    return (
        data_dir,
        Path(options.tersewire_config) if options.tersewire_config else None,
        options.tersewire_mode or None,
    )
