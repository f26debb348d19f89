"""The dashboard's figures, lists and trials, in a real browser."""

import re
import time
from datetime import UTC, datetime
from decimal import Decimal
from types import SimpleNamespace

import pytest

from support.accounts import claude_headers
from support.browser import SETTINGS, amounts, card, click, conversed, expect, saved, window
from support.caching import MarkedCache
from support.model import Refuse
from support.proxy import eventually
from support.talk import TOOLS, Talk, json_output, long_log
from tersewire.addon.store.keys import READ

MARKUP = "<img src=x onerror=\"document.title='taken'\">"
PAGES = {
    "": "Overview",
    "/conversations": "Conversations",
    "/calls": "Calls",
    "/playground": "Playground",
    "/settings": "Settings",
    "/context/combos": "Combos",
    "/compression/exclusions": "Exclusions",
    "/context/rtk": "RTK",
    "/context/caveman": "Caveman",
    "/context/llmlingua": "LLMLingua",
    "/context/omniglyph": "OmniGlyph",
    "/context/ccr": "Cuts",
}


def test_every_page_fits_a_phone_whatever_a_model_is_called(page, control, provider):
    call = conversed(control, provider, "claude-sonnet-4-5-" + "x" * 122)
    own = {f"/calls/{call['id']}": "Call ", f"/conversations/{call['conversation']}": "Conversation "}
    page.set_viewport_size({"width": 360, "height": 800})
    for path, title in (PAGES | own).items():
        page.goto(f"/dashboard{path}")
        expect(page.locator("h1")).to_contain_text(title)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto("/dashboard")
    table = card(page, "By model").get_by_role("region")
    assert table.evaluate("region => region.scrollWidth <= region.clientWidth")


def test_the_overviews_sums_add_up_and_lead_to_the_dearest_conversation(page, control, provider):
    control.api("PUT", SETTINGS, json={"prices": {"claude-dear": {"input": 777_777, "output": 777_777}}})
    dearest = conversed(control, provider, "claude-dear")
    conversed(control, provider)
    page.goto("/dashboard?since=24h")
    spend, without, spared = amounts(page.locator(".tiles"))[:3]
    assert without - spend == spared and sum(amounts(card(page, "Where the money went"))) == spend

    card(page, "By model").get_by_role("link", name="claude-dear").click()
    expect(page.locator("tbody tr")).to_have_count(2)
    page.get_by_role("link", name="Conversations", exact=True).click()
    page.locator("tbody tr").first.get_by_role("link").click()
    expect(page.locator("h1")).to_contain_text(dearest["conversation"][:8])
    for title in ("Cost by call", "What fills the prompt, in tokens"):
        expect(card(page, title).locator(".plot > a")).to_have_count(2)
    card(page, "Cost by call").locator(".plot").press("Enter")
    expect(page.locator("h1")).to_have_text(f"Call {dearest['id']}")


def test_a_miss_is_marked_and_advice_can_be_taken(page, control, provider):
    unused = {"name": "mcp__tracker__find", "description": "Finds a ticket. " * 2000, "input_schema": {}}
    control.api("PUT", SETTINGS, json={"prices": {"claude-advised": {"input": 99_999, "output": 0}}})
    talk = Talk(control, provider, "claude-advised", system="Be careful.", tools=[*TOOLS, unused])
    for number in range(12):
        talk.body["system"] = "Be careful." if number < 11 else "Be quick."
        talk.finish()
    [missed] = eventually(
        lambda: control.api("GET", "/api/context/calls?miss=any&model=claude-advised").json()["calls"]
    )
    page.goto(f"/dashboard/conversations/{missed['conversation']}")
    page.locator(".plot > a", has=page.locator(".mark.miss")).click()
    expect(page.get_by_role("region", name="The first difference")).to_contain_text("Be quick.")
    page.goto("/dashboard?since=24h")
    click(page, "Hide these tools")
    click(page.get_by_role("dialog"), "Hide")
    expect(page.get_by_text("Hidden from new conversations")).to_be_visible()
    assert saved(control)["hiddenTools"] == ["mcp__tracker__*"]


def unmarked(serve, provider):
    """A client that asks for no cache, at prices that show in cents."""
    provider.cache = MarkedCache(SimpleNamespace(now=0))
    proxy = serve(settings={"prices": {"claude-*": {"input": 9000, "output": 0}}})
    talk = Talk(proxy, provider, system="Be careful. " * 900)
    del talk.body["cache_control"]
    return proxy, talk


