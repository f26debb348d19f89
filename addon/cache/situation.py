"""One request against what is known of the cache: which prefix it extends, and whether that is still warm."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from tersewire.addon.cache.habits import Habits
from tersewire.addon.cache.heads import HeadText
from tersewire.addon.cache.memory import CacheMemory, CacheTrail, Prefix, habits_key, trail_key
from tersewire.addon.store.ledger import Pointer
from tersewire.addon.wire.cache_marks import IN_HEAD, Mark
from tersewire.addon.wire.cache_rules import CacheRules


def keys_for(principal: str, hashes: Sequence[bytes], turn_starts: Sequence[int], conversation: bytes) -> list[bytes]:
    """Of the stored records that a request needs: the user's, its first call's, and its conversation's."""
    opening = hashes[turn_starts[0] if turn_starts else -1]
    return [habits_key(principal), trail_key(opening), trail_key(conversation or opening)]


@dataclass(eq=False)
class Situation:
    """A request, as far as a cache is concerned. `recall` adds the rest. Use it under the memory's lock."""

    memory: CacheMemory
    at: float
    principal: str
    route_name: str  # its host and model
    rules: CacheRules
    text: HeadText
    hashes: Sequence[bytes]  # the running hash of its history before each part, and after the last
    turn_starts: tuple[int, ...]  # where in `hashes` the model's first and last turns begin; empty on a first call
    conversation: bytes  # empty on a first call
    chars: int  # of its messages
    describe: Callable[[int], str]  # a part, in words
    ending: bytes = b""  # names its last part, whatever came before
    earlier_ending: bytes = b""  # the same for the call that the model's last turn answered
    is_delta: bool = False
    repeats_head: bool = True  # else the provider holds the tools and the system prompt
    has_results: bool = False  # of tools
    ends_in_code: bool = False  # with the result of a call that a program made, which takes no mark
    compacts: bool = False  # it asks for the summary that will replace its history

    def recall(self, marks: Sequence[Mark], stored: Mapping[bytes, Pointer]) -> None:
        """Finds the call before, and what the provider can read. `marks` are the client's."""
        memory, keys = self.memory, keys_for(self.principal, self.hashes, self.turn_starts, self.conversation)
        self.habits_key, self.opening_key, self.trail_key = keys
        self.habits = memory.record(Habits, self.habits_key, stored)
        self.trail = memory.record(CacheTrail, self.trail_key, stored)
        self.route = self.habits.route(self.route_name)
        self.is_first = self.trail_key == self.opening_key
        is_second = not (self.is_first or self.trail.latest)
        self.opening = memory.record(CacheTrail, self.opening_key, stored) if is_second else None

        known, self.followed_key = (self.opening or self.trail).latest, self.trail_key
        if not known and (key := memory.endings.get(self.earlier_ending)):  # the client has edited its opening
            known, self.followed_key = memory.record(CacheTrail, key, {}).latest, key
        extended = sorted((each for each in known if self._place_of(each) >= 0), key=self._place_of)
        self.head = self.text.head
        if extended and not self.repeats_head:
            self.head = replace(self.head, tools=extended[-1].head.tools, system=extended[-1].head.system)
            self.text = memory.head_texts.get((self.principal, self.head), self.text)  # it tells the kind of work
        # The prefix that the provider can read, if it has not lapsed.
        self.source = next((each for each in reversed(extended) if each.head == self.head), None)
        self.is_warm = self.source is not None and self.source.cached.is_warm(self.at)
        if self.is_first and not self.is_warm:
            self.source = None
        self.before = before = self._call_before(known, extended)
        self.extends = any(each is before for each in extended)
        self.pause = max(self.at - before.called_at, 0) if before else 0
        # The client has changed only the end of its last request, as one does that moves a reminder along.
        self.has_loose_end = before is not None and not self.extends and self._holds_stem_of(before)
        # It still does so after it has moved more, as aider moves the files that were edited.
        self.has_reminder = self.has_loose_end or (before is not None and before.had_reminder and not self.extends)
        self.is_steady = before is not None and before.head == self.head and (self.extends or self.has_loose_end)

        self.ttls = [mark.ttl for mark in marks]  # as the client wrote them
        self.marks_head = bool(marks) and marks[0].message == IN_HEAD
        self.client_mark = marks[-1].message if marks else None
        self.shared_key, self.shared_chars = self.text.shared_part(marks[0].system_blocks if marks else None)
        self.shared = self.habits.head(self.shared_key)
        self.kind_key = self.text.kind + b"%d" % self.rules.long
        is_helper = self.is_first and self.at - self.habits.tool_called_at < self.rules.short
        self.shadows = self.habits.shadows(self.kind_key, self.rules.long, is_helper)

    def remember(self, prefix: Prefix, owner: bytes) -> dict[bytes, Pointer]:
        """Makes this the call before, for the next one. Gives what must be stored."""
        memory = self.memory
        if self.opening and self.source:
            self.trail.latest.append(self.source)
        self.trail.add(prefix, self.source)
        memory.head_texts[self.principal, self.head], memory.histories[self.trail_key] = self.text, self.hashes
        if self.ending and not self.is_first:
            memory.endings[self.ending] = self.trail_key
        records: dict[bytes, Habits | CacheTrail] = {self.habits_key: self.habits, self.trail_key: self.trail}
        if self.opening and self.opening.latest:
            records[self.opening_key] = self.opening
        return memory.to_store(records, owner, self.at)

    @property
    def expected_tokens(self) -> int:
        """Rather more than fewer."""
        return max(self.before.prompt if self.before else 0, (self.text.chars + self.chars) // 3)

    def may_use(self, lever: str) -> bool:
        return self.rules.takes_ours and self.route.refused(lever) <= self.at

    def lifetime_of(self, ttl: str) -> float:
        """Of a mark of the client's."""
        is_long = self.route.lengthens or (ttl and ttl == self.rules.marking.long_ttl)
        return max(self.rules.long or 3600, self.rules.short) if is_long else self.rules.short

    def _call_before(self, known: list[Prefix], extended: list[Prefix]) -> Prefix | None:
        """The one that this call follows, across any change. Conversations that only open alike follow none."""
        if self.is_first or not known:
            return self.source
        latest = known[-1]
        # A fork or a side call replaces the latest call's end. An edit keeps the answer to it.
        if self._place_of(latest) < 0 and latest.head == self.head and self.turn_starts[-1:] >= (latest.length,):
            return latest
        return self.source if self.is_warm else (extended or known)[-1]

    def _place_of(self, prefix: Prefix) -> int:
        """Where this history holds the prefix's end, or -1. A delta counts its parts from the call before."""
        hashes = self.hashes
        places = prefix.length, len(hashes) - 1, *self.turn_starts[-1:], 0
        return next((place for place in places if place < len(hashes) and hashes[place] == prefix.tip), -1)

    def _holds_stem_of(self, prefix: Prefix) -> bool:
        (length, tip), hashes = prefix.stem, self.hashes
        return 0 < length < len(hashes) and hashes[length] == tip
