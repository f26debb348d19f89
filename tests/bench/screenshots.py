"""Plays a day of scripted agent traffic to the mock provider, and takes the manual's picture of the dashboard.

With `--pages FOLDER` it saves every page there instead: in light, in dark and at a phone's width.
It needs Chromium on the path, and the `browser` dependency group.
"""

import argparse
import random
import re
import shutil
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from playwright.sync_api import sync_playwright

from support.caching import MarkedCache
from support.clock import Clock
from support.model import Say
from support.provider import Provider
from support.proxy import Proxy
from support.talk import TOOLS, Talk, json_output, long_log, source_file
from tersewire.addon.cli.demo.conversation import STEPS

PICTURE = Path(__file__).parents[2] / "docs" / "dashboard.png"
LOOKS = {"light": (1280, "light"), "dark": (1280, "dark"), "phone": (375, "light")}
PAGES = ("", "conversations", "calls", "playground", "settings", "context/combos", "compression/exclusions")
ENGINES = ("ccr", "rtk", "caveman", "llmlingua", "omniglyph")
SYSTEM = "You are a careful coding agent. Read before you edit, and run the tests after.\n" * 400
# The prompt, project, model, mode and number of turns of each conversation, and the hours of rest after it.
DAY = [
    ("Add a filter by colour to the search", "storefront", "claude-sonnet-4-5", "", 22, 1),
    ("Why do invoices round up?", "billing", "claude-opus-4-5", "", 16, 1),
    ("Move the basket to the new API", "storefront", "claude-opus-4-5", "", 44, 2),
    ("Find the flaky tests", "nightly-ci", "claude-haiku-4-5", "rtk", 26, 4),
    ("Split the tax module", "billing", "claude-sonnet-4-5", "aggressive", 40, 1),
    ("Fix the voucher discount", "storefront", "claude-opus-4-5", "", 20, 0),
    ("Speed up the order list", "storefront", "claude-sonnet-4-5", "", 30, 0),
]


def server(name, count):
    schema = {"type": "object", "properties": {"query": {"type": "string"}}}
    about = f"Works on the records of {name}, by id or by search, and gives them in pages. " * 14
    return [{"name": f"mcp__{name}__tool_{n}", "description": about, "input_schema": schema} for n in range(count)]


def play(proxy, provider, clock):
    chance = random.Random(4)
    for number, (prompt, project, model, mode, turns, rest) in enumerate(DAY):
        talk = Talk(
            proxy, provider, model, prompt, system=SYSTEM, tools=[*TOOLS, *server("tracker", 24), *server("db", 6)]
        )
        talk.headers = {"x_tersewire_project": project} | ({"x_omniroute_compression": mode} if mode else {})
        for turn in range(turns):
            if number == 1 and turn % 5 == 0:
                talk.body["system"] = f"The time is 11:{turn:02}.\n{SYSTEM}"
            provider.otherwise = Say("That fixes the rounding; the tests pass now. " * 30)
            step, name = chance.choice(STEPS), f"part_{number}_{turn}"
            match chance.randrange(7):
                case 0 | 1:
                    talk.read(f"/shop/{name}.py", source_file(name, chance.randrange(20, 90)))
                case 2:
                    talk.use("mcp__db__tool_1", {"query": name}, json_output(name, chance.randrange(40, 200)))
                case 3:
                    talk.run(f"docker logs {name}", long_log(name, chance.randrange(60, 400)))
                case _:
                    talk.run(step.command, step.output)
            if turn % 3 == 2:
                talk.send()
                talk.messages.append({"role": "user", "content": "Go on."})
            clock.pass_(chance.choice((900, 4200)) if turn % 17 == 13 else chance.randrange(20, 150))
        talk.finish()
        clock.pass_(3600 * rest + 600)


def photograph(proxy, clock, folder):
    dearest = proxy.api("GET", "/api/context/conversations?sort=cost").json()["conversations"][0]["id"]
    call = proxy.api("GET", "/api/context/calls?sort=misses").json()["calls"][0]["id"]
    paths = [*PAGES, *(f"context/{name}" for name in ENGINES), f"conversations/{dearest}", f"calls/{call}"]
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        for look, (width, scheme) in LOOKS.items():
            page = browser.new_page(viewport={"width": width, "height": 968}, color_scheme=scheme)
            page.on("pageerror", print)
            page.clock.set_system_time(clock.now)
            page.goto(re.search(r"Dashboard: (\S+)", proxy.log)[1])
            page.wait_for_selector("h1")
            if not folder:
                page.screenshot(path=PICTURE)
                return
            for path in paths:
                page.goto(f"{proxy.control_url}/dashboard/{path}")
                page.wait_for_selector("h1")
                name = re.sub(r"s/[0-9a-f]+$", "", path).rpartition("/")[2] or "overview"
                page.screenshot(path=folder / f"{name}-{look}.png", full_page=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=Path, metavar="FOLDER")
    pages = parser.parse_args().pages
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        provider, clock = Provider(folder), Clock(folder)
        provider.cache = MarkedCache(clock)
        proxy = Proxy(folder / "data", upstream=provider.url, launcher=clock.launcher)
        try:
            play(proxy, provider, clock)
            proxy.stop()  # the link that it printed at its start may have run out
            proxy.start()
            photograph(proxy, clock, pages)
        finally:
            proxy.kill()
            provider.close()


if __name__ == "__main__":
    main()
