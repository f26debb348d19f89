from sqlite_utils import Database


def apply(db: Database) -> None:
    # Times are epoch milliseconds. Only a block given to `ccr_store` has an `expires_at`.
    db.table("ccr_blocks").create(
        {
            "id": int,
            "principal": str,
            "hash": str,
            "bytes": int,
            "chars": int,
            "lines": int,
            "content_type": str,
            "source": str,
            "created_at": int,
            "last_accessed_at": int,
            "expires_at": int,
            "retrieval_count": int,
        },
        pk="id",
    )
    db.table("ccr_blocks").create_index(["principal", "hash"], unique=True)
    db.table("ccr_blocks").create_index(["principal", "id"])
    db.table("ccr_blocks").create_index(["expires_at"])

    # Apart from its block, so that counting a retrieval does not write the text again.
    db.table("ccr_texts").create({"id": int, "utf8": bytes}, pk="id")
