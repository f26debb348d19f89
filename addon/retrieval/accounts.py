"""Learns which kinds of cut this user's model fetches back so often that cutting them costs more than it saves.

Each kind has an account: the text that its cuts saved, against the text and the extra calls that fetching took.
"""

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from tersewire.addon.store import StoreError
from tersewire.addon.store.ledger import Entry, LedgerStore, Pointer, fingerprint
from tersewire.engines.blocks import Block, Kind
from tersewire.engines.contract import Context
from tersewire.engines.pipeline import Compressed, Step, StepReport, compress

LONGEST_SPARED = 100_000  # characters; a longer text would crowd the window, and is fetched only in parts
_WITHOUT_CUTS: dict[str, dict[str, object]] = {
    "rtk": {"intensity": "lossless"},
    "accessibility": {"cut": False},
    "session-dedup": {"fuzzy": False},
}
_LEAST_FETCHES = 2.5  # so three, however they have faded since
_HALF_LIFE_SECONDS = 14 * 86_400  # a kind that is no longer cut is never fetched, so it must get another try
_MOST_CUTS, _MOST_KINDS, _NAME_CHARS = 64, 64, 60
# An extra call reads the whole prompt from the cache once, and has output. Saved text would have been paid for on
# every later call. These bring both to characters of saved text.
_PROMPT_SHARE, _CALL_CHARS = 0.03, 700


class KindAccount(msgspec.Struct, array_like=True):
    at: float
    cuts: float = 0
    saved_chars: float = 0
    fetches: float = 0
    fetched_chars: float = 0

    def faded(self, now: float) -> "KindAccount":
        share = 0.5 ** (max(now - self.at, 0) / _HALF_LIFE_SECONDS) * min(1, _MOST_CUTS / max(self.cuts, 1))
        return KindAccount(now, *(figure * share for figure in msgspec.structs.astuple(self)[1:]))


class CutAccounts:
    """One user's accounts, as one call read them."""

    def __init__(self, principal: str = "", found: Mapping[bytes, Pointer] = {}, now: float = 0) -> None:
        self._principal, self._now = principal, now
        self._new_cuts: dict[str, str] = {}  # the kind of each, by its hash
        self._has_changed = False
        self._accounts: dict[str, KindAccount] = {}
        if pointer := found.get(accounts_key(principal)):
            with suppress(msgspec.DecodeError):
                stored = msgspec.msgpack.decode(pointer.value, type=dict[str, KindAccount])
                self._accounts = {kind: account.faded(now) for kind, account in stored.items()}

    def losing(self, prompt_chars: int) -> set[str]:
        """The kinds not to cut."""
        call_chars = _CALL_CHARS + _PROMPT_SHARE * prompt_chars
        return {
            kind
            for kind, each in self._accounts.items()
            if each.fetches >= _LEAST_FETCHES and each.fetched_chars + each.fetches * call_chars > each.saved_chars
        }

    def note_cut(self, kind: str, cut: str, saved_chars: int) -> None:
        account = self._account(kind)
        account.cuts, account.saved_chars = account.cuts + 1, account.saved_chars + saved_chars
        self._new_cuts[cut] = kind

    def note_fetch(self, kind: str, chars: int) -> None:
        account = self._account(kind)
        account.fetches, account.fetched_chars = account.fetches + 1, account.fetched_chars + chars

    def to_write(self, conversation: bytes) -> dict[bytes, Pointer]:
        if not self._has_changed:
            return {}
        values = {_cut_key(self._principal, cut): kind.encode() for cut, kind in self._new_cuts.items()}
        values[accounts_key(self._principal)] = msgspec.msgpack.encode(dict([*self._accounts.items()][-_MOST_KINDS:]))
        return {key: Pointer(conversation, value, final=False) for key, value in values.items()}

    def _account(self, kind: str) -> KindAccount:
        self._accounts[kind] = account = self._accounts.pop(kind, None) or KindAccount(self._now)
        self._has_changed = True
        return account


def accounts_key(principal: str) -> bytes:
    return fingerprint("cut accounts", principal)


def kind_of(block: Block) -> str:
    """Of a classified block that is cut when it is new: what it is, and which program or tool gave it."""
    program = block.programs[-1].partition(" ")[0].rpartition("/")[2] if block.programs else ""
    source = program or (block.call.name if block.call else block.role)
    return f"{block.kind.value} {source[:_NAME_CHARS]!a}"


def aged_kind(kind: Kind) -> str:
    return f"aged {kind.value}"


def uncut(block: Block, steps: Sequence[Step], context: Context) -> Compressed:
    """What the steps make of a block when none may cut it."""
    gentle = [Step(step.engine, step.config.model_copy(update=_WITHOUT_CUTS.get(step.engine.id))) for step in steps]
    result = compress(block, [step for step in gentle if not step.cuts], context)
    spared = (StepReport(step.engine.id, "skipped", "often_retrieved") for step in gentle if step.cuts)
    return replace(result, steps=(*result.steps, *spared))


def note_fetch(ledger: LedgerStore, principal: str, cut: str, chars: int) -> None:
    """The model has fetched this much of a cut. It blocks."""
    cut_key = _cut_key(principal, cut)
    with suppress(StoreError):
        found = ledger.read({}, [cut_key, accounts_key(principal)]).pointers
        if pointer := found.get(cut_key):
            accounts = CutAccounts(principal, found, time.time())
            accounts.note_fetch(pointer.value.decode(errors="replace"), chars)
            ledger.write(Entry(principal, pointers=accounts.to_write(pointer.conversation)))


def _cut_key(principal: str, cut: str) -> bytes:
    return fingerprint("kind of cut", principal, cut)
