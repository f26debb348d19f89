"""The data folder."""

import os
from pathlib import Path

from platformdirs import user_data_path

from tersewire import system

DATABASE_VARIABLE = "TERSEWIRE_DATABASE_URL"
BACKLOG_FILES = "unsaved-*.msgpack"  # what a proxy could not write to the store yet


def default_data_dir() -> Path:
    return Path(os.environ.get("TERSEWIRE_DATA_DIR") or user_data_path("tersewire")).expanduser()


def make_private(folder: Path) -> Path:
    """Makes the folder if need be. It holds conversations and the CA's key, so only its owner may enter."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    system.close_to_others(folder)
    return folder
