"""A copy of the database alone shows no text, and its owner still sees all of it."""

import json
import re
import shutil
import sqlite3
import zlib
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.model import Say
from support.proxy import tersewire
from support.snooping import tables_showing
from support.talk import Talk, long_log
from tersewire.addon.store import open_store
from tersewire.addon.store.ledger import Entry
from tersewire.engines.markers import RETRIEVE_TOOL, content_hash
from tersewire.engines.masking import redact_both

USERS = json.dumps([{"id": n, "name": f"canary{n}", "password": f"hunter{n}!x"} for n in range(30)], indent=2)
LOG = long_log("canary", 200)


def blocks_shown(proxy):
    calls = proxy.api("GET", "/api/context/calls").json()["calls"]
    return [
        block for call in calls for block in proxy.api("GET", f"/api/context/calls/{call['id']}").json()["blocks"] or ()
    ]


def test_text_that_is_only_compressed_is_found(store):
    store.ledger.write(Entry("ann", {(b"talk", b"k"): zlib.compress(LOG.encode())}))
    assert tables_showing(store, "canary") == {"shared_values"}


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_no_text_is_in_the_database_and_its_owner_sees_all(kind, request, serve, provider, tmp_path):
    url = request.getfixturevalue("database_url") if kind == "postgresql" else ""
    env = {"TERSEWIRE_DATABASE_URL": url}
    proxy = serve("--mode", "rtk", env=env)
    talk = Talk(proxy, provider, prompt="Find the canary.")
    talk.run("curl localhost/canary", USERS)
    talk.headers["x_omniroute_compression"] = "stacked"
    talk.read("/canary.txt", "A canary sings.")
    talk.headers = {}
    talk.run("./worker canary", LOG)
    provider.script(Say(calls=[(RETRIEVE_TOOL, {"hash": content_hash(LOG), "mode": "head", "n": 2})]))
    sent = talk.finish()
    assert "[30 rows]" in sent[0] and "hunter7" in sent[0] and len(sent) == 4  # the last is the hidden round's
    proxy.stop()

    with closing(open_store(proxy.data_dir, url=url)) as store:
        assert tables_showing(store, "canary", "hunter", content_hash(LOG)) == set()

    # With PostgreSQL, this is another replica.
    talk.proxy = later = serve(env=env, data_dir=tmp_path / "replica" if url else proxy.data_dir)
    assert talk.finish() == sent
    (users,) = (block for block in blocks_shown(later) if block["subject"] == "curl localhost/canary")
    assert "canary7" in users["original"] and "canary7" in users["sent"] and "hunter" not in str(users)
    assert later.api("GET", "/api/context/cuts").json()["cuts"][0]["hash"] == content_hash(LOG)


def test_without_its_key_a_copy_lists_no_cut_but_a_marker_is_still_redeemed(tmp_path):
    with closing(open_store(tmp_path / "own")) as store:
        store.ledger.write(Entry("ann", citations={(b"talk", content_hash(LOG)): LOG}))
    (tmp_path / "copy").mkdir()
    shutil.copy(tmp_path / "own" / "tersewire.db", tmp_path / "copy")
    with closing(open_store(tmp_path / "copy")) as copy:
        assert copy.cuts.newest("ann", 0, 9) == [] and "store_other_key" in copy.faults.snapshot()
        assert copy.cuts.content("ann", content_hash(LOG)) == LOG.encode()


def test_a_key_from_the_environment_is_shared_and_older_text_still_opens(tmp_path, monkeypatch):
    def key(folder):
        return open_store(tmp_path / folder).database.key

    before = key("one").seal(b"before")
    monkeypatch.setenv("TERSEWIRE_SEALING_KEY", " shared\r\n")
    after = key("one").seal(b"after")
    monkeypatch.setenv("TERSEWIRE_SEALING_KEY", "shared")
    assert [key("one").unseal(before), key("other").unseal(before), key("other").unseal(after)] == [
        b"before",
        None,
        b"after",
    ]


def test_any_command_deletes_the_captures_that_are_past_their_time(serve, provider):
    proxy = serve(settings={"capture": {"hours": 48}})
    Talk(proxy, provider).finish()
    proxy.stop()
    for hours, left in ((47, 1), (2, 0)):
        with closing(sqlite3.connect(proxy.data_dir / "tersewire.db", isolation_level=None)) as db:
            db.execute("UPDATE call_texts SET expires_at = expires_at - ?", (3600 * hours,))
            tersewire("keys", "list", "--data-dir", proxy.data_dir, check=True)
            assert db.execute("SELECT count(*) FROM call_texts").fetchall() == [(left,)]


@given(
    st.lists(st.text(st.characters(codec="ascii", min_codepoint=32, exclude_characters='"\\'), max_size=9), min_size=1)
)
def test_what_is_masked_in_the_original_is_masked_in_any_layout(endings):
    passwords = [f"Zq8{ending}Zq9" for ending in endings]
    original = json.dumps([{"user": "ann", "password": each} for each in passwords], indent=1)
    for sent in (",".join(passwords), "\n".join(f'ann|"{each}"' for each in passwords), f"all have ~{passwords[0]}"):
        assert "Zq" not in "".join(redact_both(original, sent))
    assert redact_both(original, "ann\nuser")[1] == "ann\nuser" or re.search("ann|user", "".join(endings))
