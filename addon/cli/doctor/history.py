"""What went wrong in the last days, as the analytics recorded it, each with its fix."""

from collections.abc import Iterator
from datetime import datetime

from tersewire.addon.bill import queries
from tersewire.addon.bill.wording import counted, failures
from tersewire.addon.cli.doctor.checks import STORE_FIXES, Finding
from tersewire.addon.conversation.request import STAMPED
from tersewire.addon.store import Store
from tersewire.addon.store.figures import EVERYONE, Criteria, HourOfCalls

PERIOD = "7d"

_REPORT = "This is a fault of Tersewire's, and no request was lost. Please report it."
_IF_IT_RECURS = "If it recurs, add the model to the setting `exclusions`, and please report it."
_MACHINE = "Check that the machine has free memory and CPU."
FIXES = {
    **STORE_FIXES,
    # The provider refused something, and the safety net answered.
    "provider_refused_rewrite": f"The call went out again as the client wrote it. {_IF_IT_RECURS}",
    "marks_refused": "The call went out again without them. If it recurs, turn that lever off: see docs/cache.md.",
    "batch_refused": "The conversation goes on without aging. If it recurs, use the default mode with this model.",
    "aged_to_fit": "The conversation is near the model's window. Compact it, or begin a new one.",
    "thinking_recovered": "Nothing was lost. Keep a conversation on one data folder, and always through Tersewire.",
    "thinking_dropped": "The model lost earlier reasoning. Keep a conversation on one data folder, and always through "
    f"Tersewire. {_IF_IT_RECURS}",
    "reference_at_risk": "Start a new conversation: the client began to let the provider clear old results.",
    # What was sent before.
    "ledger_damaged": "It cost one cache miss. Check the disk, and keep the data folder off network drives.",
    "sent_text_differed": "It cost one cache miss. Give all replicas the same version and settings.",
    "backlog_full": "Mend the store. Conversations from that time may each miss the cache once.",
    # Shortening.
    "timed_out": "Raise engineTimeoutSeconds, or choose a lighter mode.",
    "child_process_failed": _MACHINE,
    "engine_unavailable": "Install Tersewire again, or take the engine out of the pipeline.",
    "relay_failed": "Check the connection to the provider. The default mode uses no relay.",
    "settings_invalid": "Correct the settings file.",
    # Refreshes.
    "refresh_failed": "Check the connection to the provider. The next call may miss the cache.",
    "refresh_stopped": "Nothing more is spent on that conversation. If it recurs, set cache.keepWarm to false.",
    "refresh_limit": "Raise cache.maxRefreshDollars, or wait until tomorrow.",
    # Figures.
    "over_budget": "Raise it in the setting `budgets`, or wait for the next month.",
    "budget_unpriced": "Give the model a price in the setting `prices`.",
    "token_counter_failed": f"A preview showed estimated tokens. {_MACHINE}",
    "price_look_up_failed": f"Some calls have no price. {_MACHINE}",
    "accounting_child_failed": f"No call was lost, but the saving on a few is understated. {_MACHINE}",
    "analytics_overloaded": f"Some calls are missing from the figures, but no request was affected. {_MACHINE}",
    "reply_unreadable": "The reply reached the client whole, but its usage was not counted. Please report it.",
    "deferral_refused": "The call went out again with all its tools, and so do new conversations there. "
    "Please report the host.",
    "control_port_unavailable": "Give another --control-port.",
    **dict.fromkeys(("rewriter_failed", "analytics_failed", "route_failed", "control_port_failed"), _REPORT),
}
_SKIPS = {
    "signed": ("were signed with AWS SigV4", "Use a Bedrock API key (AWS_BEARER_TOKEN_BEDROCK)."),
    "too_large": ("were over the size limit", "Compact the conversation, or send fewer images."),
    "malformed": ("were not in a format that Tersewire knows", "If the provider took them, please report it."),
    "history_at_provider": ("continued a history that only the provider holds", "Start a new conversation."),
    "overloaded": ("waited too long behind others", "Add a replica, or raise engineTimeoutSeconds."),
}
_MOST_NAMED = 10
_USUAL_FAILURES = 0.25  # of all calls
_FAILURES = "With no reply, check the network and --upstream. For a status, the client showed the provider's reason."


def findings(store: Store) -> Iterator[Finding]:
    """Raises StoreError."""
    start = queries.start_of(PERIOD)
    calls = store.figures.totals(EVERYONE, start)["all"][""].calls
    seen = store.figures.tallies(EVERYONE, start)
    yield Finding("ok", f"{counted(calls, 'call')} went through Tersewire.")
    if failed := queries.failed_calls(seen):  # a few are usual: a rate limit, or a press of Esc
        is_usual = sum(failed.values()) < calls * _USUAL_FAILURES
        yield Finding("note" if is_usual else "warning", f"{failures(failed)}.", "" if is_usual else _FAILURES)
    for fault in queries.faults(seen):
        times = f"{counted(fault['count'], 'time')}, last at {_local(fault['lastAt'])}"
        yield Finding("warning", f"{fault['kind']} ({times}): {fault['detail']}", FIXES.get(fault["kind"], _REPORT))
    for each in queries.refused_conversations(store, start, _MOST_NAMED):
        text = f"{_named(each)} went back to the client's own text after a refusal."
        yield Finding("warning", text, "Its new text is shortened again, unless it was refused twice.")
    # No fault is counted for these, since no other form of the request helped.
    for each in store.figures.conversations(Criteria(start=start, equal={"status": 400}, limit=_MOST_NAMED))[0]:
        fix = "The client showed the provider's reason. If it names thinking or a signature, start a new conversation."
        yield Finding("warning", f"{_named(each)} had a call that the provider refused with a 400.", fix)
    if watched := seen["call_skipped"].get(STAMPED):
        text = f"Calls that were only watched, since Claude Code stamps a subscription's requests: {watched.count:,}."
        yield Finding("note", text, "To shorten them all the same, choose a mode, such as --mode stacked.")
    for reason, event in seen["call_skipped"].items():
        if reason in _SKIPS:
            yield Finding(
                "warning", f"Calls that {_SKIPS[reason][0]} went untouched: {event.count:,}.", _SKIPS[reason][1]
            )


def _named(each: HourOfCalls) -> str:
    return f"Conversation {each.conversation[:8]} ({each.model}, last used {_local(each.last_at)})"


def _local(moment: float) -> str:
    return datetime.fromtimestamp(moment).strftime("%Y-%m-%d %H:%M")