def column(page):
    """The sum of the figure that led to a list."""
    expect(page.locator("td.figure").first).to_be_visible()
    return sum(Decimal(text.replace("$", "").replace(",", "")) for text in page.locator("td.figure").all_inner_texts())


def test_each_figure_leads_to_a_column_that_adds_up_to_it(browser, serve, provider):
    proxy, talk = unmarked(serve, provider)
    for tool in ("Bash", "bash", "Bash"):
        talk.use(tool, {"command": f"curl api/{len(talk.body['messages'])}"}, json_output(tool))
    talk.body["system"] = "Be quick. " * 900
    talk.finish()
    with window(browser, proxy) as page:
        for title, figure in [
            ("What saved money", "headroom"),
            ("What saved money", "Cache marks"),
            ("What fills the prompt", "Results of bash"),
            ("Why the cache missed", "The system prompt changed"),
        ]:
            page.goto("/dashboard?since=24h")
            line = card(page, title).locator(".line", has=page.get_by_text(figure, exact=True))
            amount = Decimal(line.locator("strong").text_content().replace("$", "").replace(",", ""))
            line.locator("a").evaluate("link => link.click()")
            assert amount and abs(column(page) - amount) <= Decimal("0.03"), figure
        page.goto("/dashboard/calls?context=results:bash")
        expect(page.locator("tbody tr")).to_have_count(2)


def test_a_lever_that_lost_and_calls_that_failed_are_said_and_listed(browser, serve, provider):
    proxy, talk = unmarked(serve, provider)
    talk.run("./a", "done")
    talk.finish()
    talk.body["system"] += "Now."
    talk.finish()
    provider.script(Refuse(529, "Overloaded"))
    with pytest.raises(AssertionError):
        talk.finish()
    with window(browser, proxy, viewport={"width": 390, "height": 800}) as page:
        page.goto("/dashboard?since=24h")
        expect(page.locator(".tiles")).to_contain_text("Paid extra")
        expect(page.get_by_text("Cache marks cost")).to_contain_text("too little of it was read again")
        page.get_by_text("1 call failed").get_by_role("link").click()
        expect(page.locator("tbody tr")).to_have_count(1)
        page.goto("/dashboard/calls?search=system+prompt+changed")
        expect(page.locator("tbody tr")).to_have_count(1)
        for shown in (page.locator("tbody .tag.bad").first, page.get_by_role("button", name="Sign out")):
            assert (box := shown.bounding_box())["x"] + box["width"] <= 390
        page.goto("/dashboard/calls?search=http+529")
        expect(page.locator("tbody tr", has_text="HTTP 529")).to_have_count(1)


def test_a_conversation_is_found_by_its_title_until_it_is_forgotten(page, control, provider):
    Talk(control, provider, prompt="Den ÜBERLAUF beheben").finish()
    page.goto("/dashboard/conversations?since=24h")
    page.get_by_label("Search the conversations").fill("überlauf")
    expect(page.locator("tbody tr")).to_have_count(1)
    page.get_by_role("link", name="Den ÜBERLAUF").click()
    expect(page.locator("main > .head")).to_contain_text("ÜBERLAUF")
    click(page, "Forget the conversation")
    click(page.get_by_role("dialog"), "Forget")
    expect(page.locator("main > .head")).not_to_contain_text("ÜBERLAUF")


def test_cuts_are_counted_truly_and_found_by_what_is_shown(browser, serve, provider):
    proxy = serve(settings={"defaultMode": "rtk"})
    first, others = Talk(proxy, provider), Talk(proxy, provider)
    for talk, count in ((first, 1), (others, 25)):
        for number in range(count):
            talk.run(f"docker logs Über{count}x{number}", long_log(f"w{count}x{number}")[:9000])
        talk.finish()
    with window(browser, proxy) as page:
        page.goto("/dashboard/context/ccr?search=über1x0")
        page.get_by_label("Hash or marker").fill(page.locator("tbody code").inner_text())
        click(page, "Show")
        expect(page.get_by_role("region", name="The cut's text")).to_contain_text("w1x0")
        page.goto("/dashboard/context/ccr?offset=25")
        click(page, "Delete")
        click(page.get_by_role("dialog"), "Delete")
        expect(page.locator("tbody tr")).to_have_count(25)
        expect(page.get_by_role("heading", name="25 cuts")).to_be_visible()
        click(page.locator("tbody tr").first, "Delete")
        expect(page.get_by_role("dialog")).to_contain_text("24 other cuts")


