"""Shortens JSON to the ends of its arrays, the first keys of its objects and the start of its strings."""

import json
import re
from typing import Any

_HEAD, _TAIL, _KEYS = 5, 2, 20
_STRING_LIMITS = (2000, 600, 200, 80)
_TROUBLE = re.compile(r"(?:error|fail(?:ed|ure)?|fatal)\b", re.IGNORECASE)


class _Number(str):
    """A number as it was spelt."""


def sampled(text: str, budget: int) -> str | None:
    """None if the text is not JSON, or stays over the budget."""
    try:
        value = json.loads(text, parse_int=_Number, parse_float=_Number)
        for whole in (True, False):
            for limit in _STRING_LIMITS:
                if len(short := _printed(value, limit, whole)) <= budget:
                    return short
    except (ValueError, RecursionError):
        pass
    return None


def _printed(value: Any, limit: int, whole: bool) -> str:
    if isinstance(value, _Number):
        return value
    if isinstance(value, list):
        kept = range(len(value)) if whole else _kept_items(value)
        items = [_printed(value[at], limit, whole) for at in kept]
        if more := len(value) - len(items):
            items.insert(len(items) - _TAIL, f'"… {more} more items"')
        return f"[{','.join(items)}]"
    if isinstance(value, dict):
        keys = list(value) if whole else list(value)[:_KEYS]
        pairs = [f"{json.dumps(key, ensure_ascii=False)}:{_printed(value[key], limit, whole)}" for key in keys]
        if more := len(value) - len(keys):
            pairs.append(f'"…":"{more} more keys"')
        return f"{{{','.join(pairs)}}}"
    if isinstance(value, str) and len(value) > limit + 30:
        value = f"{value[:limit]}… {len(value) - limit} more chars"
    return json.dumps(value, ensure_ascii=False)


def _kept_items(items: list[Any]) -> list[int]:
    everything = range(len(items))
    failed = [at for at in everything if isinstance(items[at], dict) and _reports_trouble(items[at])]
    return sorted({*everything[:_HEAD], *failed[:_HEAD], *everything[-_TAIL:]})


def _reports_trouble(row: dict[str, Any]) -> bool:
    return bool(row.get("error")) or any(isinstance(cell, str) and _TROUBLE.match(cell) for cell in row.values())
