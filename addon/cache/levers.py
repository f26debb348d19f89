"""Where a request could take a mark of ours, and the edits that give it the marks which a policy chose."""

from tersewire.addon.bill.model import Marks
from tersewire.addon.cache.situation import Situation
from tersewire.addon.wire.cache_marks import AT_END, IN_HEAD, MOST_MARKS, Edits, Mark
from tersewire.addon.wire.cache_rules import LOOK_BACK
from tersewire.addon.wire.json_text import Json, opened

_MOST_TRIED = 3  # messages, for one that takes a mark


def history_wants_mark(seen: Situation, messages: int) -> bool:
    """Its messages are being sent again, and are not cached."""
    before, rules = seen.before, seen.rules
    if seen.expected_tokens < rules.minimum or seen.ends_in_code:
        return False
    if before is None:
        return seen.client_mark is None and seen.has_results
    if seen.is_first or not (seen.is_steady or before.was_steady):  # the same request again, or one that never repeats
        return False
    if seen.client_mark is None:  # a gateway may be marking it
        return not before.client_cached or before.prompt - before.client_cached >= rules.minimum
    if seen.client_mark == AT_END or (seen.is_delta and seen.client_mark != IN_HEAD):
        return False
    return seen.client_mark == before.client_mark and seen.client_mark < messages - 1


def head_wants_mark(seen: Situation, tokens: int) -> bool:
    is_marked_by_gateway = seen.shared.least_read or (seen.before and seen.before.client_cached)
    return seen.client_mark is None and tokens >= seen.rules.minimum and not is_marked_by_gateway


def apply(seen: Situation, asked: Marks, chosen: Marks, body: Json, marks: list[Mark], edits: Edits) -> Marks:
    """`marks` are the client's. Gives what the request now asks for, which may be less than was chosen."""
    rules, head, history, tokens = seen.rules, asked.head, asked.history, asked.tokens
    if chosen.head and not asked.head and (first := rules.marking.add_to_head(body, edits)):
        marks, head = [first], rules.short
    if chosen.tokens > asked.tokens and (added := _add_to_history(seen, body, marks, edits)):
        marks, history, tokens = marks + added, rules.short, chosen.tokens
    if chosen.history > history > 0:
        bare, head, history = marks, head and rules.long, rules.long
    elif chosen.head > head > 0:
        bare, head = marks[:1], rules.long
    else:
        bare = []
    for mark in bare:
        if not mark.ttl:
            rules.marking.lengthen(mark, edits)
    return Marks(head, history, tokens)


def _add_to_history(seen: Situation, body: Json, marks: list[Mark], edits: Edits) -> list[Mark]:
    """Gives those that it added, in the order of the prompt. They all come after `marks`."""
    marking, room, messages = seen.rules.marking, MOST_MARKS - len(marks), body[seen.rules.marking.listed]
    after = marks[-1].message if marks else IN_HEAD
    last = _last_reply(messages, len(messages) - 1)[0] if seen.has_reminder else len(messages) - 1
    places = range(last, after, -1)[: _MOST_TRIED if room > 0 else 0]
    end = next(filter(None, (marking.add_to_message(body, at, edits) for at in places)), None)
    if end is None:
        return []
    reply, blocks = _last_reply(messages, end.message)
    if room > 1 and seen.is_warm and blocks >= LOOK_BACK and reply - 1 > after:  # the last call's end is out of sight
        return list(filter(None, [marking.add_to_message(body, reply - 1, edits), end]))
    return [end]


def _last_reply(messages: list[Json], end: int) -> tuple[int, int]:
    """The model's last message up to `end`, or -1, and the blocks from there on."""
    blocks = 0
    for at in range(end, 0, -1):
        message = opened(messages, at)
        blocks += len(content) if isinstance(content := message.get("content"), list) else 1
        blocks += len(message.get("tool_calls") or ())
        if message.get("role") == "assistant" or message.get("type") == "function_call":
            return at, blocks
    return -1, blocks