def test_a_list_searches_sorts_and_pages(page, control, provider):
    talk = Talk(control, provider, "claude-haiku-4-5-listed")
    for _ in range(27):
        talk.finish()
    page.goto("/dashboard/calls?since=24h")
    page.get_by_label("Search the calls").fill("listed")
    expect(page.get_by_text("1 to 25 of 27")).to_be_visible()
    click(page, "Next")
    expect(page.locator("tbody tr")).to_have_count(2)
    talk.finish()
    page.get_by_role("button", name="Cost").click()  # back on the first page, the new call counts
    expect(page.get_by_text("1 to 25 of 28")).to_be_visible()
    talk.finish()
    click(page, "Next")
    expect(page.get_by_text("26 to 28 of 28")).to_be_visible()
    page.get_by_role("button", name="Prompt").click()
    page.reload()
    sizes = page.locator("tbody td:nth-child(4)")
    expect(sizes).to_have_count(25)
    assert (numbers := list(map(int, sizes.all_inner_texts()))) == sorted(numbers, reverse=True)


def test_the_next_page_follows_the_one_that_was_held(browser, control, provider):
    talk = Talk(control, provider, "claude-haiku-4-5-held")
    for _ in range(27):
        talk.finish()
    eventually(lambda: control.api("GET", "/api/context/calls?search=held").json()["total"] == 27)
    with window(browser, control, viewport={"width": 1200, "height": 400}) as page:
        page.goto("/dashboard/calls?search=held")
        page.get_by_text("1 to 25 of 27").scroll_into_view_if_needed()
        talk.finish()
        expect(page.get_by_role("button", name="Show new figures")).to_be_visible(timeout=30_000)
        page.get_by_role("button", name="Next", exact=True).press("Enter")
        expect(page.get_by_text("26 to 27 of 27")).to_be_visible()


def test_a_call_arrives_live_but_not_under_the_reader_and_its_text_stays_text(browser, control, provider):
    conversed(control, provider)
    with window(browser, control) as page:
        page.clock.install()
        page.goto("/dashboard/calls")
        first = page.locator("tbody a").first
        first.focus()
        held = first.get_attribute("href")
        call = conversed(control, provider, f"claude{MARKUP}", f"curl # {MARKUP}", json_output("<img src=x>"))
        page.clock.fast_forward(4000)
        expect(page.get_by_role("button", name="Show new figures")).to_be_visible()
        assert first.get_attribute("href") == held == page.locator(":focus").get_attribute("href")
        first.blur()
        page.clock.fast_forward(4000)
        expect(first).to_have_attribute("href", f"/dashboard/calls/{call['id']}")
        first.click()
        expect(page.locator(".diff")).to_contain_text("<img src=x")
        assert page.locator("main img").count() == 0 and "taken" not in page.title()


def test_days_are_the_readers_own(browser, control, provider):
    conversed(control, provider)
    behind = datetime.now(UTC).hour < 12  # so that the zone's date is not UTC's
    with window(browser, control, timezone_id="Etc/GMT+12" if behind else "Etc/GMT-12", locale="en-US") as page:
        page.goto("/dashboard?since=30d")
        today = datetime.fromtimestamp(time.time() + (-12 if behind else 12) * 3600, UTC)
        expect(page.locator(".readout")).to_contain_text(f"{today:%b} {today.day}:")
        page.locator(".plot > a").last.click()
        expect(page.locator("tbody tr").first).to_be_visible()


def test_deleting_a_conversations_text_asks_first_and_leaves_the_others(page, control, provider):
    kept, gone = conversed(control, provider), conversed(control, provider)
    page.goto(f"/dashboard/conversations/{gone['conversation']}")
    for answer, has_text in (("Cancel", True), ("Delete", False)):
        click(page, "Delete its kept text")
        expect(page.get_by_role("dialog")).to_contain_text("all other conversations stay")
        click(page.get_by_role("dialog"), answer)
        expect(page.get_by_role("button", name="Delete its kept text")).to_have_attribute("aria-busy", "false")
        texts = [control.api("GET", f"/api/context/calls/{call['id']}").json()["blocks"] for call in (kept, gone)]
        assert list(map(bool, texts)) == [True, has_text]


