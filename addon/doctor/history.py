"""What went wrong in the last days, as the analytics recorded it, each with its fix."""

from collections.abc import Iterator
from datetime import datetime

from tersewire.addon.analytics import queries
from tersewire.addon.analytics.wording import counted
from tersewire.addon.doctor import Finding
from tersewire.addon.doctor.checks import STORE_FIXES
from tersewire.addon.store import Store
from tersewire.addon.store.figures import EVERYONE

PERIOD = "7d"

_REPORT = "This is a fault of Tersewire's, and no request was lost. Please report it."
_FIXES = {
    **STORE_FIXES,
    "provider_refused_rewrite": "The call went out again unchanged. If it recurs, add the model to `exclusions`.",
    "thinking_dropped": "The model lost earlier reasoning. If it recurs, add the model to `exclusions` and report it.",
    "timed_out": "Raise engineTimeoutSeconds, or choose a lighter mode.",
    "settings_invalid": "Correct the settings file.",
    "engine_unavailable": "Install Tersewire again, or take the engine out of the pipeline.",
    "control_port_unavailable": "Give another --control-port.",
    "token_counter_failed": "A preview showed estimated tokens. Check that the machine is not overloaded.",
    "price_look_up_failed": "Some calls have no price. Check that the machine is not overloaded.",
    "over_budget": "Raise it in the setting `budgets`, or wait for the next month.",
    "analytics_overloaded": "Some calls are missing from the figures; the requests were not affected.",
    "reply_unreadable": "The reply reached the client whole, but its usage is missing from the figures.",
    "relay_failed": "Check the connection to the provider. The default mode uses no relay.",
}
_SKIPS = {
    "signed": ("were signed with AWS SigV4", "Use a Bedrock API key (AWS_BEARER_TOKEN_BEDROCK)."),
    "too_large": ("were over the size limit", ""),
    "malformed": ("were not in a format that Tersewire knows", ""),
    "history_at_provider": ("continued a history that only the provider holds", "Start a new conversation."),
}
_MOST_NAMED = 10


def findings(store: Store) -> Iterator[Finding]:
    """Raises StoreError."""
    start = queries.start_of(PERIOD)
    calls = store.figures.totals(EVERYONE, start)["all"][""].calls
    yield Finding("ok", f"{counted(calls, 'call')} went through Tersewire.")
    for fault in queries.faults(store, PERIOD):
        times = f"{counted(fault['count'], 'time')}, last at {_local(fault['lastAt'])}"
        yield Finding("warning", f"{fault['kind']} ({times}): {fault['detail']}", _FIXES.get(fault["kind"], _REPORT))
    for each in queries.refused_conversations(store, start, _MOST_NAMED):
        text = f"Conversation {each.conversation[:8]} ({each.model}, last used {_local(each.last_at)})"
        text += " is left alone since a refusal."
        yield Finding("warning", text, "A new conversation is compressed as usual.")
    for reason, event in store.figures.tallies(EVERYONE, start)["call_skipped"].items():
        if reason in _SKIPS:
            yield Finding(
                "warning", f"Calls that {_SKIPS[reason][0]} went untouched: {event.count:,}.", _SKIPS[reason][1]
            )


def _local(moment: float) -> str:
    return datetime.fromtimestamp(moment).strftime("%Y-%m-%d %H:%M")
