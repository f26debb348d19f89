"""Users' packs, in OmniRoute's JSON format."""

import json

import pytest

from tersewire.engines.blocks import Block
from tersewire.engines.caveman import language_packs
from tersewire.engines.contract import Context
from tersewire.engines.pipeline import Step, compress

TEXT = "Going forward, we deploy to the staging environment, not to the production environment."
RULE = {"name": "env", "pattern": r"\b(staging|production) environment\b", "replacement": "$1"}
SHORT = "Going forward, we deploy to the staging, not to the production."


def save(data_dir, content, name="en/filler.json"):
    (path := data_dir / "rules" / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else json.dumps({"rules": content}).encode())


def run(data_dir, text=TEXT):
    return compress(Block("user", text), [Step.of("caveman")], Context(data_dir=data_dir)).text


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, SHORT),
        ({"flags": "i"}, TEXT.replace(" environment", "", 1)),
        ({"minIntensity": "full"}, TEXT),
        ({"context": "assistant"}, TEXT),
        ({"pattern": r"(?<=staging) environment(?=,)", "replacement": ""}, TEXT.replace(" environment", "", 1)),
        (
            {"replacement": None, "replacementMap": {" Production  environment": "prod"}},
            TEXT.replace("production environment", "prod"),
        ),
        ({"pattern": "going forward, ", "replacement": ""}, "We" + TEXT.partition(" we")[2]),
        ({"pattern": r"\bnot ", "replacement": ""}, TEXT),
        ({"pattern": "going forward, we", "replacement": "we never"}, TEXT),
    ],
)
def test_a_rule_does_what_it_says_but_cannot_change_a_negation(tmp_path, change, expected):
    save(tmp_path, [RULE | change])
    assert run(tmp_path) == expected


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_loads_as_windows_saves_it(tmp_path, encoding):
    pack = {"language": "EN ", "category": "filler", "rules": [RULE | {"minIntensity": " Lite"}]}
    save(tmp_path, json.dumps(pack, indent=2).replace("\n", "\r\n").encode(encoding), "EN/Filler.JSON")
    assert run(tmp_path) == SHORT


def test_an_accent_matches_however_the_file_composes_it(tmp_path):
    save(tmp_path, [{"name": "a", "pattern": "cafe\u0301 build", "replacementMap": {"cafe\u0301 build": "build"}}])
    assert run(tmp_path, f"{TEXT} Keep the caf\u00e9 build.") == f"{TEXT} Keep the build."


def test_a_rule_with_the_name_of_ours_replaces_it_and_a_saved_change_applies_at_once(tmp_path):
    assert run(tmp_path, f"Hi there! {TEXT}") == TEXT
    save(tmp_path, [RULE | {"name": "greeting"}])
    assert run(tmp_path, f"Hi there! {TEXT}") == f"Hi there! {SHORT}"


def test_a_pack_adds_a_language(tmp_path):
    save(tmp_path, [{"name": "very", "pattern": "davvero molto ", "replacement": ""}], "it/filler.json")
    text = "Controlla il file di configurazione, perché il programma è davvero molto lento."
    assert run(tmp_path, text) == text.replace("davvero molto ", "")
    assert "it" in language_packs(tmp_path)["languages"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"rules": [],}', "line 1"),
        (b"[]", "expected an object"),
        (b"[" * 100_000, "recursion"),
        (b" " * 1_000_001, "at most 1,000,000 bytes"),
        (b'{"language": "de", "rules": []}', "not the folder's"),
        ([{"name": "a", "patern": "x"}], "rules[0].patern"),
        ([{"name": "a", "pattern": "x"}], "rules[0].replacement"),
        ([RULE | {"pattern": r"(\w+) \1"}], "back-references"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_fault_is_named_once_and_spares_the_other_files(tmp_path, caplog, content, cause):
    save(tmp_path, content, "en/broken.json")
    save(tmp_path, [RULE])
    assert run(tmp_path) == run(tmp_path) == SHORT
    assert any(cause in problem["message"] for problem in language_packs(tmp_path)["diagnostics"])
    assert caplog.text.count(cause) == 1
