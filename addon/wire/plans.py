"""What a provider says of a subscription's limits: in a reply's headers, in a WebSocket event, or in a transcript."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

CODEX_EVENT = "codex.rate_limits"
_UNIT_SECONDS = {"m": 60, "h": 3600, "d": 86_400}

_CLAUDE, _CODEX, _ORGANIZATION = "anthropic-ratelimit-unified-", "x-codex-", "anthropic-organization-id"
_PREFIXES = tuple(prefix.encode() for prefix in (_CLAUDE, _CODEX, _ORGANIZATION))
_WINDOW = re.compile(r"([1-9][0-9]{0,2})([mhd])(?:_(\w{1,40}))?", re.ASCII)
_CLAUDE_USED = re.compile(rf"{_CLAUDE}({_WINDOW.pattern})-utilization", re.ASCII)
_SHARED_POOLS = ("", "codex", "premium")  # any other is one model's own
_MOST_WINDOWS, _MOST_PERCENT = 8, 1000


class Reading(NamedTuple):
    window: str  # its length, and the pool if it has one of its own: 5h, 7d, 7d_opus
    used: float  # percent
    resets_at: int


class Meter(NamedTuple):
    """A plan's limits, as one reply gave them."""

    account: str  # `claude` or `codex`, a hyphen, and a short hash
    readings: tuple[Reading, ...]
    overage: bool = False  # the plan is used up, and this call is paid for


def login_of(name: str) -> str:
    """Stands for an account's id or, failing that, for its token, which it does not give away."""
    return hashlib.sha256(name.encode(errors="replace")).hexdigest()[:8]


def window_parts(window: str) -> tuple[int, str]:
    """Its seconds and its pool."""
    if not (found := _WINDOW.fullmatch(window)):
        raise ValueError(f"{window!r} is not a window")
    return int(found[1]) * _UNIT_SECONDS[found[2]], found[3] or ""


def in_headers(fields: Iterable[tuple[bytes, bytes]], login: str, now: float) -> Meter | None:
    """None if the reply is not a plan's."""
    ours = ((name.lower(), value) for name, value in fields if name.lower().startswith(_PREFIXES))
    said = {name.decode("latin-1"): value.decode("latin-1").strip().lower() for name, value in ours}
    if any(name.startswith(_CLAUDE) for name in said):
        return _of_claude(said, login, now)
    if f"{_CODEX}primary-used-percent" not in said and f"{_CODEX}secondary-used-percent" not in said:
        return None
    limits: dict[str, Any] = {}
    for name, value in said.items():
        part, _, field = name.removeprefix(_CODEX).partition("-")
        limits.setdefault(part, {})[field.replace("-", "_")] = value
    return in_event({"rate_limits": limits, "limit_id": said.get(f"{_CODEX}active-limit")}, login, now)


def in_event(event: Mapping[str, Any], login: str, now: float) -> Meter | None:
    """Of a CODEX_EVENT. One that names no window is no sign of a plan."""
    meter = of_codex({**_table(event, "rate_limits"), **event}, login, now)
    return meter if meter.readings else None


def of_codex(limits: Mapping[str, Any], login: str, now: float) -> Meter:
    """`limits` is as in a transcript's `rate_limits`. Either window may be the week, so its minutes name it."""
    pool = re.sub(r"[^a-z0-9]+", "_", str(limits.get("metered_limit_name") or limits.get("limit_id") or "").lower())
    suffix = "" if pool in _SHARED_POOLS else f"_{pool.removeprefix('codex_')[:40]}"
    readings = []
    for window in _table(limits, "primary"), _table(limits, "secondary"):
        wait = _number(window.get("reset_after_seconds", window.get("resets_in_seconds")))
        reset = _number(window.get("reset_at") or window.get("resets_at")) or (wait and now + wait)
        name = _length(_number(window.get("window_minutes")) or 0) + suffix
        readings.append(_reading(name, _number(window.get("used_percent")), reset, now))
    credits, known = _table(limits, "credits"), _known(readings)
    has_bought = _is_true(credits.get("has_credits")) and not _is_true(credits.get("unlimited"))
    return Meter(f"codex-{login}", known, has_bought and any(reading.used >= 100 for reading in known))


def _of_claude(said: Mapping[str, str], login: str, now: float) -> Meter:
    readings = []
    for name, value in said.items():
        if (found := _CLAUDE_USED.fullmatch(name)) and (share := _number(value)) is not None:
            readings.append(_reading(found[1], 100 * share, _number(said.get(f"{_CLAUDE}{found[1]}-reset")), now))
    may_pay = said.get(f"{_CLAUDE}overage-status", "").startswith("allowed")
    in_use = said.get(f"{_CLAUDE}overage-in-use", may_pay and said.get(f"{_CLAUDE}status") == "rejected")
    # A token is renewed several times a day, while the organization stays.
    account = login_of(said[_ORGANIZATION]) if said.get(_ORGANIZATION) else login
    return Meter(f"claude-{account}", _known(readings), _is_true(in_use))


def _reading(window: str, used: float | None, resets_at: float | None, now: float) -> Reading | None:
    if used is None or used > _MOST_PERCENT or not resets_at or not _WINDOW.fullmatch(window):
        return None
    is_plausible = abs(resets_at - now) < window_parts(window)[0] + 31 * _UNIT_SECONDS["d"]
    return Reading(window, round(used, 1), round(resets_at)) if is_plausible else None


def _known(readings: list[Reading | None]) -> tuple[Reading, ...]:
    return tuple({reading.window: reading for reading in readings[:_MOST_WINDOWS] if reading}.values())


def _length(minutes: float) -> str:
    """Codex has called five hours 299 minutes."""
    hours = round(minutes / 60)
    if not hours or abs(minutes - 60 * hours) > 1:
        return f"{minutes:.0f}m"
    return f"{hours}h" if hours % 24 else f"{hours // 24}d"


def _table(parent: Mapping[str, Any], name: str) -> Mapping[str, Any]:
    return value if isinstance(value := parent.get(name), dict) else {}


def _number(value: Any) -> float | None:
    with suppress(TypeError, ValueError, OverflowError):
        return number if 0 <= (number := float(value)) < 2**40 else None
    return None


def _is_true(value: object) -> bool:
    return str(value).lower() in ("true", "1")
