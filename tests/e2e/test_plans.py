"""A subscriber's limits, paid overage and `--max-dollars`, through real processes."""

import json
import re
import sys
import time

import anyio
import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from websockets.sync.client import connect

from support.accounts import claude_headers
from support.caching import MarkedCache
from support.clock import Clock
from support.model import Refuse
from support.proxy import KEY, Proxy, eventually, tersewire
from support.samples import RESPONSES
from support.talk import BODY, CURL, URL, Talk, plain_report
from tersewire.addon.bill import status

TOKEN = "sk-ant-oat01-kept-nowhere"
LOGIN = {"authorization": f"Bearer {TOKEN}"}
DEAR = {"prices": {"*": {"input": 1000, "output": 1000}}}
LOOP = f"""
import sys, httpx2
with httpx2.Client() as client:
    for _ in range(int(sys.argv[1])):
        if (reply := client.post({URL!r}, json={BODY!r})).status_code != 200:
            sys.exit(reply.json()["error"]["message"])
"""


@pytest.fixture(scope="module")
def team(tmp_path_factory, _running_provider):
    """Each test is a person of its own."""
    settings = DEAR | {"budgets": {"people": {"*": 0.01}, "refuse": True}}
    proxy = Proxy(tmp_path_factory.mktemp("plans") / "data", upstream=_running_provider.url, settings=settings)
    yield proxy
    proxy.kill()


def key_for(name, proxy):
    return tersewire("keys", "create", name, "--data-dir", proxy.data_dir, check=True).stdout.strip()


def report_after(calls, proxy, **key):
    def ready():
        report = proxy.api("GET", "/api/context/analytics", **key).json()
        return report["totalRequests"] >= calls and report

    return eventually(ready)


async def status_by_mcp(proxy):
    http = httpx2.AsyncClient(headers={"authorization": f"Bearer {KEY}"}, trust_env=False, timeout=90)
    async with http, Client(streamable_http_client(f"{proxy.control_url}/api/mcp/stream", http_client=http)) as client:
        return json.loads((await client.call_tool("omniroute_compression_status", {})).content[0].text)


def test_a_subscriber_sees_what_used_the_plan_everywhere(serve, provider, tmp_path):
    clock = Clock(tmp_path)
    proxy, provider.cache, resets_at = serve(launcher=clock.launcher), MarkedCache(clock), int(time.time()) + 9000

    def used(seen):
        return sum(sum(each.bill.written.values()) + each.bill.read / 100 for each in seen) / 1000

    provider.more_headers = lambda: claude_headers(10 + used(provider.seen[:-1]), resets_at)
    small, large = Talk(proxy, provider), Talk(proxy, provider)
    small.headers = LOGIN | {"x-tersewire-project": "blog", "x-claude-code-session-id": "small"}
    large.headers = {"authorization": f"Bearer {TOKEN}-renewed", "x-tersewire-project": "shop"}
    for talk, turns in (small, range(5)), (large, range(5, 15)):
        for turn in turns:
            talk.read(f"/{turn}.txt", plain_report(turn))
    clock.pass_(70 * 60)
    large.finish()
    large.finish()
    cold, whole = used(provider.seen[-2:-1]), 10 + used(provider.seen[:-1])

    five_hours, week = report_after(17, proxy)["limits"]
    assert [five_hours[key] for key in ("window", "usedPct", "resetsAt")] == ["5h", int(whole), resets_at]
    assert (week["window"], week["usedPct"], week["elsewherePct"]) == ("7d", 12, 12)
    first, second = five_hours["conversations"]
    assert (first["project"], second["project"], five_hours["elsewherePct"]) == ("shop", "blog", 10)
    assert second["pct"] == pytest.approx(used(provider.seen[:5]), abs=1)
    assert first["causes"]["cold"] == pytest.approx(cold, abs=2)
    assert proxy.api("GET", f"/api/context/conversations/{first['id']}").json()["project"] == "shop"
    assert f'window="5h"}} {int(whole)}.0' in proxy.api("GET", "/metrics").text
    assert anyio.run(status_by_mcp, proxy)["limits"][0]["conversations"] == [first, second]
    proxy.stop()

    def shown(*command, **options):
        return tersewire(*command, "--data-dir", proxy.data_dir, check=True, **options).stdout

    stats = shown("stats")
    assert stats.startswith(f"5-hour limit: {int(whole)}% used, resets ")
    assert "for coming back after 70 minutes" in stats and re.search(r"Results of Read +[\d,]+ +\d+\.\d%", stats)
    assert not re.search(r" -$", stats, re.MULTILINE)
    line = rf"5-hour limit: {int(whole)}%, resets \d\d:\d\d \| weekly limit: 12% \| cache warm for (\d+) min\n"
    of_session, of_latest = shown("status", "--stdin", input='{"session_id": "small"}'), shown("status")
    assert int(re.fullmatch(line, of_session)[1]) < 60 < int(re.fullmatch(line, of_latest)[1])
    assert not any(b"kept-nowhere" in path.read_bytes() for path in proxy.data_dir.rglob("*") if path.is_file())
    shown("purge", "--only", "analytics", "--yes")
    assert (shown("status"), json.loads(shown("stats", "--json"))["limits"]) == ("$0.00 today\n", [])


