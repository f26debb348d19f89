from sqlite_utils import Database

_FIGURES = {
    "calls": int,
    "compressed": int,
    "measured": int,
    "priced": int,
    "tokens_before": int,
    "tokens_after": int,
    "unpriced_tokens_saved": int,
    "input": int,
    "cache_read": int,
    "cache_write": int,
    "output": int,
    "input_bill_before": float,
    "bill_before": float,
    "saved": float,
    "retrievals": int,
    "retrieval_cost": float,
    "rebases": int,
    "rebase_cost": float,
    "added_ms": float,
}
_CALL_LABELS = ("principal", "conversation", "provider", "model", "wire", "mode", "source", "combo_id", "skip_reason")


def apply(db: Database) -> None:
    labels = dict.fromkeys(_CALL_LABELS, str)
    db.table("calls").create(
        {"id": int, "at": float, **labels, "subscription": int, "status": int, "engines": str, **_FIGURES}, pk="id"
    )
    db.table("calls").create_index(["conversation"])

    # `bytes` comes before the text, so that adding it up does not read the text.
    db.table("call_texts").create({"call_id": int, "at": float, "bytes": int, "blocks": bytes}, pk="call_id")

    # `start` is that of an hour or, once rolled up, of a longer period.
    db.table("usage_totals").create(
        {"start": int, "dimension": str, "name": str, **_FIGURES}, pk=("start", "dimension", "name")
    )
    db.table("event_totals").create(
        {"start": int, "kind": str, "name": str, "count": int, "last_at": float, "detail": str},
        pk=("start", "kind", "name"),
    )

    db.table("conversation_totals").create(
        {"conversation": str, "principal": str, "model": str, "last_at": float, **_FIGURES}, pk="conversation"
    )
    db.table("conversation_totals").create_index(["last_at"])
