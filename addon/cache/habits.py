"""What is known of one user across conversations: their pauses, each lever's account, and what their hosts refuse."""

from itertools import chain, islice

from msgspec import Struct, field

from tersewire.addon.faults import Faults

MARKS, LIFETIME, REFRESHES = "marks", "lifetime", "refreshes"
DAY = 86_400
NEVER = 2**31  # the silence after a conversation's last call, or before a change that made its cache useless

_MOST_KINDS, _MOST_ROUTES, _MOST_SILENCES = 24, 32, 64
_ENOUGH_SILENCES = 8  # of a kind's own, to do without those of other kinds
_PATIENCE, _REMEMBERED_BETS, _REMEMBERED_CALLS = 8, 64, 4000


class Account(Struct, array_like=True):
    """What a lever has cost and saved lately, in plain input tokens."""

    staked: float = 0
    won: float = 0
    bets: int = 0
    resting_until: float = 0

    def note(self, gain: float, is_bet: bool) -> None:
        self.staked, self.won = self.staked + max(-gain, 0), self.won + max(gain, 0)
        self.bets += is_bet
        if self.bets > _REMEMBERED_BETS:
            self.staked, self.won, self.bets = self.staked / 2, self.won / 2, self.bets // 2

    def stop_if_losing(self, patience: int, until: float) -> bool:
        """Bets pay late, so a lever loses only once this many have brought back less than half of their cost."""
        if self.bets < patience or self.won >= self.staked / 2:
            return False
        self.staked, self.won, self.bets, self.resting_until = 0, 0, 0, until
        return True


class AgentKind(Struct, array_like=True):
    """The conversations whose system prompts begin alike."""

    is_helper: bool = False  # it first came while another was at work, as a sub-agent does
    silences: list[int] = field(default_factory=list)


class HostRecord(Struct, array_like=True):
    """A host and a model."""

    refused_until: dict[str, float] = field(default_factory=dict)  # by lever
    lengthens: bool = False  # its usage shows a longer lifetime than was asked for
    has_cache: bool = False  # its usage has shown one

    def refused(self, lever: str) -> float:
        """Until when the lever is not tried again."""
        return self.refused_until.get(lever, 0)


class Activity(Struct, array_like=True):
    at: float = 0
    tools: bytes = b""
    prompt: int = 0
    trail: bytes = b""


class Habits(Struct):
    changed_at: float = 0
    kinds: dict[bytes, AgentKind] = field(default_factory=dict)  # the latest last
    routes: dict[str, HostRecord] = field(default_factory=dict)
    accounts: dict[str, Account] = field(default_factory=dict)
    latest: Activity = field(default_factory=Activity)  # the last call that continued a conversation
    calls: float = 0
    lapses: tuple[float, float] = (0, 0)  # calls that came after the short lifetime, and after the long one
    refresh_day: int = 0
    refresh_dollars: float = 0  # on that day

    def account(self, lever: str) -> Account:
        return self.accounts.setdefault(lever, Account())

    def settle(self, lever: str, gain: float, is_bet: bool, at: float, faults: Faults) -> None:
        account = self.account(lever)
        account.note(gain, is_bet)
        if is_bet and account.stop_if_losing(_PATIENCE, at + DAY):
            faults.report(
                "cache_lever_stopped", f'the cache lever "{lever}" cost more than it saved; it rests for a day'
            )

    def route(self, name: str) -> HostRecord:
        return _touched(self.routes, name, HostRecord(), _MOST_ROUTES)

    def kind(self, key: bytes, is_helper: bool = False) -> AgentKind:
        return _touched(self.kinds, key, AgentKind(is_helper), _MOST_KINDS)

    def note_silence(self, kind: bytes, seconds: float) -> None:
        silences = self.kind(kind).silences
        silences[:] = [*silences[1 - _MOST_SILENCES :], min(round(seconds), NEVER)]

    def note_call(self, outlasted_short: bool, outlasted_long: bool) -> None:
        kept = 0.5 if self.calls > _REMEMBERED_CALLS else 1
        self.calls = self.calls * kept + 1
        self.lapses = self.lapses[0] * kept + outlasted_short, self.lapses[1] * kept + outlasted_long

    def silences(self, kind: AgentKind) -> list[int]:
        """What to expect of a conversation of this kind. A new agent borrows from the others, but a helper doesn't."""
        if kind.is_helper or len(kind.silences) >= _ENOUGH_SILENCES:
            return list(kind.silences)
        others = (each.silences for each in reversed(self.kinds.values()) if each is not kind and not each.is_helper)
        return [*kind.silences, *islice(chain.from_iterable(others), _MOST_SILENCES)]


def _touched[K, V](items: dict[K, V], key: K, new: V, most: int) -> V:
    items[key] = found = items.pop(key, new)
    if len(items) > most:
        del items[next(iter(items))]
    return found
