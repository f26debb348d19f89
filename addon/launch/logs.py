"""Where the log goes, and what never reaches it."""

import logging
from logging.handlers import RotatingFileHandler
from pathlib import Path

from tersewire.engines.masking import redact

LOG_NAME = "tersewire.log"
_LOG_BYTES = 1_000_000
_LONGEST_RECORD = 8000


class _RedactingFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        # Libraries quote the bytes that they fail on, and those may be a request's head.
        return redact(super().format(record)[:_LONGEST_RECORD], "[hidden]")


def log_to_file(data_dir: Path) -> None:
    """Keeps the last one to two megabytes."""
    _log_to(RotatingFileHandler(data_dir / LOG_NAME, "a", _LOG_BYTES, 1, "utf-8", delay=True, errors="replace"))


def log_to_stderr() -> None:
    _log_to(logging.StreamHandler())


def _log_to(handler: logging.Handler) -> None:
    handler.setFormatter(_RedactingFormatter("%(asctime)s [%(process)d] %(levelname)s %(message)s"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("tersewire").setLevel(logging.INFO)
    logging.captureWarnings(True)
    logging.raiseExceptions = False  # A full disk must not print over an agent's screen.
