"""Prices a replayed call. It mirrors `analytics.estimate`: there the usage is known with us, and here without."""

from functools import cache, lru_cache

from tersewire.addon.analytics import prices, tokens
from tersewire.addon.analytics.entries import Entries, Entry
from tersewire.addon.analytics.estimate import Estimator, removed_by_engine
from tersewire.addon.analytics.figures import Figures
from tersewire.addon.analytics.prices import FREE, Tariff, bill, price_at, prompt_bill
from tersewire.addon.analytics.records import CallRecord
from tersewire.addon.analytics.usages import resized, shaped
from tersewire.addon.recent import Recent
from tersewire.addon.settings import LiveSettings
from tersewire.addon.wire.usage import Usage

_CONVERSATIONS_KEPT = 5000

_count = lru_cache(256)(tokens.count)  # each mode asks about the same new blocks
_list_price = cache(prices.look_up)


class Billing:
    """Of one mode. Give it each conversation's calls in order."""

    def __init__(self, settings: LiveSettings) -> None:
        self.total = Figures()
        self._settings, self._entries, self._estimator = settings, Entries(), Estimator()
        self._previous: Recent[bytes, tuple[int, int]] = Recent(_CONVERSATIONS_KEPT)  # the prompt, and tokens removed

    def add(self, call: CallRecord, recorded: Usage | None) -> None:
        call.status = 200
        entry = self._entries.make(call)
        for tally in entry.uncounted:
            tally.settle(_count(tally.sample))
        tariff = prices.tariff_of(self._settings, call.provider, call.model) or _list_price((call.provider, call.model))
        if recorded:
            self.total += self._against(recorded, entry, tariff)
        else:
            self.total += self._estimator.estimate(entry, tariff).figures

    def _against(self, recorded: Usage, entry: Entry, tariff: Tariff) -> Figures:
        call, previous = entry.call, self._previous.get(entry.call.previous_tip)
        old, fresh = (sum(removed_by_engine(sizes).values()) for sizes in (entry.old, entry.fresh))
        if previous and call.is_delta:
            old = previous[1]
        old_part = previous[0] if previous else recorded.prompt - sum(size.before for size in entry.fresh)
        self._previous.put(call.tip, (recorded.prompt, old + fresh), 1)
        sent = resized(recorded, min(old_part, recorded.prompt), -old, -fresh)
        if call.rebased:  # at worst, all of the cache is lost
            sent = shaped(recorded, sent.prompt, 0)
        before = prompt_bill(tariff or FREE, recorded)
        after = price_at(tariff or FREE, max(recorded.prompt, sent.prompt)).of_prompt(sent)
        return Figures(
            calls=1,
            compressed=int(bool(entry.old or entry.fresh)),
            measured=1,
            priced=int(bool(tariff)),
            tokens_before=recorded.prompt,
            tokens_after=sent.prompt,
            unpriced_tokens_saved=0 if tariff else recorded.prompt - sent.prompt,
            input=recorded.input,
            cache_read=recorded.cache_read,
            cache_write=recorded.cache_write + recorded.cache_write_1h,
            output=recorded.output,
            input_bill_before=before,
            bill_before=bill(tariff or FREE, recorded),
            saved=before - after,
            rebases=int(call.rebased),
        )
