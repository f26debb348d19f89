from sqlite_utils import Database


def apply(db: Database) -> None:
    db.table("conversations").create({"id": bytes, "used_at": float}, pk="id", not_null={"used_at"})
    db.table("conversations").create_index(["used_at"])

    # `seq` counts a conversation's rows from 1, so that a reader can ask for those it lacks.
    db.table("ledger").create(
        {"conversation": bytes, "seq": int, "key": bytes, "value": bytes},
        pk=("conversation", "seq"),
        not_null={"key", "value"},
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
