"""What is known of one person across conversations: their heads, the shadow bills, and what their hosts refuse."""

from msgspec import Struct, field

from tersewire.addon.cache.shadows import Evidence, Head, Shadows

_MOST_KINDS, _MOST_HEADS, _MOST_ROUTES = 24, 24, 32
_REMEMBERED_CALLS = 4000


class HostRecord(Struct, array_like=True):
    """A host and a model."""

    refused_until: dict[str, float] = field(default_factory=dict)  # by lever
    lengthens: bool = False  # its usage shows a longer lifetime than was asked for
    has_cache: bool = False  # its usage has shown one
    failed_refreshes: int = 0  # pauses in a row in which they did not keep the cache

    def refused(self, lever: str) -> float:
        """Until when the lever is not tried again."""
        return self.refused_until.get(lever, 0)


class Habits(Struct):
    changed_at: float = 0
    routes: dict[str, HostRecord] = field(default_factory=dict)  # here and below, the latest last
    heads: dict[bytes, Head] = field(default_factory=dict)
    by_kind: dict[bytes, Evidence] = field(default_factory=dict)
    overall: dict[float, Evidence] = field(default_factory=dict)  # by the provider's longer lifetime
    tool_called_at: float = 0  # by the latest reply, or 0 if that called none
    calls: float = 0
    lapses: tuple[float, float] = (0, 0)  # calls that came after the short lifetime, and after the long one
    refresh_day: int = 0
    refresh_count: int = 0  # on that day
    refresh_dollars: float = 0

    def route(self, name: str) -> HostRecord:
        return _touched(self.routes, name, self.routes.get(name) or HostRecord(), _MOST_ROUTES)

    def head(self, key: bytes) -> Head:
        return _touched(self.heads, key, self.heads.get(key) or Head(), _MOST_HEADS)

    def shadows(self, kind: bytes, long: float, is_helper: bool = False) -> Shadows:
        own = _touched(self.by_kind, kind, self.by_kind.get(kind) or Evidence(is_helper=is_helper), _MOST_KINDS)
        return Shadows(own, self.overall.get(long) or self.overall.setdefault(long, Evidence()))

    def note_call(self, outlasted_short: bool, outlasted_long: bool) -> None:
        kept = 0.5 if self.calls > _REMEMBERED_CALLS else 1
        self.calls = self.calls * kept + 1
        self.lapses = self.lapses[0] * kept + outlasted_short, self.lapses[1] * kept + outlasted_long


def _touched[K, V](items: dict[K, V], key: K, value: V, most: int) -> V:
    items.pop(key, None)
    items[key] = value
    if len(items) > most:
        del items[next(iter(items))]
    return value
