"""Claude's cache for the mock: `provider.cache = MarkedCache(clock)`. It shares no code with the product."""

import json
from dataclasses import dataclass

from support.deferring import expansion

SECONDS, WRITE_PRICES = {"5m": 300, "1h": 3600}, {"5m": 1.25, "1h": 2}


@dataclass
class Bill:
    prompt: int
    read: int
    written: dict  # by lifetime
    cost: float  # in plain input tokens


class MarkedCache:
    """A token is four characters of JSON. `gateway` may change a request before the cache sees it."""

    def __init__(self, clock, read_price=0.1, minimum=1024, gateway=None):
        self.clock, self.read_price, self.minimum, self.gateway = clock, read_price, minimum, gateway
        self.entries = {}  # a prefix's expiry and lifetime
        self.cost = 0

    def charge(self, body):
        body = self.gateway(json.loads(json.dumps(body))) if self.gateway else body
        now, prefixes, sizes = self.clock.now, [], [0]
        prefix = hash(json.dumps([body["model"], body.get("thinking"), body.get("tool_choice")]))
        for block in blocks(body):
            text = json.dumps({key: value for key, value in block.items() if key != "cache_control"}, sort_keys=True)
            text += "".join(json.dumps(tool, sort_keys=True) for tool in expansion(body, block))
            prefixes.append(prefix := hash((prefix, text)))
            sizes.append(sizes[-1] + len(text) // 4)
        places = marks(body)
        reachable = [at for at in range(len(prefixes)) if any(0 <= place - at <= 20 for place in places)]
        hits = [at for at in reachable if self.entries.get(prefixes[at], (0,))[0] > now]
        lifetime = SECONDS["1h"]
        for at in hits:
            lifetime = self.entries[prefixes[at]][1]
            self.entries[prefixes[at]] = now + lifetime, lifetime
        read = covered = sizes[hits[-1] + 1] if hits else 0
        written = dict.fromkeys(SECONDS, 0)
        for place, ttl in places.items():
            if sizes[place + 1] > max(covered, self.minimum):
                written[ttl] += sizes[place + 1] - covered
                covered, lifetime = sizes[place + 1], min(lifetime, SECONDS[ttl])
                self.entries[prefixes[place]] = now + lifetime, lifetime
        cost = read * self.read_price + sum(WRITE_PRICES[ttl] * n for ttl, n in written.items()) + sizes[-1] - covered
        self.cost += cost
        return Bill(sizes[-1], read, written, cost)


def blocks(body):
    found = [tool for tool in body.get("tools") or () if not tool.get("defer_loading")]
    for content in [body.get("system") or [], *(message["content"] for message in body["messages"])]:
        found += [{"type": "text", "text": content}] if isinstance(content, str) else content
    return [block for block in found if not str(block.get("text")).startswith("x-anthropic-billing")]


def marks(body):
    """The lifetime of each mark, by the place of its block."""
    controls = [block.get("cache_control") for block in blocks(body)]
    if body.get("cache_control"):
        controls[-1:] = [body["cache_control"]]
    return {place: control.get("ttl", "5m") for place, control in enumerate(controls) if control}


def mark_violation(body):
    marked = [block for block in blocks(body) if block.get("cache_control")]
    controls = [holder["cache_control"] for holder in (*marked, body) if holder.get("cache_control")]
    seconds = [SECONDS[control.get("ttl", "5m")] for control in controls]
    if len(controls) > 4:
        return "A maximum of 4 blocks with cache_control may be provided"
    if seconds != sorted(seconds, reverse=True):
        return "a ttl='1h' cache_control block must not come after a ttl='5m' cache_control block"
    if body.get("cache_control") and marked and marked[-1] is blocks(body)[-1] and seconds[-1] != seconds[-2]:
        return "the top-level cache_control differs from that of the last block"
    if any(block.get("type") == "thinking" or block.get("text") == "" for block in marked):
        return "cache_control cannot be set on thinking or empty text"
    if body.get("max_tokens") == 0 and (body.get("stream") or (body.get("thinking") or {}).get("type") == "enabled"):
        return "max_tokens: 0 takes neither a stream nor a thinking budget"
    return None
