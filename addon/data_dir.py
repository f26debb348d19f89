"""Where the data folder is. It stands apart from the store, which `status` has no time to import."""

import os
from pathlib import Path


def default_data_dir() -> Path:
    if chosen := os.environ.get("TERSEWIRE_DATA_DIR"):
        return Path(chosen).expanduser()
    from platformdirs import user_data_path

    return user_data_path("tersewire")
