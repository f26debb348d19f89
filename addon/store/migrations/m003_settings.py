from sqlite_utils import Database


def apply(db: Database) -> None:
    # One row for each top-level key that was saved; `value` is JSON.
    db.table("settings").create({"key": str, "value": str}, pk="key")

    db.table("compression_combos").create({"id": str, "value": str}, pk="id")
    db.table("compression_combo_assignments").create(
        {"pattern": str, "id": str, "combo_id": str, "created_at": str}, pk="pattern"
    )

    db.table("api_keys").create(
        {"id": str, "name": str, "sha256": str, "principal": str, "scopes": str, "created_at": float}, pk="id"
    )
    db.table("api_keys").create_index(["sha256"], unique=True)
