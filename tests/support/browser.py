"""The dashboard in real Chromium. Its tests are skipped without the `browser` dependency group and a `chromium`."""

import re
import shutil
from contextlib import contextmanager
from decimal import Decimal

import pytest

from support.proxy import KEY, eventually
from support.talk import Talk, json_output

if not shutil.which("chromium"):
    pytest.skip("there is no chromium", allow_module_level=True)
playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

SETTINGS, COMBOS = "/api/settings/compression", "/api/context/combos"


@contextmanager
def window(browser, proxy, key=KEY, **options):
    """A script's error, a breach of the policy or a request to another host fails the test."""
    origin = {"origin": proxy.control_url, "localStorage": [{"name": "tersewire-token", "value": key}]}
    with browser.new_context(base_url=proxy.control_url, storage_state={"origins": [origin]}, **options) as context:
        page, trouble = context.new_page(), []
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("console", lambda line: "Content Security" in line.text and trouble.append(line.text))
        page.on("request", lambda request: proxy.control_url in request.url or trouble.append(request.url))
        yield page
        assert trouble == []


def card(page, title):
    return page.locator("section.card").filter(has=page.get_by_role("heading", name=title, exact=True))


def click(place, name):
    place.get_by_role("button", name=name, exact=True).click()


def saved(control):
    return control.api("GET", SETTINGS).json()


def conversed(control, provider, model="claude-sonnet-4-5", command="curl api", output=None, mode=None):
    """Two calls. Gives the second's figures."""

    def latest():
        return control.api("GET", "/api/context/calls?limit=1").json()

    talk, before = Talk(control, provider, model), latest()["total"]
    talk.headers = {"x_omniroute_compression": mode} if mode else {}
    talk.run(command, output or json_output())
    talk.finish()
    eventually(lambda: latest()["total"] == before + 2)
    return latest()["calls"][0]


def amounts(place):
    return [Decimal(found.replace(",", "")) for found in re.findall(r"\$([\d,.]+\d)", place.inner_text())]
