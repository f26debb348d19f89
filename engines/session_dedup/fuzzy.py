"""A text that nearly repeats an earlier one becomes a CCR marker, followed by the lines that differ most."""

from collections import Counter
from heapq import nsmallest
from zlib import crc32

from msgspec.structs import replace

from tersewire.engines.blocks import Block, Call
from tersewire.engines.classify import classify
from tersewire.engines.history import History, Shown
from tersewire.engines.session_dedup.references import marker

_MIN_SIMILARITY = 0.85  # Jaccard, of word trigrams
_MAX_CHARS = 1_000_000
_SKETCH_SIZE = 8
_CANDIDATES = 3
_OPENING_CHARS = 40
_DIFFERENCES_SHARE = 0.2


class _Sketches:
    """Each text's smallest trigram hashes. Two texts that are 85% alike almost surely share one."""

    def __init__(self) -> None:
        self.latest: dict[int, int] = {}  # to the entry that has it
        self.read = 0


def near_repeat(block: Block, history: History) -> str | None:
    sketches = history.index(_Sketches)
    for at in range(sketches.read, len(history.entries)):
        trigrams = _trigrams(_text_sent(history.entries[at]))
        sketches.latest.update(dict.fromkeys(nsmallest(_SKETCH_SIZE, trigrams), at))
    sketches.read = len(history.entries)

    ours = _trigrams(block.text)
    votes = Counter(sketches.latest[value] for value in nsmallest(_SKETCH_SIZE, ours) if value in sketches.latest)
    for at, _ in votes.most_common(_CANDIDATES):
        earlier = _text_sent(history.entries[at])
        theirs = _trigrams(earlier)
        if (similarity := len(ours & theirs) / len(ours | theirs)) >= _MIN_SIMILARITY:
            opening = earlier.strip().partition("\n")[0][:_OPENING_CHARS]
            return _replacement(block, earlier, f"{similarity:.0%} like a text above that begins `{opening}…`")
    return None


def _replacement(block: Block, earlier: str, likeness: str) -> str:
    seen, lines = set(earlier.split("\n")), block.text.split("\n")
    differing = [line for line in lines if line not in seen]
    known, room = _trigrams(earlier), len(block.text) * _DIFFERENCES_SHARE
    chosen: list[int] = []
    # A line that was only wrapped or spaced anew tells least.
    for at in sorted(range(len(differing)), key=lambda at: set() < _trigrams(differing[at]) <= known):
        if (room := room - len(differing[at])) < 0:
            break
        chosen.append(at)
    shown = [differing[at] for at in sorted(chosen)]
    changes = f"{len(seen - set(lines))} are gone; {len(differing)} are new, of which {len(shown)} follow"
    words = f"{len(lines)} lines {likeness}; {changes}"
    return "\n".join([f"{marker(block.text, words)} {block.marker}", *shown])


def _text_sent(entry: Shown | Call) -> str:
    if isinstance(entry, Call) or not entry.citable or entry.block.role not in ("tool", "user"):
        return ""
    return classify(replace(entry.block, text=entry.sent))[0].text


def _trigrams(text: str) -> set[int]:
    words = text.encode("utf-8", "surrogatepass").split() if len(text) <= _MAX_CHARS else []
    return {crc32(b" ".join(words[at : at + 3])) for at in range(len(words) - 2)}
