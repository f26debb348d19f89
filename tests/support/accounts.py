"""A made-up subscription, whose weights are known, and the work of a made-up subscriber."""

import random
from collections import Counter
from dataclasses import dataclass, field

from tersewire.addon.bill import limits
from tersewire.addon.bill.prices import Price
from tersewire.addon.bill.records import CacheReport, CallRecord, Miss
from tersewire.addon.wire.plans import Meter, Reading
from tersewire.addon.wire.usage import Usage

START = 1_800_000_000
PRICES = {"opus": Price(5, 25, 0.5, 6.25, 10), "haiku": Price(1, 5, 0.1, 1.25, 2)}


def claude_headers(used, resets_at, week=12, organization="org-1", **more):
    """`more` are further limit headers, such as overage_in_use."""
    said = {"5h-utilization": int(used) / 100, "5h-reset": int(resets_at), "status": "allowed"}
    said |= {"7d-utilization": int(week) / 100, "7d-reset": int(resets_at) + 3 * 86_400}
    said |= {name.replace("_", "-"): value for name, value in more.items()}
    headers = {f"anthropic-ratelimit-unified-{name}": str(value) for name, value in said.items()}
    return headers | {"anthropic-organization-id": organization}


@dataclass
class Account:
    read: float = 0.0125  # these three are multiples of a fresh token
    write: float = 1.1
    output: float = 5
    haiku: float = 0.2  # of Opus
    tokens_per_percent: float = 15_000
    lag: int = 1  # 0 if a reading counts its own call
    now: float = START
    resets_at: int = 0
    levels: list = field(default_factory=list)
    uses: list = field(default_factory=list)  # in this window: the conversation, the cause and the percent, by call

    def call(self, conversation, usage, model="opus", cold=0, pause=0.0):
        self._open_window()
        rate = (self.haiku if model == "haiku" else 1) / self.tokens_per_percent
        amounts = {"output": usage.output * self.output, "reads": usage.cache_read * self.read}
        amounts |= {"cold": cold * self.write, "fresh": (usage.cache_write_1h - cold) * self.write}
        self.uses.append([(conversation, cause, rate * amount) for cause, amount in amounts.items()])
        meter = Meter("claude-1", (Reading("5h", int(self.used()), self.resets_at),))
        cache = CacheReport(miss=Miss("expired", cold) if cold else None, pause_seconds=pause)
        record = CallRecord(self.now, "ann", "anthropic", model, "anthropic", "default", conversation=conversation)
        record.project, record.cache, record.status, record.usages = conversation[0], cache, 200, [usage]
        self.levels += limits.levels_of(record, meter, limits.weighed(PRICES[model], "claude"))

    def use_elsewhere(self, percent):
        self._open_window()
        self.uses += [[("elsewhere", "elsewhere", percent)], *[[]] * self.lag]

    def used(self):
        return sum(use[2] for call in self.uses[: max(len(self.uses) - self.lag, 0)] for use in call)

    def truth(self, by=0):
        """What the meter has counted, by conversation (0) or by cause (1)."""
        found = Counter()
        for call in self.uses[: max(len(self.uses) - self.lag, 0)]:
            for use in call:
                found[use[by]] += use[2]
        return found

    def report(self):
        return limits.report(self.levels, self.now)

    def _open_window(self):
        if self.now >= self.resets_at:
            self.resets_at, self.uses = int(self.now) + 5 * 3600, []


def work(account, seed, windows=1, elsewhere=0.0):
    """Three conversations a window, each with a mix of its own. `elsewhere` is the chance of other use in a stint."""
    chance = random.Random(seed)
    for window in range(windows):
        account.now = max(account.now, account.resets_at)
        mixes = {"a": ("opus", 3000, 200), "b": ("opus", 500, 1500), "c": ("haiku", 6000, 500)}
        sizes, left_at, end = dict.fromkeys(mixes, 0), {}, account.now + 4 * 3600
        while account.now < end and (not sizes["a"] + sizes["b"] or account.used() < 75):
            name = chance.choice("abc")
            (model, text, output), other = mixes[name], chance.random() < elsewhere
            if other and chance.random() < 0.5:
                account.now, other = account.now + 900, False
                account.use_elsewhere(chance.uniform(3, 12))
            for _ in range(chance.randint(8, 25)):
                account.now += chance.uniform(5, 40)
                pause = account.now - left_at.get(name, account.now)
                cold, new = (
                    sizes[name] * (pause > 3600),
                    round(chance.expovariate(1 / text)) + 20_000 * (not sizes[name]),
                )
                usage = Usage(0, sizes[name] - cold, 0, new + cold, round(chance.expovariate(1 / output)))
                account.call(f"{name}{window}", usage, model, cold, pause)
                sizes[name], left_at[name] = min(sizes[name] + new, 180_000), account.now
                if other:
                    account.use_elsewhere(chance.uniform(0, 0.8))
            account.now += chance.choice([30, 200, 1500])
    return account


def made_up(seed, **fields):
    chance = random.Random(seed)
    weights = chance.choice([0, 0.0125, 0.025, 0.1]), chance.uniform(1, 1.25), chance.uniform(3, 8)
    return Account(*weights, chance.uniform(0.1, 0.4), chance.uniform(8000, 30_000), **fields)


def shares(limit):
    return {each["id"]: each["pct"] for each in limit["conversations"]} | {"elsewhere": limit["elsewherePct"]}


def worst_error(found, truth):
    return max(abs(found.get(name, 0) - percent) for name, percent in truth.items())
