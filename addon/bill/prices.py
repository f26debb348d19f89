"""What a model's tokens cost: the user's own price if one is set, else its list price.

A list price is looked up by a child process that then ends, and is remembered in the data folder.
"""

import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from tersewire.addon.bill.price_table import GUESS, PERIOD_SECONDS, Query, Rates, Schedule, is_closed, look_up_all
from tersewire.addon.settings.patterns import matches_model, specificity
from tersewire.addon.wire.cache_rules import CacheRules, claude_read_price, rules_for
from tersewire.addon.wire.usage import Terms, Usage

if TYPE_CHECKING:
    from tersewire.addon.bill.records import CallRecord
    from tersewire.addon.settings import LiveSettings

FILE_NAME = "list-prices.json"
_TABLE = "genai-prices"
_MAX_REMEMBERED = 256
_KINDS = ("input", "output", "cache_read", "cache_write", "cache_write_1h")
_TWELVE_HOUR_WRITE = 2.5  # times the input price; the table lacks it
_RULES = 2  # of `price_table`: what was looked up under others is looked up again


@dataclass(frozen=True, slots=True)
class Price:
    """US dollars for a million tokens."""

    input: float
    output: float
    cache_read: float
    cache_write: float
    cache_write_1h: float
    extras: Mapping[str, float] = field(default_factory=dict)  # for a million of each, on top of the above
    is_guess: bool = False

    def scaled(self, factor: float) -> "Price":
        extras = {unit: rate * factor for unit, rate in self.extras.items()}
        return replace(self, **{kind: getattr(self, kind) * factor for kind in _KINDS}, extras=extras, is_guess=False)

    def of_writes(self, usage: Usage) -> float:
        return (usage.cache_write * self.cache_write + usage.cache_write_1h * self.cache_write_1h) / 1e6

    def of_prompt(self, usage: Usage) -> float:
        return (usage.input * self.input + usage.cache_read * self.cache_read) / 1e6 + self.of_writes(usage)

    def of_output(self, usage: Usage) -> float:
        return usage.output * self.output / 1e6

    def of_extras(self, usage: Usage, prefix: str) -> float:
        return sum(n * self.extras.get(unit, 0) for unit, n in usage.extras if unit.startswith(prefix)) / 1e6

    def of(self, usage: Usage) -> float:
        return self.of_prompt(usage) + self.of_output(usage) + self.of_extras(usage, "")


# Prices by the size of prompt above which they hold, rising from 0. Empty for a model that we can't price.
type Tariff = tuple[tuple[int, Price], ...]
type Tariffs = Mapping[tuple[str, Terms], Tariff]  # of one call, by the `model` and `terms` of each of its usages

FREE: Tariff = ((0, Price(0, 0, 0, 0, 0)),)

_listed: dict[Query, list[tuple[int, Tariff]]] = {}
_schedules: dict[Query, Schedule] = {}  # the same, as they are saved
_latest: dict[tuple[str, str], Tariff] = {}  # by provider and model
_learning = threading.Lock()


def price_at(tariff: Tariff, prompt_tokens: float) -> Price:
    for above, price in reversed(tariff):
        if prompt_tokens > above:
            return price
    return tariff[0][1]


def prompt_bill(tariff: Tariff, usage: Usage) -> float:
    return price_at(tariff, usage.prompt).of_prompt(usage)


def tariff_of(settings: "LiveSettings", provider: str, model: str, at: float, terms: Terms = ()) -> Tariff:
    """Loads nothing, so it knows a list price only after `learn`."""
    if own := _own_tariff(settings, provider, model):
        return own
    if schedule := _listed.get((provider, model, terms, _period_of(at))):
        return next(tariff for start, tariff in reversed(schedule) if start <= at)
    return _latest.get((provider, model), ())


def cache_rules(settings: "LiveSettings", wire: str, provider: str, model: str) -> CacheRules:
    """With a read at its known price, which may be the user's own. It never blocks."""
    tariff = _own_tariff(settings, provider, model) or _latest.get((provider, model))
    price = tariff[0][1] if tariff and tariff[0][1].input else _usual_multiples(model)
    rules, read = rules_for(wire, provider, model), price.cache_read / price.input
    return rules if read == rules.read else replace(rules, read=read)


