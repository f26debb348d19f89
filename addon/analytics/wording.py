"""Figures and faults in plain words."""

from collections.abc import Mapping

from tersewire.addon.analytics.figures import Figures


def dollars(amount: float) -> str:
    size = abs(amount)
    digits = 2 if size >= 0.1 or size < 0.00005 else 4
    return f"{'-' if amount <= -0.00005 else ''}${size:,.{digits}f}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def saving(figures: Figures) -> str:
    """Money where the price is known, and tokens elsewhere."""
    calls = counted(figures.calls, "call")
    if not figures.compressed and not figures.tokens_saved and not figures.rebases:
        return f"{calls}, sent unchanged"
    if not figures.priced:
        tokens = f"{abs(figures.tokens_saved):,} input tokens ({abs(figures.tokens_saved_percent)}%)"
        return f"{calls}, {'saved' if figures.tokens_saved >= 0 else 'added'} about {tokens} (an estimate)"
    verb = "saved about {}" if figures.saved >= 0 else "cost about {} more"
    shares = f"{abs(figures.input_bill_saved_percent)}% of the input bill, {abs(figures.bill_saved_percent)}% of all"
    line = f"{calls}, {verb.format(dollars(abs(figures.saved)))}: {shares} (an estimate, priced with the cache)"
    if figures.unpriced_tokens_saved > 0:
        line += f", and {figures.unpriced_tokens_saved:,} tokens on calls with no price"
    return line


def fault(kind: str, count: int) -> str:
    if kind == "provider_refused_rewrite":
        return f"the provider refused {counted(count, 'request')} that Tersewire had changed"
    return f"{kind.replace('_', ' ')} ({count:,})"


def exit_line(figures: Figures, faults: Mapping[str, int]) -> str:
    line = f"Tersewire: {saving(figures) if figures.calls else 'no calls to a provider were seen'}."
    if faults:
        line += f" Faults: {', '.join(fault(*item) for item in faults.items())}; see `tersewire doctor`."
    return line


def printable(text: str) -> str:
    """A name from a client or a file must not steer the terminal."""
    return "".join(char if char.isprintable() else " " for char in text)
