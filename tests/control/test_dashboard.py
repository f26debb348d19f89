"""The dashboard in real Chromium. It is skipped without the `browser` dependency group and a `chromium` on the path."""

import re
import shutil
from contextlib import contextmanager

import pytest

from support.proxy import eventually
from support.talk import Talk, json_output

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="there is no chromium")

MARKUP = "<img src=x onerror=\"document.title='taken'\">"
PAGES = {
    "": "Overview",
    "/calls": "Calls",
    "/playground": "Playground",
    "/settings": "Settings",
    "/context/combos": "Combos",
    "/compression/exclusions": "Exclusions",
    "/context/rtk": "RTK",
    "/context/caveman": "Caveman",
    "/context/llmlingua": "LLMLingua",
    "/context/omniglyph": "OmniGlyph",
    "/context/ccr": "CCR blocks",
}


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=30_000)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"))


@contextmanager
def signed_in(browser, proxy, **options):
    """A script's error, a breach of the policy or a request to another host fails the test."""
    with browser.new_context(base_url=proxy.control_url, **options) as context:
        page, trouble = context.new_page(), []
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("console", lambda line: "Content Security" in line.text and trouble.append(line.text))
        page.on("request", lambda request: request.url.startswith(proxy.control_url) or trouble.append(request.url))
        page.goto(re.search(r"Dashboard: (\S+)", proxy.log)[1])
        expect(page.locator("h1")).to_have_text("Overview")
        yield page
        assert trouble == []


@pytest.fixture
def page(browser, control):
    with signed_in(browser, control) as page:
        yield page


def card(page, title):
    return page.locator("section.card").filter(has=page.get_by_role("heading", name=title, exact=True))


def saved(control):
    return control.api("GET", "/api/settings/compression").json()


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (360, "dark")])
def test_every_page_opens_and_fits_the_window(browser, control, provider, width, scheme):
    talk = Talk(control, provider)
    talk.run("curl api", json_output())
    talk.finish()
    with signed_in(browser, control, viewport={"width": width, "height": 800}, color_scheme=scheme) as page:
        for path, title in PAGES.items():
            page.goto(f"/dashboard{path}")
            expect(page.locator("h1")).to_have_text(title)
            assert page.evaluate("document.documentElement.scrollWidth") <= width, path


def test_a_call_arrives_live_and_its_text_stays_text(page, control, provider):
    talk = Talk(control, provider, f"claude{MARKUP}")
    talk.run(f"curl api # {MARKUP}", json_output(MARKUP.replace('"', "")))
    talk.finish()
    card(page, "Recent calls").locator("tr", has_text=MARKUP).filter(has_text="headroom").get_by_role("link").click()
    expect(page.locator(".diff")).to_contain_text("<img src=x")
    assert page.locator("main img").count() == 0 and "taken" not in page.title()
    page.get_by_role("link", name="What is kept").click()
    page.get_by_role("button", name="Purge").click()
    expect(page.get_by_text("Purged the text of")).to_be_visible()
    page.go_back()
    page.reload()
    expect(page.get_by_text("No text for this call")).to_be_visible()


def test_the_playground_shows_the_difference_and_each_step(page):
    page.goto("/dashboard/playground")
    page.get_by_role("button", name="Try a sample").click()
    expect(card(page, "Steps")).to_contain_text("changed it")
    page.get_by_label("The text is").select_option("request")
    page.get_by_role("textbox", name="Text", exact=True).fill("{")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("That is not JSON")


def test_exclusions_can_be_saved_by_keyboard(page, control):
    page.goto("/dashboard/compression/exclusions")
    page.get_by_label("Excluded paths").focus()
    page.keyboard.type(" *.csv \n\nsecrets/")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("Saved")
    assert saved(control)["excludedPaths"] == ["*.csv", "secrets/"]


def test_a_form_from_a_schema_saves_only_what_changed_and_shows_a_refusal(page, control):
    page.goto("/dashboard/context/caveman")
    settings, before = card(page, "Settings"), saved(control)["cavemanConfig"]
    settings.get_by_label("Min message length").fill("70")
    settings.get_by_role("button", name="Save").click()
    eventually(lambda: saved(control)["cavemanConfig"] == before | {"minMessageLength": 70})
    settings.get_by_label("Preserve patterns").fill("(")
    settings.get_by_role("button", name="Save").click()
    expect(settings.get_by_role("alert")).to_contain_text("preservePatterns")


def test_a_combo_can_be_made_and_assigned(page, control):
    page.goto("/dashboard/context/combos")
    page.get_by_role("button", name="New combo").click()
    page.get_by_label("Name", exact=True).fill("Logs")
    page.get_by_label("Models").fill("openai/*")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("tr", has_text="Logs")).to_contain_text("openai/*")


def test_rtk_tests_an_output_and_searches_its_catalogue(page):
    page.goto("/dashboard/context/rtk")
    page.get_by_label("Command", exact=True).fill("find src")
    page.get_by_label("Output", exact=True).fill("".join(f"src/storefront/network/part{n}.py\n" for n in range(30)))
    page.get_by_role("button", name="Test", exact=True).click()
    expect(page.locator(".diff")).to_contain_text("part29.py")
    page.get_by_label("Search the filters").fill("pytest")
    expect(page.get_by_role("region", name="Filters")).not_to_contain_text("terraform")


def test_a_cut_block_can_be_read(page, control, provider):
    talk = Talk(control, provider)
    talk.headers["x_omniroute_compression"] = "ionizer"
    talk.run("curl api", json_output("parcel", 400))
    digest = re.search(r"hash=(\w+)", talk.finish()[0])[1]
    page.goto("/dashboard/context/ccr")
    page.get_by_role("link", name=digest).click()
    expect(page.get_by_role("region", name="The block's text")).to_contain_text("parcel-399")


def test_the_empty_signed_out_and_stopped_states(browser, serve):
    proxy = serve()
    with signed_in(browser, proxy) as page:
        expect(page.get_by_text("No calls yet")).to_be_visible()
        page.get_by_role("button", name="Sign out").click()
        page.get_by_label("A key").fill("tw_wrong")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("wrong, or has expired")
    with signed_in(browser, proxy) as page:
        proxy.stop()
        expect(page.get_by_role("alert")).to_contain_text("does not answer")