def test_codex_over_a_websocket_and_a_member_sees_only_their_own(team, provider):
    ann, bob, resets_at = key_for("ann", team), key_for("bob", team), int(time.time()) + 9000

    def event():
        week = {"used_percent": 2 * len(provider.seen), "window_minutes": 10080, "reset_at": resets_at}
        return [{"type": "codex.rate_limits", "rate_limits": {"primary": week, "secondary": None}}]

    provider.first_events = event
    with connect(
        team.url.replace("http", "ws") + "/v1/responses", proxy=None, additional_headers={"x-tersewire-key": ann}
    ) as link:
        for _ in range(3):
            link.send(json.dumps({"type": "response.create", **RESPONSES}))
            assert json.loads(link.recv(60)) == event()[0]
            while json.loads(link.recv(60))["type"] != "response.completed":
                pass
    provider.more_headers, provider.otherwise = lambda: claude_headers(100, resets_at), Refuse(429)
    assert team.post("/v1/messages", BODY, x_tersewire_key=bob, **LOGIN).status_code == 429

    def seen_by(**key):
        return {(each["person"], each["window"], each["usedPct"]) for each in report_after(1, team, **key)["limits"]}

    assert report_after(3, team, key=ann)["total"]["cost"] is None
    assert seen_by(key=ann) == {("ann", "7d", 6)}
    assert seen_by(key=bob) == {("bob", "5h", 100), ("bob", "7d", 12)}
    assert seen_by() >= seen_by(key=ann) | seen_by(key=bob)
    assert '"ann"' not in team.api("GET", "/metrics", key=bob).text


def test_paid_overage_is_money_and_is_said_at_once(team, provider):
    key, resets_at = key_for("cyd", team), time.time() + 9000
    provider.more_headers = lambda: claude_headers(99, resets_at)
    team.post("/v1/messages", BODY, x_tersewire_key=key, **LOGIN)
    assert report_after(1, team, key=key)["total"]["cost"] is None
    provider.more_headers = lambda: claude_headers(100, resets_at, overage_in_use="true")
    assert team.post("/v1/messages", BODY, x_tersewire_key=key, **LOGIN).status_code == 200
    report = report_after(2, team, key=key)
    assert report["total"]["cost"] == report["limits"][0]["overageDollars"] == report["budgets"][0]["spent"] > 0.01
    assert team.post("/v1/messages", BODY, x_tersewire_key=key, **LOGIN).status_code == 402
    assert team.log.count("cyd's plan is used up. Calls are now paid overage") == 1


def test_a_token_that_only_looks_like_a_login_is_money(team, provider):
    key = key_for("workload", team)
    assert team.post("/v1/messages", BODY, x_tersewire_key=key, **LOGIN).status_code == 200
    assert report_after(1, team, key=key)["limits"] == []
    assert team.post("/v1/messages", BODY, x_tersewire_key=key, **LOGIN).status_code == 402


@pytest.fixture
def loop(tmp_path, provider):
    def loop(calls, cap, prices):
        (config := tmp_path / "prices.yaml").write_text(json.dumps(prices))
        options = "--data-dir", tmp_path / "data", "--config", config, "--max-dollars", cap
        return tersewire("run", *options, "--", sys.executable, "-c", LOOP, calls, env=provider.as_outer_proxy())

    return loop


