"""Keys for the control port. Each has scopes and a principal, and only its hash is stored."""

import hashlib
import hmac
import os
import secrets
import tempfile
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tersewire.addon.store.database import Store
from tersewire.addon.store.folders import make_private

READ, WRITE, CONNECT = "read:compression", "write:compression", "mcp:connect"
SCOPES = (READ, WRITE, CONNECT)
OWNER_KEY_FILE = "api-key"
_PREFIX = "tw_"


@dataclass(frozen=True, slots=True)
class Key:
    id: str
    name: str
    principal: str
    scopes: tuple[str, ...]
    created_at: float = 0.0


OWNER = Key("owner", "owner", "local", SCOPES)


def create_key(store: Store, name: str, scopes: Iterable[str] = SCOPES, principal: str = "") -> tuple[Key, str]:
    """The key's record and its secret, which can't be had again. Unless told whose it is, it is its own principal."""
    key_id, secret = secrets.token_hex(4), _new_secret()
    key = Key(key_id, name, principal or f"key-{key_id}", tuple(dict.fromkeys(scopes)), time.time())
    with store.write() as db:
        row = key.id, name, _sha256(secret), key.principal, " ".join(key.scopes), key.created_at
        db.execute("INSERT INTO api_keys VALUES (?, ?, ?, ?, ?, ?)", row)
    return key, secret


def list_keys(store: Store) -> list[Key]:
    return _select(store, "ORDER BY created_at")


def revoke_key(store: Store, key_id: str) -> bool:
    with store.write() as db:
        return bool(db.execute("DELETE FROM api_keys WHERE id = ?", (key_id,)).rowcount)


def find_key(store: Store, secret: str) -> Key | None:
    """The owner's key works even while the store does not."""
    if hmac.compare_digest(_sha256(secret), _sha256(make_owner_key(store.data_dir))):
        return OWNER
    return next(iter(_select(store, "WHERE sha256 = ?", _sha256(secret))), None)


def make_owner_key(data_dir: Path) -> str:
    """The key with all scopes for the local principal. It is made once."""
    own, alias = (os.environ.get(f"{name}_API_KEY", "").strip() for name in ("TERSEWIRE", "OMNIROUTE"))
    # A key that we made has its own scopes, which naming it must not widen.
    return own or ("" if alias.startswith(_PREFIX) else alias) or secret_in(data_dir / OWNER_KEY_FILE)


def secret_in(path: Path) -> str:
    """The secret that a file holds, made if need be. Where that fails, one that lasts as long as this process."""
    with suppress(OSError):
        if not path.exists():
            # A link appears whole or not at all, and only the first of several racing processes makes it.
            with tempfile.NamedTemporaryFile("w", dir=make_private(path.parent)) as draft, suppress(FileExistsError):
                print(_new_secret(), file=draft, flush=True)
                path.hardlink_to(draft.name)
        if secret := path.read_text("utf-8-sig", "replace").strip():
            return secret
    return _secret_of_this_process(path)


@cache
def _secret_of_this_process(_path: Path) -> str:
    return _new_secret()


def _new_secret() -> str:
    return _PREFIX + secrets.token_urlsafe(32)


def _sha256(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _select(store: Store, clause: str, *values: str) -> list[Key]:
    with store.read() as db:
        rows = db.execute(f"SELECT id, name, principal, scopes, created_at FROM api_keys {clause}", values).fetchall()
    return [Key(key_id, name, principal, tuple(scopes.split()), at) for key_id, name, principal, scopes, at in rows]
