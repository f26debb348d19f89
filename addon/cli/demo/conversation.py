"""The demo's story: an agent finds why a shop's discounts are wrong."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from tersewire.addon.wire.json_text import Json

MODEL = "claude-opus-5-5"


@dataclass(frozen=True, slots=True)
class Step:
    command: str
    output: str


_PRICES = '''"""What a customer pays."""

from decimal import ROUND_HALF_UP, Decimal

TAX_RATE = Decimal("0.20")
FREE_SHIPPING_FROM = Decimal("50")
SHIPPING = Decimal("4.90")


def subtotal(basket):
    return sum((line.price * line.quantity for line in basket.lines), Decimal(0))


def shipping(basket):
    if basket.is_collected or subtotal(basket) >= FREE_SHIPPING_FROM:
        return Decimal(0)
    return SHIPPING


def discount(basket):
    if basket.voucher is None or basket.voucher.has_expired():
        return Decimal(0)
    return min(basket.voucher.amount, subtotal(basket))


def total(basket):
    net = subtotal(basket) + discount(basket) + shipping(basket)
    return (net * (1 + TAX_RATE)).quantize(Decimal("0.01"), ROUND_HALF_UP)
'''
_FAILURE = """
=================================== FAILURES ===================================
_________________________________ test_voucher _________________________________

    def test_voucher():
>       assert total(basket_of(60, voucher=10)) == Decimal("60.00")
E       AssertionError: assert Decimal('84.00') == Decimal('60.00')

tests/test_prices.py:41: AssertionError
========================= 1 failed, 39 passed in 0.31s =========================
"""
_HITS = {
    "shop/billing/prices.py": [
        "20:def discount(basket):",
        "27:    net = subtotal(basket) + discount(basket) + shipping(basket)",
    ],
    "shop/billing/invoices/render.py": [
        "3:from shop.billing.prices import discount, total",
        "18:    if discount(basket):",
        '19:        rows.append(("Voucher", -discount(basket)))',
        '44:    return {"discount": str(discount(basket)), "total": str(total(basket))}',
    ],
}


def _test_run() -> str:
    verdicts = [*((f"test_basket_of[{n}]", "PASSED") for n in range(1, 40)), ("test_voucher", "FAILED")]
    lines = (f"tests/test_prices.py::{name} {verdict}".ljust(73) for name, verdict in verdicts)
    progress = "".join(f"{line}[{n * 100 // len(verdicts):3}%]\n" for n, line in enumerate(lines, 1))
    return f"{' test session starts '.center(80, '=')}\ncollected 40 items\n\n{progress}{_FAILURE}"


def _orders() -> str:
    amounts = ((n, 12 * (n % 5 + 3), 10 if n % 3 == 0 else None) for n in range(8))
    orders = [
        {"id": 5200 + n, "subtotal": net, "voucher": voucher, "charged": round((net + (voucher or 0)) * 1.2, 2)}
        for n, net, voucher in amounts
    ]
    return json.dumps(orders, indent=2)


STEPS = (
    Step("cat shop/billing/prices.py", _PRICES),
    Step("pytest -v", _test_run()),
    Step("grep -rn discount shop", "".join(f"{path}:{hit}\n" for path, hits in _HITS.items() for hit in hits)),
    Step("curl -s localhost:8000/api/orders", _orders()),
    Step(
        "sed -i 's/+ discount/- discount/' shop/billing/prices.py && cat shop/billing/prices.py",
        _PRICES.replace("+ discount", "- discount"),
    ),
)

# The minutes of a break, the answer before it, and the question after it.
_FOLLOW_UPS = (
    (12, "The voucher was added to the price. It is now taken off.", "Which orders were overcharged?"),
    (8, "Orders 5200, 5203 and 5206.", "By how much?"),
    (40, "By 24.00 each: the voucher twice, with tax.", "Draft a note to those customers."),
)


def calls() -> Iterator[tuple[int, Json]]:
    """The minutes of the break before each, and its request, which holds the whole history."""
    schema = {"type": "object", "properties": {"command": {"type": "string"}}}
    messages: list[Json] = [
        {"role": "user", "content": [{"type": "text", "text": "Vouchers raise the price. Fix it."}]}
    ]
    body = {
        "model": MODEL,
        "cache_control": {"type": "ephemeral"},
        "tools": [{"name": "Bash", "description": "Runs a shell command.", "input_schema": schema}],
    }
    yield 0, body | {"messages": [*messages]}
    for number, step in enumerate(STEPS):
        call = {"type": "tool_use", "id": f"call_{number}", "name": "Bash", "input": {"command": step.command}}
        result = {"type": "tool_result", "tool_use_id": call["id"], "content": step.output}
        messages += [{"role": "assistant", "content": [call]}, {"role": "user", "content": [result]}]
        yield 0, body | {"messages": [*messages]}
    for minutes, answer, question in _FOLLOW_UPS:
        said = ("assistant", answer), ("user", question)
        messages += [{"role": role, "content": [{"type": "text", "text": text}]} for role, text in said]
        yield minutes, body | {"messages": [*messages]}
