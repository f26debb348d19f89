"""Which refusals may be of our making, and what is tried after one. The last try is always the client's own bytes."""

import re
import threading

from cachetools import TTLCache

from tersewire.addon.call.headers import Head
from tersewire.addon.conversation.request import FOR_TOOLS, Remedy, Rewrite
from tersewire.addon.wire.refusals import Complaint, complaint_in

# These answer who calls, or how often. Only a stale stamp could bring one on.
_ABOUT_THE_CALLER = (401, 402, 407, 408, 429)
_ABOUT_THE_FORM = (400, 422)
_TOO_LARGE = 413
_ROUTES_REMEMBERED, _SECONDS_REMEMBERED = 1000, 300
_ID_OR_NUMBER = re.compile(rb"[\w-]*\d[\w-]*")
_COMPARED_BYTES = 500

_FOR_THINKING = (
    *(Remedy.AS_WRITTEN, Remedy.OUR_TEXT),
    *(Remedy.DROP_FINISHED_THINKING, Remedy.DROP_ALL_THINKING, Remedy.LET_PROVIDER_DROP),
)
# The fault that each remedy counts as, and what the user is told of it.
_TOLD = {
    Remedy.CLIENT_MARKS: ("marks_refused", "our cache marks; it took the client's own"),
    Remedy.LAST_SENT: ("batch_refused", "an aged history; it took the one from before, which will not be aged again"),
    Remedy.AGED: ("aged_to_fit", "a history as too long; it took that once it was aged"),
    Remedy.LEFT_ALONE: ("provider_refused_rewrite", "a rewritten call; it took the client's own text"),
    Remedy.CLIENT_BYTES: ("provider_refused_rewrite", "a rewritten call; it took the client's own bytes"),
    Remedy.ALL_TOOLS: ("deferral_refused", "tools on demand; it took the client's own list"),
    Remedy.ALL_TOOLS_NO_THINKING: ("deferral_refused", "tools on demand; it took all the tools, without past thinking"),
    Remedy.AS_WRITTEN: ("thinking_recovered", "a history's thinking; it took that with the client's own text"),
    Remedy.OUR_TEXT: ("thinking_recovered", "a history's thinking; it took that with the text that we would have sent"),
    Remedy.DROP_FINISHED_THINKING: ("thinking_dropped", "a history's thinking; that of finished turns was dropped"),
    Remedy.DROP_ALL_THINKING: ("thinking_dropped", "a history's thinking; all of it was dropped"),
    Remedy.LET_PROVIDER_DROP: ("thinking_dropped", "a history's thinking; it was allowed to drop what did not fit"),
}


def may_be_ours(first: Rewrite, head: Head) -> bool:
    """By the head alone. Even the client's own bytes can be refused through our fault, if we once changed them."""
    if first.place is None or not 400 <= head.status < 500:
        return False
    if not first.changed:
        return head.status == 400 and not first.is_vouched_for and not first.is_only_watched
    if head.status in _ABOUT_THE_CALLER:
        says_why = head.get(b"retry-after") or head.get(b"anthropic-ratelimit-unified-status") == "rejected"
        return first.is_stamped and not says_why
    return head.status != _TOO_LARGE or len(first.body) > len(first.request.content)


def remedies_for(first: Rewrite, status: int, error: bytes, loads_tools: bool = False) -> list[Remedy]:
    """The mildest first. With `loads_tools`, what was refused is a further round that brought deferred tools."""
    complaint = complaint_in(error)
    if loads_tools or (complaint is Complaint.DEFERRAL and first.deferred is not None):
        return [] if complaint in (Complaint.HOPELESS, Complaint.TOO_LONG) else [*FOR_TOOLS]
    if complaint is Complaint.TOO_LONG:
        return [Remedy.AGED] if first.plan.aging and not first.has_batch else []
    undone = [Remedy.LAST_SENT] if first.has_batch else []
    if complaint is Complaint.THINKING:
        return [*undone, *_FOR_THINKING]
    is_about_access = complaint is Complaint.ACCESS and status not in _ABOUT_THE_FORM and not first.is_stamped
    if complaint is Complaint.HOPELESS or is_about_access or not first.changed:
        return []
    as_the_client_sent_it = [Remedy.LEFT_ALONE, Remedy.CLIENT_BYTES]
    # Another status may pass by itself. If a milder remedy got the credit, it would switch its lever off.
    if first.is_stamped or not (status in _ABOUT_THE_FORM or complaint is Complaint.MARKS):
        return as_the_client_sent_it
    unmarked = [Remedy.CLIENT_MARKS] if first.marks_changed else []
    return [*unmarked, *undone, *as_the_client_sent_it]


def tell_user(taken: Rewrite, remedy: Remedy) -> None:
    """What a remedy did, and what it cost."""
    (kind, what), record = _TOLD[remedy], taken.record
    detail = f"{record.provider} ({record.model}) refused {what}"
    if record.usages and (uncached := record.usages[0].prompt - record.usages[0].cache_read):
        detail += f". That call paid in full for {uncached:,.0f} tokens"
    taken.faults.report(kind, detail)


class Acquittals:
    """Refusals that no remedy helped, so that the next call does not try them all again. Safe in any thread."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._latest: TTLCache[tuple[str, str, str], bytes] = TTLCache(_ROUTES_REMEMBERED, _SECONDS_REMEMBERED)

    def note(self, refused: Rewrite, error: bytes) -> None:
        with self._lock:
            self._latest[_route(refused)] = _gist(error)

    def cover(self, refused: Rewrite, error: bytes) -> bool:
        with self._lock:
            return self._latest.get(_route(refused)) == _gist(error)

    def forget(self, taken: Rewrite) -> None:
        with self._lock:
            self._latest.pop(_route(taken), None)


def _route(rewrite: Rewrite) -> tuple[str, str, str]:
    return rewrite.request.principal, rewrite.request.endpoint.host, rewrite.record.model


def _gist(error: bytes) -> bytes:
    return _ID_OR_NUMBER.sub(b"", error[:_COMPARED_BYTES])
