"""What the rewriter makes of a request."""

import re
from collections import Counter
from dataclasses import dataclass

from tersewire.addon.analytics.records import CallRecord
from tersewire.addon.rewrite.pointers import Place
from tersewire.addon.rewrite.request import Request
from tersewire.addon.rewrite.rows import Setup
from tersewire.addon.wire.json_text import Json

_LONGEST_HEADER = 768


@dataclass(frozen=True, slots=True)
class Tracking:
    """What the ledger needs, to take note of the reply."""

    place: Place
    tip: bytes
    setup: Setup
    continuable: bool
    signs: bool  # a later request may be tied to this one by a signature
    has_thinking: bool


@dataclass(frozen=True, slots=True)
class Retrieving:
    """The request offers our tool, so the reply may need further rounds."""

    body: Json
    linked: bool


@dataclass(frozen=True, slots=True)
class Rewrite:
    request: Request
    record: CallRecord
    body: bytes  # the very object that came, if nothing changed
    tracking: Tracking | None = None
    retrieving: Retrieving | None = None

    @property
    def changed(self) -> bool:
        return self.body is not self.request.content

    def tokens(self) -> tuple[int, int]:
        """Before and after, at four characters each, as OmniRoute counts."""
        record = self.record
        removed = sum(len(each.original) - len(each.sent) - 4 * each.image_tokens for each in record.changes)
        return -(-record.chars // 4), -(-max(record.chars - removed, 0) // 4)

    def header(self) -> str:
        """The value of the response's x-omniroute-compression."""
        value = f"{self.record.mode}; source={self.record.source}"
        if self.record.changes:
            value += "; tokens={}->{}".format(*self.tokens())
            rules: Counter[str] = Counter()
            for step in (step for decided in self.record.decided for step in decided.result.steps):
                rules.update(step.rules)
            if rules:
                value += "; rules: " + ", ".join(f"{name}x{count}" for name, count in rules.most_common())
        return re.sub(r"[^ -~]", "?", value)[:_LONGEST_HEADER]
