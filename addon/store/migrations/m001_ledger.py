from sqlite_utils import Database


def apply(db: Database) -> None:
    db.table("conversations").create({"id": bytes, "used_at": float}, pk="id", not_null={"used_at"})
    db.table("conversations").create_index(["used_at"])

    # `id` gives the order of writing, which says whether a row was decided before a rebase or under it.
    db.table("ledger").create(
        {"id": int, "conversation": bytes, "key": bytes, "value": bytes},
        pk="id",
        not_null={"conversation", "key", "value"},
    )
    db.table("ledger").create_index(["conversation", "key"], unique=True)

    # What is looked up before the conversation is known: openings, reply ids and signatures.
    db.table("pointers").create(
        {"key": bytes, "conversation": bytes, "value": bytes}, pk="key", not_null={"conversation", "value"}
    )
    db.table("pointers").create_index(["conversation"])

    db.table("citations").create(
        {"principal": str, "hash": str, "conversation": bytes}, pk=("principal", "hash", "conversation")
    )
    db.table("citations").create_index(["conversation"])
