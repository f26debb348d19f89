"""Reading a plan's limits from what its provider sends."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.accounts import START, claude_headers
from tersewire.addon.wire import plans

CODEX = {
    "X-Codex-Primary-Used-Percent": "40",
    "x-codex-primary-window-minutes": "10080",
    "x-codex-primary-reset-at": str(START + 9000),
    "x-codex-secondary-used-percent": "12.5",
    "x-codex-secondary-window-minutes": "299",
    "x-codex-secondary-reset-after-seconds": "600",
    "x-codex-credits-has-credits": "True",
    "x-codex-active-limit": "premium",
}


def read(headers, login="login"):
    return plans.in_headers([(name.encode(), value.encode()) for name, value in headers.items()], login, START)


def test_claude_gives_each_window_and_its_account_outlasts_a_token():
    headers = claude_headers(57, START + 60, **{"7d_opus_utilization": "x"})
    headers |= {f"anthropic-ratelimit-unified-7d_opus-{name}": "0.3" for name in ("utilization", "reset")}
    assert read(headers).readings == (("5h", 57, START + 60), ("7d", 12, START + 60 + 3 * 86_400))
    headers["anthropic-ratelimit-unified-7d_opus-reset"] = str(START)
    assert read(headers).readings[-1] == ("7d_opus", 30, START)
    assert read(headers, "renewed").account == read(headers).account
    assert read(claude_headers(57, START, organization="other")).account != read(headers).account


def test_codex_windows_go_by_their_minutes():
    assert read(CODEX) == ("codex-login", (("7d", 40, START + 9000), ("5h", 12.5, START + 600)), False)
    assert read(CODEX | {"x-codex-secondary-window-minutes": "0"}).readings == (("7d", 40, START + 9000),)
    assert read(CODEX | {"x-codex-active-limit": "codex_spark"}).readings[0].window == "7d_spark"


def test_an_event_and_a_transcript_say_the_same():
    window = {"used_percent": 3.0, "window_minutes": 300}
    event = {"rate_limits": {"primary": window | {"reset_at": START}, "secondary": None}, "credits": None}
    recorded = {"limit_id": "codex", "primary": window | {"resets_at": START}, "secondary": None, "credits": None}
    expected = ("codex-a", (("5h", 3, START),), False)
    assert plans.in_event(event, "a", START) == plans.of_codex(recorded, "a", START) == expected


def test_the_rate_limits_of_an_api_key_are_no_plan():
    headers = {"anthropic-ratelimit-requests-limit": "50", "anthropic-organization-id": "o", "x-codex-turn-state": "x"}
    assert read(headers) is None
    assert plans.in_event({"rate_limits": {"primary": None, "secondary": None}}, "a", START) is None


@pytest.mark.parametrize(
    ("headers", "is_paid"),
    [
        (claude_headers(100, START, overage_in_use="true"), True),
        (claude_headers(100, START, status="rejected", overage_status="allowed"), True),
        (claude_headers(100, START, status="rejected", overage_status="allowed", overage_in_use="false"), False),
        (claude_headers(100, START, status="rejected", overage_status="rejected"), False),
        (claude_headers(50, START, overage_status="allowed"), False),
        (CODEX | {"x-codex-secondary-used-percent": "100"}, True),
        (CODEX | {"x-codex-secondary-used-percent": "100", "x-codex-credits-has-credits": "False"}, False),
    ],
)
def test_overage(headers, is_paid):
    assert read(headers).overage is is_paid


@given(st.data())
def test_odd_values_are_left_out(data):
    odd = st.sampled_from(["", "nan", "inf", "-1", "1e999", "9" * 400, "١٢", "0", " 1 ", None, [], {}, True, 10**400])
    headers = data.draw(st.sampled_from([CODEX, claude_headers(5, START)]))
    changed = data.draw(st.dictionaries(st.sampled_from(sorted(headers)), odd.map(str)))
    window = st.dictionaries(st.sampled_from(["used_percent", "window_minutes", "reset_at"]), odd) | odd
    event = data.draw(st.fixed_dictionaries({"rate_limits": st.fixed_dictionaries({"primary": window}) | odd}))
    for meter in read(headers | changed), plans.in_event(event, "a", START):
        for name, used, resets_at in meter.readings if meter else ():
            assert plans.window_parts(name)[0] and 0 <= used <= 1000 and abs(resets_at - START) < 10**8
