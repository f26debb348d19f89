"""Keeps text out of a copy of the database.

What a call depends on is sealed under a text that its client sends again, so it needs no key of ours and opens on any
replica. What is kept only for its owner to look at is sealed under the `StoreKey`.
"""

import hashlib
import os
import secrets
import zlib
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESSIV

from tersewire.addon.faults import Faults
from tersewire.addon.store.folders import SEALING_KEY_VARIABLE, secret_in

KEY_FILE = "sealing-key"


def seal(data: bytes, secret: str) -> bytes:
    """The same data and secret give the same bytes: racing writers agree, and the store holds them once."""
    return _cipher(secret).encrypt(zlib.compress(data, 1), None)


def unseal(sealed: bytes, secret: str) -> bytes:
    """Raises ValueError if it is damaged, or was sealed under another secret."""
    try:
        return zlib.decompress(_cipher(secret).decrypt(sealed, None))
    except (InvalidTag, TypeError):
        raise ValueError("a sealed value is damaged") from None


class StoreKey:
    """Replicas must share it, and the database must not hold it.

    It is the environment's, or else made from the database's password, or else a file in the data folder. Each of
    these still opens what it sealed.
    """

    def __init__(self, faults: Faults, data_dir: Path | None = None, password: str = "") -> None:
        self._faults, self._data_dir, self._password = faults, data_dir, password

    def seal(self, data: bytes) -> bytes:
        return self._ciphers[0].encrypt(data, None)

    def unseal(self, sealed: bytes) -> bytes | None:
        for cipher in self._ciphers:
            with suppress(InvalidTag, TypeError):
                return cipher.decrypt(sealed, None)
        message = f"Some stored text was sealed under another key. Give all replicas the same {SEALING_KEY_VARIABLE}"
        self._faults.report("store_other_key", message)
        return None

    @cached_property
    def _ciphers(self) -> list[AESSIV]:
        if self._data_dir is None:
            return [_cipher(secrets.token_hex())]
        typed = filter(None, (os.environ.get(SEALING_KEY_VARIABLE, "").strip(), self._password))
        found, file = [*map(_slow_to_guess, typed)], self._data_dir / KEY_FILE
        if file.exists() or not found:
            found.append(secret_in(file))
        return [*map(_cipher, found)]


def _slow_to_guess(secret: str) -> str:
    return hashlib.scrypt(os.fsencode(secret), salt=b"tersewire store", n=2**14, r=8, p=1).hex()


def _cipher(secret: str) -> AESSIV:
    return AESSIV(hashlib.sha256(b"sealed\0" + secret.encode("utf-8", "surrogatepass")).digest())