def test_a_cut_is_found_from_its_marker_or_its_text_and_can_be_removed(page, control, provider):
    log = "password=hunter2hunter2\n" + long_log("courier")
    call = conversed(control, provider, command="docker logs courier", output=log, mode="rtk")
    page.goto(f"/dashboard/calls/{call['id']}")
    page.get_by_role("link", name="the cut").click()
    expect(page.get_by_role("region", name="The cut's text")).to_contain_text("password=[REDACTED]")
    page.get_by_label("Search the cuts").fill("COURIER handled job 3700")
    row = page.locator("tr", has_text="handled job 3700")
    expect(row).to_contain_text("docker logs courier")
    assert "hunter2" not in page.content()
    click(row, "Delete")
    expect(page.get_by_role("dialog")).to_contain_text(call["conversation"][:8])
    click(page.get_by_role("dialog"), "Delete")
    expect(page.get_by_role("region", name="The cut's text")).to_have_count(0)
    assert control.api("GET", "/api/context/cuts?search=courier").json()["cuts"] == []


def test_a_part_of_the_spend_or_of_the_prompt_leads_to_calls_that_show_it(page, control, provider):
    conversed(control, provider)
    page.goto("/dashboard/calls?spend=output&context=results:Bash")
    expect(page.get_by_role("columnheader", name="Output")).to_be_visible()
    expect(page.get_by_role("link", name="In the prompt: Results of Bash")).to_be_visible()


def test_the_playground_sends_what_the_proxy_would(page, control, provider):
    control.api("PUT", SETTINGS, json={"defaultMode": "lite"})
    output = "".join(f"fetching {n:3}%\r" for n in range(101)) + "\n"
    conversed(control, provider, command="./fetch", output=output)
    page.goto("/dashboard/playground")
    expect(page.get_by_label("Model", exact=True)).to_have_value("claude-sonnet-4-5")
    page.get_by_label("Command", exact=True).fill("./fetch")
    page.get_by_label("Open a file").set_input_files({"name": "a", "mimeType": "text/plain", "buffer": output.encode()})
    expect(page.get_by_role("textbox", name="Text", exact=True)).to_have_value(output.replace("\r", "⇤"))
    with page.expect_response("**/preview") as answered:
        click(page, "Compress")
    previewed = answered.value.json()
    assert (previewed["mode"], previewed["blocks"][-1]["compressed"]) == ("lite", provider.last.results[0])
    assert provider.last.results[0] != output


@pytest.mark.parametrize(
    ("engine", "shown"), [("rtk", ".diff del"), ("caveman", ".diff del"), ("omniglyph", "img.page")]
)
def test_an_engines_sample_shows_its_effect(page, engine, shown):
    page.goto(f"/dashboard/context/{engine}")
    click(page, "Try a sample")
    expect(page.locator(shown).first).to_be_visible()


def test_a_member_sees_only_their_own_and_can_change_nothing(browser, control, provider, new_key):
    conversed(control, provider)
    with window(browser, control, new_key(READ, principal="ana")) as page:
        page.goto("/dashboard?since=all")
        expect(page.get_by_text("No calls yet")).to_be_visible()
        with page.expect_download() as download:
            click(page, "Export CSV")
        assert len(download.value.path().read_text().splitlines()) == 1
        page.goto("/dashboard/compression/exclusions")
        expect(page.get_by_label("Excluded paths")).to_be_disabled()


def test_signing_in_and_out_and_a_stopped_proxy(browser, control):
    with window(browser, control, "") as page:
        page.clock.install()
        page.goto("/dashboard")
        page.get_by_label("A key").fill("tw_wrong")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("wrong, or has expired")
        expect(page.get_by_label("A key")).to_be_focused()
        page.goto(re.search(r"Dashboard: (\S+)", control.log)[1])
        expect(page.locator("h1")).to_have_text("Overview")
        page.route("**/api/**", lambda route: route.abort())
        page.clock.fast_forward(4000)
        expect(page.get_by_role("alert")).to_contain_text("does not answer")
        click(page, "Sign out")
        expect(page.locator("h1")).to_have_text("Sign in")


def test_a_subscribers_overview_leads_with_the_limit(serve, provider, browser):
    control, resets_at = serve(), time.time() + 4 * 3600
    provider.more_headers = lambda: claude_headers(50 + len(provider.seen), resets_at)
    talk = Talk(control, provider)
    for _ in range(4):
        talk.finish()
    with window(browser, control, viewport={"width": 390, "height": 800}) as page:
        page.goto("/dashboard")
        expect(page.locator("main h2").first).to_have_text("5-hour limit")
        expect(limit := card(page, "5-hour limit")).to_contain_text("54% used")
        expect(limit.get_by_role("img")).to_have_accessible_name(re.compile("at this pace runs out at"))
        expect(limit.locator(".line", has_text="Elsewhere")).to_contain_text(re.compile(r"5[01]\.\d%"))
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        limit.get_by_role("link").click()
        expect(page.locator("h1")).to_contain_text("Conversation ")
