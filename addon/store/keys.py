"""Keys for the proxy and its control port. Each has scopes and a principal, and only its hash is stored."""

import hashlib
import hmac
import os
import secrets
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from tersewire.addon.store.database import Database
from tersewire.addon.store.folders import SECRET_PREFIX, new_secret, secret_in

READ, WRITE, CONNECT = "read:compression", "write:compression", "mcp:connect"
USE_PROXY, ADMIN = "proxy:use", "admin"
MEMBER_SCOPES = (USE_PROXY, READ, CONNECT)
SCOPES = (*MEMBER_SCOPES, WRITE, ADMIN)
REVOCATION_SECONDS = 1.0  # by then, every proxy has read the keys again
OWNER_KEY_FILE = "api-key"


@dataclass(frozen=True, slots=True)
class Key:
    id: str
    name: str
    principal: str
    scopes: tuple[str, ...]
    created_at: float = 0.0

    @property
    def is_admin(self) -> bool:
        """An admin sees everyone's figures, though not their text."""
        return ADMIN in self.scopes or self.principal == "local"


OWNER = Key("owner", "owner", "local", SCOPES)


class KeyStore:
    """Methods raise StoreError."""

    def __init__(self, database: Database, data_dir: Path) -> None:
        self._database, self._data_dir = database, data_dir

    def create(self, name: str, scopes: Iterable[str] = SCOPES, principal: str = "") -> tuple[Key, str]:
        """The key's record and its secret, which can't be had again. Given no principal, it is its own."""
        key_id, secret = secrets.token_hex(4), new_secret()
        key = Key(key_id, name, principal or f"key-{key_id}", tuple(dict.fromkeys(scopes)), time.time())
        with self._database.write("keys") as db:
            row = key.id, name, hash_of(secret), key.principal, " ".join(key.scopes), key.created_at
            db.execute("INSERT INTO api_keys VALUES (?, ?, ?, ?, ?, ?)", row)
        return key, secret

    def all(self) -> list[Key]:
        return list(self.by_hash().values())

    def by_hash(self) -> dict[str, Key]:
        """All keys, the oldest first, by the SHA-256 of their secrets in hex."""
        return self._select("ORDER BY created_at") if self._database.exists() else {}

    def revoke(self, key_id: str) -> bool:
        with self._database.write("keys") as db:
            return bool(db.execute("DELETE FROM api_keys WHERE id = ? RETURNING id", (key_id,)))

    def find(self, secret: str) -> Key | None:
        """The owner's key works even while the store does not."""
        if hmac.compare_digest(hash_of(secret), hash_of(make_owner_key(self._data_dir))):
            return OWNER
        return self._select("WHERE sha256 = ?", digest := hash_of(secret)).get(digest)

    def _select(self, clause: str, *values: str) -> dict[str, Key]:
        sql = f"SELECT sha256, id, name, principal, scopes, created_at FROM api_keys {clause}"
        (rows,) = self._database.query([(sql, values)])
        return {row[0]: Key(row[1], row[2], row[3], tuple(row[4].split()), row[5]) for row in rows}


def make_owner_key(data_dir: Path) -> str:
    """The key with all scopes for the local principal. It is made once."""
    own, alias = (os.environ.get(f"{name}_API_KEY", "").strip() for name in ("TERSEWIRE", "OMNIROUTE"))
    # A key that we made has its own scopes, which naming it must not widen.
    return own or ("" if alias.startswith(SECRET_PREFIX) else alias) or secret_in(data_dir / OWNER_KEY_FILE)


def hash_of(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