def test_a_loop_is_stopped_at_the_cap(loop, provider, tmp_path):
    done = loop(500, " $0.50", {"prices": {"*": {"input": 0, "output": 0, "cacheRead": 400}}})
    refusal, last_line = done.stderr.splitlines()[-2:]
    spent = re.search(r"This run has spent (\$0\.\d\d), and --max-dollars is 0\.5\.", refusal)[1]
    each = float(spent[1:]) / (len(provider.seen) - 1)  # the first call reads nothing
    assert 0.5 <= float(spent[1:]) < 0.5 + 2 * each and done.returncode == 1
    assert f"Spent {spent} on {len(provider.seen)} calls" in last_line and "reached --max-dollars 0.5" in last_line
    assert tersewire("status", "--data-dir", tmp_path / "data").stdout.startswith(f"{spent} today")


def test_on_a_plan_the_cap_counts_only_overage(loop, provider):
    resets_at = time.time() + 9000
    provider.more_headers = lambda: claude_headers(100, resets_at, overage_in_use=len(provider.seen) > 3)
    said = loop(50, 0.01, DEAR).stderr
    assert len(provider.seen) in (4, 5)
    assert (
        said.index("counts only paid overage") < said.index("Your plan is used up") < said.index("This run has spent")
    )
    assert "Paid overage: $" in said.splitlines()[-1]


def test_openais_clients_are_not_refused_with_a_429_which_agents_retry(tmp_path, provider):
    command = *CURL, "-w", " %{http_code}", "https://api.openai.com/v1/chat/completions"
    done = tersewire("run", "--data-dir", tmp_path, "--max-dollars", 0, "--", *command, env=provider.as_outer_proxy())
    assert "--max-dollars is 0" in done.stdout and done.stdout.endswith(" 400") and provider.seen == []
    assert done.stderr.endswith("Tersewire: It reached --max-dollars 0, past which calls are refused.\n")


def test_copilot_is_money_and_a_model_that_the_cap_cannot_count_is_named(tmp_path, provider):
    messages, url = [{"role": "user", "content": "Hi " * 2000}], "https://api.githubcopilot.com/chat/completions"
    known, unknown = (json.dumps({"model": model, "messages": messages}) for model in ("gpt-5", "home-made"))
    command = *CURL[:-1], known, url, "--next", *CURL[1:-1], unknown, url
    done = tersewire("run", "--data-dir", tmp_path, "--max-dollars", 1, "--", *command, env=provider.as_outer_proxy())
    assert "No price is known for home-made, so --max-dollars can't count it" in done.stderr
    assert re.search(r"Spent \$0\.00[1-9]\d on 2 calls", done.stderr)


def test_status_loads_nothing_slow_and_outlives_a_damaged_file(tmp_path):
    (tmp_path / "status.json").write_text('{"spent": {}, "conversations": {"a": [1, "", 1, ["b", [["x", 1, 1]], 0]]}}')
    done = tersewire("status", "--data-dir", tmp_path, env={"PYTHONPROFILEIMPORTTIME": 1})
    assert done.stdout == "$0.00 today\n" and "tersewire.addon.bill.status" in done.stderr
    assert not re.search(r"addon\.store|msgspec|pydantic|mitmproxy|asyncio", done.stderr)
    assert "session_id" in tersewire("status", "--stdin", "--data-dir", tmp_path, input="[]").stderr


@pytest.mark.parametrize("end", ["1e30", "Infinity", "NaN", "9" * 400, "[" * 100_000], ids=lambda end: end[:8])
def test_a_status_file_with_an_impossible_time_says_nothing(end, tmp_path):
    latest = f'[1, "", 1, ["b", [["5h", 1, {end}]], 0]]'
    (tmp_path / "status.json").write_text(f'{{"spent": {{}}, "conversations": {{"a": {latest}}}}}')
    assert status.line(tmp_path, "", time.time()) == "$0.00 today"


@pytest.mark.parametrize("cap", ["-1", "nan", "1,50", ""])
def test_a_cap_that_is_no_sum_is_refused(cap, tmp_path):
    done = tersewire("run", "--data-dir", tmp_path, "--max-dollars", cap, "--", "true")
    assert done.returncode == 2 and "is not a number of dollars" in done.stderr
