"""The control port's limits on rate, size and nesting."""

import json
import math
import time

from starlette.requests import Request

from tersewire.addon.control.replies import ApiError

MAX_BODY_BYTES = 32 * 2**20
MAX_NESTING = 100
MAX_VALUES = 1_000_000
MAX_SESSIONS = 1000
REQUESTS_PER_SECOND = 200
BURST = 1000


class RateLimit:
    """A token bucket for each key. Callers without one share a bucket, so they can't starve the others."""

    def __init__(self) -> None:
        self._buckets: dict[str, tuple[float, float]] = {}  # what is left, and when

    def allows(self, key_id: str) -> bool:
        now = time.monotonic()
        left, then = self._buckets.get(key_id, (BURST, now))
        left = min(BURST, left + (now - then) * REQUESTS_PER_SECOND)
        self._buckets[key_id] = (left - 1 if left >= 1 else left), now
        return left >= 1


async def read_body(request: Request) -> bytes:
    too_large = ApiError(413, f"A request's body may hold {MAX_BODY_BYTES // 2**20} MiB at most.")
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise too_large
    return bytes(body)


def parse_json(body: bytes) -> object:
    too_deep = ApiError(400, f"The body's JSON may be nested {MAX_NESTING} deep at most.")
    try:
        data = json.loads(body, parse_float=_finite, parse_constant=_finite)
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise ApiError(400, f"The body is not JSON: {error}") from None
    level, count = [data], 0
    for _ in range(MAX_NESTING + 1):
        nested = [value for value in level if isinstance(value, dict | list)]
        if not nested:
            return data
        if (count := count + sum(map(len, nested))) > MAX_VALUES:
            raise ApiError(400, f"The body's JSON may hold {MAX_VALUES:,} values at most.")
        level = [item for value in nested for item in (value.values() if isinstance(value, dict) else value)]
    raise too_deep


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text[:40]} is not a finite number")
    return number
