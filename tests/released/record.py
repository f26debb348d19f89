"""Records a data folder for later versions to open. Run it once for each new format, and commit the two files."""

import json
import re
import sqlite3
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
sys.path[0] = str(HERE.parent)

from support.agents import AGENTS, DELTA_AGENTS
from support.model import Say
from support.provider import Provider
from support.proxy import Proxy, tersewire
from support.talk import Talk, json_output, long_log, plain_report


def converse(kind, proxy, provider):
    """Gives a request that the proxy has not seen yet, and what it made of it."""
    agent = kind(proxy.url, False)
    for command, output in (("curl localhost", json_output(rows=9)), ("./worker", long_log(lines=200))):
        provider.script(Say("Running it.", [("bash", {"command": command})], thinks=True))
        agent.give(agent.ask().calls[0], output)
    wanted = lambda seen: {"hash": re.search(r"hash=(\w+)", seen.results[1])[1], "mode": "head", "n": 2}  # noqa: E731
    provider.script(lambda seen: Say("Looking.", [("omniroute_ccr_retrieve", wanted(seen))], thinks=True))
    agent.ask()
    agent.say("Go on.")

    agent.url, agent.client = provider.url, kind(provider.url, False).client  # to see it as the client writes it
    provider.script(Say("Fine."))
    with provider.lenient():
        agent.ask()
    request = provider.last
    assert proxy.post(request.path, request.body).status_code == 200
    return {"path": request.path, "request": request.body, "sent": provider.last.body}


def age(proxy, provider):
    """A conversation whose old results were summarized, and those results as they were sent."""
    talk = Talk(proxy, provider, prompt="Write the reports.")
    talk.headers["x_omniroute_compression"] = "aggressive"
    for number in range(22):
        talk.run(f"./report {number}", plain_report(number + 1) if number < 12 else "ok")
    results = talk.finish()
    assert results[0].startswith("[COMPRESSED:aging")
    return {"request": talk.body, "results": results}


def main(folder):
    provider = Provider(folder)
    proxy = Proxy(folder / "data", "--mode", "rtk", upstream=provider.url)
    kinds = [*AGENTS.values(), DELTA_AGENTS["deltas"], DELTA_AGENTS["thread"]]
    facts = {"calls": [converse(kind, proxy, provider) for kind in kinds], "aged": age(proxy, provider)}
    proxy.api("PUT", "/api/settings/compression", json={"exclusions": ["local/*"]}).raise_for_status()
    proxy.api(
        "POST", "/api/context/combos", json={"id": "logs", "name": "Logs", "pipeline": ["rtk"]}
    ).raise_for_status()
    proxy.api("PUT", "/api/context/combos/logs/assignments", json={"routingComboIds": ["x/*"]}).raise_for_status()
    tersewire("keys", "create", "reader", "--scope", "read:compression", "--data-dir", proxy.data_dir, check=True)
    facts["total"] = proxy.stats()["total"]
    facts["sealingKey"] = (proxy.data_dir / "sealing-key").read_text()

    db = sqlite3.connect(proxy.data_dir / "tersewire.db")
    (version,) = db.execute("PRAGMA user_version").fetchone()
    with (HERE / f"format-{version}.sql").open("x") as dump:
        print(*db.iterdump(), f"PRAGMA user_version = {version};", "PRAGMA journal_mode = WAL;", sep="\n", file=dump)
    (HERE / f"format-{version}.json").write_text(json.dumps(facts) + "\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
