"""The data folder, and the secrets that are kept in files of their own there."""

import secrets
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from tersewire import system

DATABASE_VARIABLE = "TERSEWIRE_DATABASE_URL"
SEALING_KEY_VARIABLE = "TERSEWIRE_SEALING_KEY"
SECRET_PREFIX = "tw_"
BACKLOG_FILES = "unsaved-*.msgpack"  # what a proxy could not write to the store yet


def make_private(folder: Path) -> Path:
    """Makes the folder if need be. It holds conversations and the CA's key, so only its owner may enter."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    system.close_to_others(folder)
    return folder


def secret_in(path: Path) -> str:
    """The secret that a file holds, made if need be. Where that fails, one that lasts as long as this process."""
    with suppress(OSError):
        if not path.exists():
            # A link appears whole or not at all, and only the first of several racing processes makes it.
            with tempfile.NamedTemporaryFile("w", dir=make_private(path.parent)) as draft, suppress(FileExistsError):
                print(new_secret(), file=draft, flush=True)
                path.hardlink_to(draft.name)
        if secret := path.read_text("utf-8-sig", "replace").strip():
            return secret
    return _secret_of_this_process(path)


@cache
def _secret_of_this_process(_path: Path) -> str:
    return new_secret()


def new_secret() -> str:
    return SECRET_PREFIX + secrets.token_urlsafe(32)
