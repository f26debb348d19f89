"""The engines by id: ours, those that other packages add by an entry point, and those registered at run time."""

import logging
import re
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from typing import Any

from tersewire.engines.contract import Engine

ENTRY_POINT_GROUP = "tersewire.engines"

# Each module has an `ENGINE`, and is imported on first use.
_BUILT_IN = {
    "session-dedup": "session_dedup",
    "ccr": "ccr",
    "lite": "lite",
    "readable": "readable",
    "rtk": "rtk",
    "accessibility": "accessibility",
    "ionizer": "ionizer",
    "headroom": "headroom",
    "caveman": "caveman",
    "aggressive": "aggressive",
    "llmlingua": "llmlingua",
    "ultra": "ultra",
    "omniglyph": "omniglyph",
}

_load_failures: list[str] = []

logger = logging.getLogger(__name__)


def register(engine: Engine[Any]) -> None:
    """Adds an engine. Raises ValueError if it breaks the contract or its id is taken."""
    _add(_engines(), engine)


def unregister(engine_id: str) -> None:
    get(engine_id)
    del _engines()[engine_id]


def ids() -> list[str]:
    return list(_engines())


def get(engine_id: str) -> Engine[Any]:
    """Raises KeyError for an unknown id."""
    found = _engines()[engine_id]
    if isinstance(found, str):
        engine: Engine[Any] = import_module(f"tersewire.engines.{found}").ENGINE
        return engine
    return found


def load_failures() -> list[str]:
    """One message for each entry point that gave no engine."""
    _engines()
    return list(_load_failures)


@cache
def _engines() -> dict[str, Engine[Any] | str]:
    engines: dict[str, Engine[Any] | str] = dict(_BUILT_IN)
    for entry_point in entry_points(group=ENTRY_POINT_GROUP):
        try:
            _add(engines, entry_point.load())
        except Exception as error:
            _load_failures.append(f"The engine {entry_point.name} ({entry_point.value}) was not loaded: {error}")
            logger.warning("%s", _load_failures[-1])
    return engines


def _add(engines: dict[str, Engine[Any] | str], engine: Engine[Any]) -> None:
    if not isinstance(engine, Engine) or not callable(engine.compress):
        raise ValueError(f"{engine!r} is not an Engine with a compress function")
    if not re.fullmatch(r"[a-z][a-z0-9-]*", engine.id):
        raise ValueError(f"the id {engine.id!r} may hold only lower-case letters, digits and hyphens")
    if engine.id in engines:
        raise ValueError(f"the id {engine.id!r} is taken")
    defaults = engine.validate_config({})
    if not defaults.valid:
        raise ValueError(f"the default configuration of {engine.id} is invalid: {'; '.join(defaults.errors)}")
    engines[engine.id] = engine
