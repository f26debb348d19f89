"""How long one try at a request may use the engines."""

import math
import time
from collections import Counter
from dataclasses import dataclass, field


@dataclass(slots=True)
class Deadline:
    ends_at: float = math.inf  # by the monotonic clock, which a machine's processes share
    stalled: Counter[str] = field(default_factory=Counter)  # engines that have not come back from other requests
    engine_id: str = ""  # the latest to start
    abandoned: bool = False  # the request went out without waiting for this try

    def may_run(self, engine_id: str) -> bool:
        if time.monotonic() > self.ends_at or self.stalled[engine_id]:
            return False
        self.engine_id = engine_id
        return True
