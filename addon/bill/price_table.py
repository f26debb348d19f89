"""Reads list prices from the table that genai-prices ships. That takes 25 MB, so the proxy leaves it to a child.

Only the library's public names are used, so that its later versions, which bring the new models, keep working.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from itertools import groupby
from math import prod
from typing import Any

from tersewire.addon.wire.cache_rules import claude_version, gpt_version

type Query = tuple[str, str, tuple[tuple[str, str], ...], int]  # provider, model, terms of sale, a period's start
type Rates = dict[str, float]  # dollars for a million of each unit
type Schedule = list[tuple[int, list[tuple[int, Rates]]]]  # from which Unix time, then above which prompt

PERIOD_SECONDS = 14 * 86_400  # one look-up covers so long
_STEP_SECONDS = 1800  # off-peak prices begin and end on the half hour
_PER_THOUSAND = 1000  # makes it a price for a million
REGIONAL = "endpoint", "regional"  # a term of sale
GUESS = "guess"  # among rates that rest on the usual multiple for a speed or tier, since the table has none
_USUAL_MULTIPLES = {"ultrafast": 6, "fast": 2, "priority": 2, "flex": 0.5}
_US_ONLY, _REGIONAL_MULTIPLE = ("inference_geo", "us"), 1.1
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
    if is_closed(name := model.rpartition("/")[2]):
        attempts.append({"model_ref": name})
    elif provider == "openai" and name.startswith("gpt-oss"):
        return []
    for attempt in attempts:
        with suppress(LookupError):
            return _schedule(calc_price(Usage(), **attempt).model, query)
    # Mythos is sold as Fable is, to so few that the table leaves some versions out.
    return look_up((provider, model.replace("mythos", "fable"), terms, start)) if "mythos" in model else []


def is_closed(model: str) -> bool:
    """Only its maker serves it, so an unknown host is a gateway. Any other may be running on the user's machine."""
    return bool(_CLOSED_MODELS.search(model.rpartition("/")[2]))


def _schedule(model: Any, query: Query) -> Schedule:
    _, name, terms, start = query
    listed = {term for variant in model.price_variants or () for term in variant.when.items()}
    unlisted = [term for term in terms if term not in listed and term not in (REGIONAL, _US_ONLY)]
    scale = prod(_USUAL_MULTIPLES.get(value, 1) for _, value in unlisted)
    if _US_ONLY in terms or (REGIONAL in terms and _is_dearer_in_a_region(name.lower())):
        scale *= _REGIONAL_MULTIPLE
    moments = range(start, start + PERIOD_SECONDS, _STEP_SECONDS)
    runs = groupby(moments, lambda at: vars(model.get_prices(datetime.fromtimestamp(at, UTC), dict(terms))))
    return [(next(run), _tiers(prices, scale, bool(unlisted))) for prices, run in runs]


def _is_dearer_in_a_region(model: str) -> bool:
    if "claude" in model:
        return claude_version(model)[1] >= (4, 5)
    return gpt_version(model) >= (5, 4) or bool(re.search(r"gemini-(?![12]\b)", model))


def context_window(model: str) -> int:
    """The most tokens that a prompt may have; 0 if the table does not say."""
    from genai_prices import Usage, calc_price

    with suppress(LookupError):
        return calc_price(Usage(), re.sub(r".*(?:/|anthropic\.)", "", model)).model.context_window or 0
    return 0


def _tiers(prices: Mapping[str, Any], scale: float, is_guess: bool) -> list[tuple[int, Rates]]:
    if prices.get("input_mtok") is None:
        return []

    def rates_above(start: int) -> Rates:
        rates = {GUESS: 1.0} if is_guess else {}
        for key, price in prices.items():
            unit, _, per = key.rpartition("_")
            if per in ("mtok", "kcount") and price is not None:
                reached = [tier.price for tier in getattr(price, "tiers", ()) if tier.start <= start]
                rate = float(reached[-1] if reached else getattr(price, "base", price))
                rates[unit] = rate * scale if per == "mtok" else rate * _PER_THOUSAND
        return rates

    starts = sorted({0, *(tier.start for price in prices.values() for tier in getattr(price, "tiers", ()))})
    return [(start, rates_above(start)) for start in starts]
