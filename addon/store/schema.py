"""The tables of the current format. `migrations.py` adds to a database whatever it lacks of them.

Once a format has been released, any change here needs the next number. Add a column at the end of its table.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass

from tersewire.addon.store.amounts import Figures
from tersewire.addon.store.levels import Level

FORMAT = 6

type Column = type | int | float | str  # a type, or else the default of a column that is never NULL


@dataclass(frozen=True, slots=True)
class Table:
    columns: Mapping[str, Column]
    key: str  # the primary key's columns, with spaces between. An integer named `id` numbers itself
    required: str = ""  # columns that are never NULL, and have no default
    indexes: tuple[str, ...] = ()
    unique: tuple[str, ...] = ()


def _all(kind: Column, names: str) -> dict[str, Column]:
    return dict.fromkeys(names.split(), kind)


_FIGURES = asdict(Figures())
_BUCKET = {"principal": str, "span": int, "start": int, "kind": str, "name": str}

TABLES = {
    # The ledger
    "conversations": Table({"id": bytes, "used_at": float, "version": 0}, key="id", required="used_at"),
    # A row of format 4 has no version, and its id stands in. Filling that in would write the whole ledger again.
    "ledger": Table(
        {"id": int, **_all(bytes, "conversation key value"), "version": int, "shared": bytes},
        key="id",
        required="conversation key value",
        unique=("conversation key",),
    ),
    # A large value is held once, however many rows have it.
    "shared_values": Table(_all(bytes, "digest value"), key="digest", required="value"),
    "pointers": Table(
        _all(bytes, "key conversation value"), key="key", required="conversation value", indexes=("conversation",)
    ),
    # Cuts
    "citations": Table(
        {"principal": str, "hash": str, "conversation": bytes},
        key="principal hash conversation",
        indexes=("conversation",),
    ),
    # Times are epoch milliseconds. Only a block given to `ccr_store` has an `expires_at`. Here and in
    # `citations`, `hash` is the cut's alias. The text comes last, so that a list of cuts does not read it.
    "ccr_blocks": Table(
        {"id": int}
        | _all(str, "principal hash")
        | _all(int, "bytes chars lines")
        | _all(str, "content_type source")
        | _all(int, "created_at last_accessed_at expires_at retrieval_count")
        | _all(bytes, "sealed_hash sealed_text"),
        key="id",
        unique=("principal hash",),
        indexes=("principal id", "expires_at"),
    ),
    # Settings and keys. `settings` has a row for each top-level key that was saved; each `value` is JSON.
    "settings": Table(_all(str, "key value"), key="key"),
    "compression_combos": Table(_all(str, "id value") | {"place": int}, key="id"),
    "compression_combo_assignments": Table(_all(str, "pattern id combo_id created_at") | {"place": int}, key="pattern"),
    "api_keys": Table(_all(str, "id name sha256 principal scopes") | {"created_at": float}, "id", unique=("sha256",)),
    # Figures
    "calls": Table(
        {"id": int, "at": float}
        | _all(str, "principal conversation provider model wire mode source combo_id skip_reason")
        | {"subscription": int, "status": int, "engines": str}
        | _all("", "project miss_cause context details")
        | _FIGURES,
        key="id",
        indexes=("conversation", "at", "principal at"),
    ),
    "call_ids": Table({"id": int, "last": int}, key="id", required="last"),
    # The last batch of figures that each process added.
    "writers": Table({"id": bytes, "batch": bytes, "at": float}, key="id"),
    # `bytes` comes before the text, so that adding it up does not read the text.
    "call_texts": Table(
        {"call_id": int, "at": float, "bytes": int, "blocks": bytes, "expires_at": float},
        key="call_id",
        indexes=("expires_at",),
    ),
    "totals": Table(_BUCKET | _FIGURES, key=" ".join(_BUCKET)),
    "tallies": Table(
        _BUCKET | {"count": int, "tokens": int, "cost": float, "last_at": float, "detail": str, "plan": 0.0},
        key=" ".join(_BUCKET),
    ),
    # A conversation's calls in one hour.
    "stretches": Table(
        {"conversation": str, "start": int}
        | _all(str, "principal project model")
        | _all(float, "first_at last_at")
        | _FIGURES,
        key="conversation start",
        indexes=("last_at",),
    ),
    "plan_levels": Table(
        Level.__annotations__,
        key="principal account limit_name resets_at used conversation project model",
        indexes=("resets_at",),
    ),
}

# Those that are more than a list of columns.
OTHER_INDEXES = (
    "idx_ledger_version ON ledger (conversation, (coalesce(version, id)))",
    "idx_ledger_shared ON ledger (shared) WHERE shared IS NOT NULL",
)
