"""What a model's tokens cost: the user's own price if one is set, else the one that genai-prices ships."""

from contextlib import suppress
from dataclasses import dataclass, fields
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tersewire.addon.settings import LiveSettings
    from tersewire.addon.wire.usage import Usage

_MAX_REMEMBERED = 256


@dataclass(frozen=True, slots=True)
class Price:
    """US dollars for a million tokens."""

    input: float
    output: float
    cache_read: float
    cache_write: float
    cache_write_1h: float

    def of_prompt(self, usage: "Usage") -> float:
        plain = usage.input * self.input + usage.cache_read * self.cache_read
        return (plain + usage.cache_write * self.cache_write + usage.cache_write_1h * self.cache_write_1h) / 1e6

    def of_output(self, usage: "Usage") -> float:
        return usage.output * self.output / 1e6


# Prices by the size of prompt above which they hold, rising from 0. Empty for a model that we can't price.
type Tariff = tuple[tuple[int, Price], ...]

FREE: Tariff = ((0, Price(0, 0, 0, 0, 0)),)

# The list prices looked up so far, by provider and model.
listed: dict[tuple[str, str], Tariff] = {}


def price_at(tariff: Tariff, prompt_tokens: float) -> Price:
    return next((price for above, price in reversed(tariff) if prompt_tokens > above), tariff[0][1])


def bill(tariff: Tariff, usage: "Usage") -> float:
    price = price_at(tariff, usage.prompt)
    return price.of_prompt(usage) + price.of_output(usage)


def prompt_bill(tariff: Tariff, usage: "Usage") -> float:
    return price_at(tariff, usage.prompt).of_prompt(usage)


def tariff_of(settings: "LiveSettings", provider: str, model: str) -> Tariff:
    """Loads nothing, so it knows a list price only once that was given to `remember`."""
    from tersewire.addon.settings.patterns import matches_model, specificity  # which the counter has no use for

    own_prices = settings.current().prices
    for pattern, own in sorted(own_prices.items(), key=lambda item: specificity(item[0]), reverse=True):
        if matches_model(pattern, provider, model):
            return ((0, _completed(own, model)),)
    return listed.get((provider, model), ())


def cache_multiples(settings: "LiveSettings", provider: str, model: str) -> tuple[float, float]:
    """What a read from the cache and a write to it cost, as multiples of the input price."""
    tariff = tariff_of(settings, provider, model)
    price = tariff[0][1] if tariff and tariff[0][1].input else _usual_multiples(model)
    return price.cache_read / price.input, price.cache_write / price.input


def remember(provider_and_model: tuple[str, str], tariff: Tariff) -> None:
    if len(listed) >= _MAX_REMEMBERED:
        del listed[next(iter(listed))]
    listed[provider_and_model] = tariff


def look_up(provider_and_model: tuple[str, str]) -> Tariff:
    """Today's list price, from the library's bundled table. That takes 25 MB, so the proxy leaves it to a child."""
    from genai_prices.data_snapshot import get_snapshot

    provider, model = provider_and_model
    # A host that the library does not know is most often a gateway, which passes on the maker's price.
    attempts = (model, provider, None), (model, None, f"https://{provider}/"), (model.rpartition("/")[2], None, None)
    for name, provider_id, url in attempts:
        with suppress(LookupError):
            _, found = get_snapshot().find_provider_model(name, None, provider_id, url)
            return _tariff_from(vars(found.get_prices(datetime.now(UTC))))
    return ()


def _tariff_from(rates: dict[str, Any]) -> Tariff:
    if rates.get("input_mtok") is None:
        return ()

    def rate(kind: str, start: int) -> float:
        found = rates.get(f"{kind}_mtok")
        if found is None:
            return 0.0 if kind == "output" else rate("cache_write" if kind == "cache_write_1h" else "input", start)
        if not hasattr(found, "tiers"):
            return float(found)
        return float(next((tier.price for tier in reversed(found.tiers) if tier.start <= start), found.base))

    starts = sorted({0, *(tier.start for found in rates.values() for tier in getattr(found, "tiers", ()))})
    return tuple((start, Price(*(rate(kind.name, start) for kind in fields(Price)))) for start in starts)


def _usual_multiples(model: str) -> Price:
    return Price(1, 0, 0.1, 1.25, 2) if "claude" in model.lower() else Price(1, 0, 0.1, 1, 1)


def _completed(own: Any, model: str) -> Price:
    """A user may leave out the cache's prices."""
    usual = _usual_multiples(model)
    given = ((getattr(own, kind.name), getattr(usual, kind.name)) for kind in fields(Price))
    return Price(*(multiple * own.input if rate is None else rate for rate, multiple in given))
