"""Reads list prices from the table that genai-prices ships. That takes 25 MB, so the proxy leaves it to a child.

Only the library's public names are used, so that its later versions, which bring the new models, keep working.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from itertools import groupby
from typing import Any

type Query = tuple[str, str, tuple[tuple[str, str], ...], int]  # provider, model, terms of sale, a period's start
type Rates = dict[str, float]  # dollars for a million of each unit
type Schedule = list[tuple[int, list[tuple[int, Rates]]]]  # from which Unix time, then above which prompt

PERIOD_SECONDS = 14 * 86_400  # one look-up covers so long
_STEP_SECONDS = 1800  # off-peak prices begin and end on the half hour
_MILLIONS = {"mtok": 1, "kcount": 1000}
# Only their makers serve these, so an unknown host is a gateway. Any other model may be running on the user's machine.
_CLOSED_MODELS = re.compile(r"claude|gemini|grok|^gpt-(?!oss)|^o\d", re.IGNORECASE)
_DOMAINS = ("com", "ai", "io", "co", "sh", "xyz")


def look_up_all(queries: list[Query]) -> list[Schedule]:
    return list(map(look_up, queries))


def look_up(query: Query) -> Schedule:
    """Empty for a model that has no list price at this host."""
    from genai_prices import Usage, calc_price

    provider, model, terms, start = query
    hosts = provider, *(f"api.{provider}.{domain}" for domain in _DOMAINS)
    attempts: list[dict[str, Any]] = [{"model_ref": model, "provider_id": provider}]
    attempts += ({"model_ref": model, "provider_api_url": f"https://{host}/"} for host in hosts)
    if _CLOSED_MODELS.search(name := model.rpartition("/")[2]):
        attempts.append({"model_ref": name})
    elif provider == "openai" and name.startswith("gpt-oss"):
        return []
    for attempt in attempts:
        with suppress(LookupError):
            return _schedule(calc_price(Usage(), **attempt).model, dict(terms), start)
    return []


def _schedule(model: Any, terms: dict[str, str], start: int) -> Schedule:
    moments = range(start, start + PERIOD_SECONDS, _STEP_SECONDS)
    runs = groupby(moments, lambda at: vars(model.get_prices(datetime.fromtimestamp(at, UTC), terms)))
    return [(next(run), _tiers(prices)) for prices, run in runs]


def context_window(model: str) -> int:
    """The most tokens that a prompt may have; 0 if the table does not say."""
    from genai_prices import Usage, calc_price

    with suppress(LookupError):
        return calc_price(Usage(), re.sub(r".*(?:/|anthropic\.)", "", model)).model.context_window or 0
    return 0


def _tiers(prices: Mapping[str, Any]) -> list[tuple[int, Rates]]:
    if prices.get("input_mtok") is None:
        return []

    def rates_above(start: int) -> Rates:
        rates = {}
        for key, price in prices.items():
            unit, _, per = key.rpartition("_")
            if per in _MILLIONS and price is not None:
                reached = [tier.price for tier in getattr(price, "tiers", ()) if tier.start <= start]
                rates[unit] = float(reached[-1] if reached else getattr(price, "base", price)) * _MILLIONS[per]
        return rates

    starts = sorted({0, *(tier.start for price in prices.values() for tier in getattr(price, "tiers", ()))})
    return [(start, rates_above(start)) for start in starts]
