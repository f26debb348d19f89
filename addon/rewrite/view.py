"""What was decided before for one request: its conversation's rows, under the rebases that hold for it."""

from bisect import bisect_left
from collections import defaultdict

from tersewire.addon.rewrite import rows
from tersewire.addon.rewrite.chain import HASH_BYTES, Chain
from tersewire.addon.rewrite.ledger import LISTED_BELOW, Page
from tersewire.addon.rewrite.rows import Rebase, Rounds, Sent, Setup
from tersewire.addon.wire.json_text import Json
from tersewire.addon.wire.transcript import THINKING


def text_keys(chain: Chain) -> dict[int, bytes]:
    return {index: rows.TEXT + chain.hashes[index + 1] for index in chain.texts}


class View:
    def __init__(self, chain: Chain, keys: dict[int, bytes], page: Page, opening: dict[str, Json], bound: bool) -> None:
        self.chain, self.keys = chain, keys
        self.values: dict[bytes, Json] = {key: row.value for key, row in page.rows.items()}
        self.values |= {bytes.fromhex(key): value for key, value in opening.items()}
        self.rounds: dict[range, Rounds] = {}
        self.epoch = b""  # the key of the newest rebase in force
        self._page = page
        self._listed: dict[bytes, list[bytes]] = defaultdict(list)  # by tag and hash
        for key in sorted(key for key in page.rows if key < LISTED_BELOW):
            self._listed[key[: 1 + HASH_BYTES]].append(key)
        if self._listed:
            self._find_rounds(bound)
            self._apply_rebases()

    @property
    def setup(self) -> Setup:
        return self.values.get(rows.SETUP) or Setup()

    def sent(self, index: int) -> Sent | None:
        return self.values.get(self.keys[index])

    def sent_text(self, index: int) -> str:
        sent = self.sent(index)
        return sent["text"] if sent else self.chain.parts[index].text

    def differs_before(self, end: int) -> bool:
        """Whether the first `end` parts, or what comes before them, would go out changed."""
        return bool(
            self.setup.keys() - {"untouched"}
            or any(turn.stop <= end for turn in self.rounds)
            or any(self.sent(index) for index in self.keys if index < end)
        )

    def next_rebase_key(self) -> bytes:
        prefix = rows.REBASE + self.chain.tip
        return prefix + len(self._listed[prefix]).to_bytes(4)

    def rebase(self, key: bytes, rebase: Rebase) -> None:
        self.epoch = key
        if "verbatimThrough" in rebase:
            through = bytes.fromhex(rebase["verbatimThrough"])
            end = max((n for n, found in enumerate(self.chain.hashes) if found == through), default=0)
            self.values |= {text_key: None for index, text_key in self.keys.items() if index < end}
            self.values[rows.SETUP] = Setup(untouched=True) if self.setup.get("untouched") else Setup()
            self.rounds = {turn: rounds for turn, rounds in self.rounds.items() if turn.stop > end}
        self.values |= {bytes.fromhex(row_key): value for row_key, value in rebase.get("rows", {}).items()}

    def _find_rounds(self, bound: bool) -> None:
        for turn in self.chain.turns:
            prefix = rows.ROUNDS + self.chain.hashes[turn.start]
            if prefix in self._listed and self.chain.parts[turn.start].message >= 0:
                keys = self.chain.turn_keys(turn)
                if bound and len(keys) > 1 and any(self.chain.parts[index].kind is THINKING for index in turn):
                    keys = keys[:1]  # another signature is another reply, however alike
                if found := next((prefix + key for key in keys if prefix + key in self.values), None):
                    self.rounds[turn] = self.values[found]

    def _apply_rebases(self) -> None:
        for tip, length in {tip: length for length, tip in enumerate(self.chain.hashes)}.items():
            for key in self._listed.get(rows.REBASE + tip, ()):
                if not self._passed_before(length, key):
                    self.rebase(key, self.values[key])

    def _passed_before(self, length: int, rebase_key: bytes) -> bool:
        """This branch had gone on from that request before the rebase was made, so it never saw it."""
        texts = self.chain.texts
        following = bisect_left(texts, length)
        row = self._page.rows.get(self.keys[texts[following]]) if following < len(texts) else None
        return row is not None and row.order < self._page.rows[rebase_key].order
