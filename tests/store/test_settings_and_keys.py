"""Saved settings and keys, on every store."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tersewire.addon.store.keys import READ
from tersewire.addon.store.settings import Saved

ODD = "a\0b \ud83d é"


def test_settings_come_back_exactly_and_in_their_order(store):
    with store.settings.edit() as edit:
        edit.save_settings({"note": ODD})
        for combo in ({"id": "z"}, {"id": "a"}, {"id": "z", "name": ODD}):
            edit.save_combo(combo)
        edit.save_assignments("z", [("1", "z", "y/*", "then"), ("2", "z", "x/*", "then"), ("3", "z", "w/*", "then")])
        edit.save_assignments("a", [("4", "a", "y/*", "now")])
    saved = store.settings.load()
    assert json.loads(dict(saved.settings)["note"]) == ODD
    assert [json.loads(value) for _, value in saved.combos] == [{"id": "z", "name": ODD}, {"id": "a"}]
    assert [row[1:3] for row in saved.assignments] == [("z", "x/*"), ("z", "w/*"), ("a", "y/*")]


def test_an_edit_that_raises_changes_nothing(store):
    with pytest.raises(LookupError), store.settings.edit() as edit:
        edit.save_settings({"enabled": False})
        raise LookupError
    assert store.settings.load() == Saved()


def test_edits_at_once_lose_nothing(store):
    def add_one(_):
        with store.settings.edit() as edit:
            edit.save_settings({"count": int(dict(edit.saved.settings).get("count", 0)) + 1})

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_one, range(20)))
    assert store.settings.load().settings == (("count", "20"),)


def test_a_key_works_until_it_is_revoked(store):
    key, secret = store.keys.create("ann", [READ], "ann")
    assert (store.keys.find(secret), store.keys.find(secret + "x"), store.keys.all()) == (key, None, [key])
    assert (store.keys.revoke(key.id), store.keys.revoke(key.id), store.keys.find(secret)) == (True, False, None)


def test_a_label_that_a_database_cannot_hold_is_escaped(store):
    store.keys.create(ODD)
    assert [key.name for key in store.keys.all()] == [r"a\x00b \ud83d é"]
