"""Gets the engine its model without making a request wait, and says once what is wrong."""

import logging
import os
import subprocess
import sys
import threading
import time
from pathlib import Path

from tersewire import system
from tersewire.engines.llmlingua.config import LlmlinguaConfig
from tersewire.engines.llmlingua.scorer import Unavailable
from tersewire.engines.llmlingua.shelf import ModelFiles, Slot

RETRY_SECONDS = 3600.0

logger = logging.getLogger(__name__)


class Supply:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._pulls: dict[Slot, tuple[subprocess.Popen[bytes], float]] = {}
        self._said: set[str] = set()

    def files(self, config: LlmlinguaConfig, data_dir: Path, may_fetch: bool) -> ModelFiles:
        """Raises Unavailable unless the model is ready."""
        slot = Slot.of(config, data_dir)
        if files := slot.files():
            return files
        if may_fetch and not slot.source_fault() and self._keep_pulling(slot, config, data_dir):
            self.say_once(f"Fetching the LLMLingua-2 model {slot.name} in the background. Until then, prose passes.")
            raise Unavailable("model_downloading")
        status = slot.status()
        self.say_once(f"The LLMLingua-2 model {slot.name} is not ready, so prose passes. {status.advice}")
        raise Unavailable(f"model_{status.state}")

    def say_once(self, message: str) -> None:
        with self._lock:
            if message in self._said:
                return
            self._said.add(message)
        logger.warning("%s", message)

    def _keep_pulling(self, slot: Slot, config: LlmlinguaConfig, data_dir: Path) -> bool:
        """Starts the download if it is due, and tells whether it is running."""
        with self._lock:
            process, started = self._pulls.get(slot, (None, 0.0))
            if process and (process.poll() is None or time.monotonic() - started < RETRY_SECONDS):
                return process.poll() is None
            if slot.status().state == "downloading":
                return True
            module = "tersewire.engines.llmlingua.pull"
            # It outlives a short agent run, which would otherwise never get the model.
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", module, config.model_dump_json(), data_dir],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env={**os.environ, "HF_HUB_DISABLE_TELEMETRY": "1"},
                **system.DETACHED,
            )
            threading.Thread(target=process.wait, name="llmlingua-pull", daemon=True).start()
            self._pulls[slot] = process, time.monotonic()
            return True
