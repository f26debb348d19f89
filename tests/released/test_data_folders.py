"""A data folder that any release wrote opens whole. `record.py` made these."""

import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from support.proxy import tersewire
from support.talk import long_log

HERE = Path(__file__).parent


def unmarked(body):
    """Cache marks may move from version to version, and a text that gets one becomes a block."""

    def plain(fields):
        fields.pop("cache_control", None)
        match fields.get("content"):
            case [{"type": "text", "text": text, **more}] if not more:
                fields["content"] = text
        return fields

    return json.loads(json.dumps(body), object_hook=plain)


def tables_of(db):
    return sorted(db.execute("SELECT name, sql FROM sqlite_master"))


def test_the_current_format_is_recorded_as_it_is(tmp_path):
    tersewire("keys", "create", "any", "--data-dir", tmp_path, check=True)
    with closing(sqlite3.connect(tmp_path / "tersewire.db")) as new, closing(sqlite3.connect(":memory:")) as recorded:
        (number,) = new.execute("PRAGMA user_version").fetchone()
        if not (dump := HERE / f"format-{number}.sql").exists():
            pytest.skip(f"Format {number} is not released yet. Before it is, run tests/released/record.py")
        recorded.executescript(dump.read_text())
        assert tables_of(new) == tables_of(recorded)


@pytest.mark.parametrize("dump", sorted(HERE.glob("format-*.sql")), ids=lambda path: path.stem)
def test_it_opens_whole(dump, tmp_path, serve, provider):
    facts = json.loads(dump.with_suffix(".json").read_text())
    (data := tmp_path / "data").mkdir()
    with closing(sqlite3.connect(data / "tersewire.db")) as db:
        db.executescript(dump.read_text())
        db.executescript("UPDATE conversations SET used_at = strftime('%s')")  # or in time they would all expire
    total = json.loads(tersewire("stats", "--json", "--data-dir", data).stdout)["total"]
    assert {name: total[name] for name in facts["total"]} == facts["total"]
    assert "reader" in tersewire("keys", "list", "--data-dir", data).stdout
    (cited,) = set(re.findall(r"retrieve hash=([0-9a-f]{24})", json.dumps(facts["calls"])))
    assert tersewire("retrieve", cited, "--data-dir", data).stdout == long_log(lines=200)

    proxy = serve("--mode", "lite")  # which would decide each block otherwise
    assert proxy.api("GET", "/api/settings/compression").json()["exclusions"] == ["local/*"]
    assert "x/*" in proxy.api("GET", "/api/context/combos/logs/assignments").text
    with provider.lenient():
        for call in facts["calls"]:
            proxy.post(call["path"], call["request"])
            assert unmarked(provider.last.body) == unmarked(call["sent"])
        if aged := facts.get("aged"):
            proxy.post("/v1/messages", aged["request"])
            assert provider.last.results == aged["results"]
