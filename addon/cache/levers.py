"""Where our marks go, and which marks get the longer lifetime."""

from tersewire.addon.cache import policy
from tersewire.addon.cache.habits import LIFETIME, MARKS, NEVER
from tersewire.addon.cache.prefixes import Lengthened
from tersewire.addon.cache.situation import Situation
from tersewire.addon.wire.cache_marks import AT_END, IN_HEAD, MOST_MARKS, Edits, Mark
from tersewire.addon.wire.cache_rules import LOOK_BACK
from tersewire.addon.wire.json_text import Json, opened

_PROVEN_CALLS = 3  # a conversation this long gets marks even while those of shorter ones lose
_REFRESHED_LIFETIMES = 5  # about as long as refreshes keep the longer lifetime going
_MOST_TRIED = 3  # messages from the end, for one that takes a mark


def place_for_mark(seen: Situation, messages: int) -> int | None:
    """AT_END, IN_HEAD, or None if the request needs no mark of ours."""
    if seen.prompt.ends_in_code or not (seen.rules.needs_marks and _may_mark(seen)):
        return None
    return AT_END if _goes_on_uncached(seen, messages) else IN_HEAD if _repeats_long_head(seen) else None


def _goes_on_uncached(seen: Situation, messages: int) -> bool:
    before, rules = seen.before, seen.rules
    if seen.expected_tokens < rules.minimum:
        return False
    if before is None:
        return seen.client_mark is None and seen.prompt.has_results
    if seen.is_first:  # the same request again
        return False
    if seen.client_mark is None:  # a gateway may be marking it
        return before.is_marked or not before.cached or before.prompt - before.cached >= rules.minimum
    if seen.client_mark == AT_END or (seen.prompt.is_delta and seen.client_mark != IN_HEAD):
        return False
    return seen.client_mark == before.client_mark and seen.client_mark < messages - 1


def _repeats_long_head(seen: Situation) -> bool:
    shared = seen.shared
    if shared is None or shared.is_cached or seen.client_mark is not None:
        return False
    return shared.tokens >= seen.rules.minimum and seen.head_is_warm(seen.rules.short)


def add_marks(seen: Situation, place: int, body: Json, marks: list[Mark], edits: Edits) -> list[Mark]:
    """Gives those that it added, in the order of the prompt. They all come after the client's `marks`."""
    marking, room = seen.rules.marking, MOST_MARKS - len(marks)
    if room < 1:
        return []
    if place == IN_HEAD:
        return list(filter(None, [marking.add_to_head(body, edits)]))
    messages = body["messages"]
    after = marks[-1].message if marks else IN_HEAD
    places = range(len(messages) - 1, after, -1)
    end = next(filter(None, (marking.add_to_message(body, at, edits) for at in places[:_MOST_TRIED])), None)
    if end is None:
        return []
    if room > 1 and seen.is_warm and (last_end := _out_of_sight(messages, end.message)) > after:
        return list(filter(None, [marking.add_to_message(body, last_end, edits), end]))
    return [end]


def reach_for(seen: Situation, is_rewritten: bool, is_refreshed: bool, has_our_mark: bool) -> Lengthened:
    """A warm prefix keeps its lifetime: to raise that costs a second write, or has no documented effect."""
    rules, trail, before = seen.rules, seen.trail, seen.before
    if not (rules.long and seen.may_use(LIFETIME)) or seen.route.lengthens:
        return Lengthened.NONE
    if seen.habits.account(LIFETIME).resting_until > seen.at:
        return Lengthened.NONE
    starts_caching = has_our_mark and before is not None and not before.is_marked and not before.client_cached
    if seen.source and seen.is_warm and not (is_rewritten or starts_caching):
        return seen.source.reach
    own = [*trail.pauses, round(seen.pause)] if seen.pause >= rules.short else trail.pauses
    uncounted_end = [] if trail.calls else [NEVER]
    if not policy.longer_lifetime_pays(own, seen.habits.silences(seen.kind) + uncounted_end, rules):
        return Lengthened.NONE
    if is_refreshed:  # refreshes cost only in the pauses that do come, so the hour must have proved itself here
        is_proved = any(rules.short <= pause < _REFRESHED_LIFETIMES * rules.long for pause in own)
        return Lengthened.ALL if is_proved else Lengthened.NONE
    if rules.short <= seen.pause < rules.long:
        return Lengthened.ALL
    if seen.marks_head and seen.head_is_warm(rules.short) and seen.shared and not seen.shared.is_long:
        return Lengthened.NONE  # what extends a short-lived prefix may lapse with it
    if seen.follows_compaction or (has_our_mark and before) or policy.nearly_always_pauses(seen.kind.silences, rules):
        return Lengthened.ALL
    tokens = before.prompt if before else 0
    stake = (rules.write_long - rules.write) * tokens - trail.lifetime_gain
    if before and stake <= policy.MOST_STAKED * (trail.plain_bill + rules.write * tokens):
        return Lengthened.ALL
    return Lengthened.FIRST if seen.marks_head else Lengthened.NONE


def lengthen(seen: Situation, marks: list[Mark], reach: Lengthened, edits: Edits) -> Lengthened:
    """Gives how far it got. A lifetime that the client states stays, and none may rise along the prompt."""
    marking = seen.rules.marking
    if not reach or any(mark.ttl not in ("", marking.long_ttl) for mark in marks):
        return Lengthened.NONE
    bare = [mark for mark in (marks if reach is Lengthened.ALL else marks[:1]) if not mark.ttl]
    for mark in bare:
        marking.lengthen(mark, edits)
    return Lengthened.NONE if not bare else Lengthened.ALL if bare[-1] is marks[-1] else Lengthened.FIRST


def _may_mark(seen: Situation) -> bool:
    is_resting = seen.habits.account(MARKS).resting_until > seen.at and seen.trail.calls < _PROVEN_CALLS
    return seen.may_use(MARKS) and not is_resting and seen.trail.marks.resting_until <= seen.at


def _out_of_sight(messages: list[Json], end: int) -> int:
    """The message that ended the call before, if it may lie too far back for the mark at `end` to find; else -1."""
    blocks = 0
    for at in range(end, 0, -1):
        message = opened(messages, at)
        blocks += len(content) if isinstance(content := message.get("content"), list) else 1
        blocks += len(message.get("tool_calls") or ())
        if message["role"] == "assistant":
            return at - 1 if blocks >= LOOK_BACK else -1
    return -1