def tariffs_for(settings: "LiveSettings", call: "CallRecord") -> Tariffs:
    """The user's own, for the model or its alias; else what the host says that it charged; else the list's."""
    names = [call.model] if is_closed(call.alias) else [call.model, call.alias]
    own = next(filter(None, (_own_tariff(settings, call.provider, name) for name in names if name)), ())
    tariffs = {
        (model, terms): (own if not model else ())
        or tariff_of(settings, call.provider, model or call.model, call.at, terms)
        for model, terms in _kinds_of_usage(call)
    }
    stated = [usage.cost for usage in call.usages if usage.prompt and usage.cost is not None]
    if own or not stated or len(stated) < len(call.usages):
        return tariffs
    # The sum is the host's. The list's prices, or else the usual multiples, only share it out.
    usual = ((0, _usual_multiples(call.model)),)
    tariffs = {kind: tariff if tariff and tariff[0][1].input else usual for kind, tariff in tariffs.items()}
    listed = sum(price_at(tariffs[step.model, step.terms], step.prompt).of(step) for step in _steps(call))
    return {
        kind: tuple((above, price.scaled(sum(stated) / (listed or 1))) for above, price in tariff)
        for kind, tariff in tariffs.items()
    }


def queries_for(call: "CallRecord") -> set[Query]:
    return {(call.provider, model or call.model, terms, _period_of(call.at)) for model, terms in _kinds_of_usage(call)}


def learn(queries: Iterable[Query], ask: Callable[[list[Query]], list[Schedule]] = look_up_all) -> bool:
    """Says whether any was new. The errors of `ask` pass."""
    new = [query for query in queries if query not in _listed]
    for query, schedule in zip(new, ask(new) if new else (), strict=True):
        _remember(query, schedule)
    return bool(new)


def save(data_dir: Path) -> None:
    with _learning:
        saved = msgspec.json.encode((_edition(), list(_schedules.items())))
    with suppress(OSError):
        (data_dir / FILE_NAME).write_bytes(saved)


def load(data_dir: Path) -> None:
    """After an upgrade of the table, or if the file can't be read, everything is looked up again."""
    with suppress(OSError, ValueError):
        packed = (data_dir / FILE_NAME).read_bytes()
        table, saved = msgspec.json.decode(packed, type=tuple[str, list[tuple[Query, Schedule]]])
        for query, schedule in saved if table == _edition() else ():
            _remember(query, schedule)


def _edition() -> str:
    return f"{version(_TABLE)}/{_RULES}"


def _kinds_of_usage(call: "CallRecord") -> set[tuple[str, Terms]]:
    return {("", ()), *((step.model, step.terms) for step in _steps(call))}


def _steps(call: "CallRecord") -> list[Usage]:
    return [step for usage in call.usages for step in (usage, *usage.besides)]


def _period_of(moment: float) -> int:
    return int(moment // PERIOD_SECONDS * PERIOD_SECONDS)


def _remember(query: Query, schedule: Schedule) -> None:
    provider, model, terms, _ = query
    tariffs = [
        (start, tuple((above, _list_price(rates, model)) for above, rates in tiers)) for start, tiers in schedule
    ]
    with _learning:
        _listed[query] = tariffs
        if "".join((provider, model, *(value for _, value in terms))).isprintable():
            _schedules[query] = schedule
        if not terms or (provider, model) not in _latest:
            _latest[provider, model] = tariffs[0][1] if tariffs else ()
        memories: tuple[dict[Any, Any], ...] = _listed, _schedules, _latest
        for memory in memories:
            if len(memory) > _MAX_REMEMBERED:
                del memory[next(iter(memory))]


def _list_price(rates: Rates, model: str) -> Price:
    plain, output = rates["input"], rates.get("output", 0.0)
    write = rates.get("cache_write", plain)
    long_write = _usual_multiples(model).cache_write_1h * plain if write > plain else write
    included = {"input_audio": plain, "output_audio": output, "output_image": output, "web_searches": 0}
    return Price(
        plain,
        output,
        rates.get("cache_read", plain),
        write,
        rates.get("cache_write_1h", long_write),
        {unit: rates[unit] - base for unit, base in included.items() if unit in rates},
        GUESS in rates,
    )


@lru_cache(256)
def _usual_multiples(model: str) -> Price:
    if "claude" in model.lower():
        return Price(1, 5, claude_read_price(model), 1.25, 2)
    return Price(1, 5, 0.1, 1, _TWELVE_HOUR_WRITE)


def _own_tariff(settings: "LiveSettings", provider: str, model: str) -> Tariff:
    """A user may leave out the cache's prices."""
    own_prices = settings.current().prices
    if not (patterns := [pattern for pattern in own_prices if matches_model(pattern, provider, model)]):
        return ()
    own, usual = own_prices[max(patterns, key=specificity)], _usual_multiples(model)
    given = ((getattr(own, kind), getattr(usual, kind)) for kind in _KINDS)
    return ((0, Price(*(multiple * own.input if rate is None else rate for rate, multiple in given))),)
