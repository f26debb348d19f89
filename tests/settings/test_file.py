import json
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tersewire.addon.settings import LiveSettings, SettingsError
from tersewire.addon.settings.editor import Editor
from tersewire.addon.settings.modes import MODES
from tersewire.addon.settings.patterns import matches
from tersewire.addon.settings.plan import Target
from tersewire.addon.store import open_store

CLEAN = "defaultMode: rtk\nexclusions:\n  - openai/*\nrtkConfig:\n  maxLinesPerResult: 50\n"

# Every key that OmniRoute's route gives, at a fresh install's values but for `enabled`.
EXPORTED = {
    "enabled": True, "defaultMode": "stacked", "autoTriggerMode": "lite", "autoTriggerTokens": 0, "cacheMinutes": 5,
    "preserveSystemPrompt": True, "preserveSystemPromptMode": "always", "mcpDescriptionCompressionEnabled": True,
    "comboOverrides": {}, "compressionComboId": None, "activeComboId": None, "ultraEngine": "heuristic",
    "ultraSlmPrewarm": False, "outputStyles": [{"id": "terse-prose", "level": "full"}], "exclusions": [],
    "engines": {"rtk": {"enabled": False, "level": "standard"}, "relevance": {"enabled": False}},
    "enginesExplicit": False,
    "stackedPipeline": [{"engine": "rtk", "intensity": "standard"}, {"engine": "caveman", "intensity": "full"}],
    "cavemanConfig": {"enabled": True, "intensity": "lite", "compressRoles": ["user"], "skipRules": [],
                      "minMessageLength": 50, "preservePatterns": []},
    "cavemanOutputMode": {"enabled": False, "intensity": "lite", "autoClarity": True},
    "languageConfig": {"enabled": False, "defaultLanguage": "en", "autoDetect": True, "enabledPacks": ["en"]},
    "rtkConfig": {"enabled": False, "intensity": "minimal", "applyToToolResults": True, "applyToCodeBlocks": False,
                  "applyToAssistantMessages": False, "enabledFilters": [], "disabledFilters": [],
                  "maxLinesPerResult": 120, "maxCharsPerResult": 12000, "deduplicateThreshold": 3,
                  "customFiltersEnabled": True, "trustProjectFilters": False, "rawOutputRetention": "never",
                  "rawOutputMaxBytes": 1048576, "rawOutputMaxFiles": 100000, "rawOutputMaxAgeDays": 30,
                  "enableGrouping": False, "groupingThreshold": 3, "stripCodeComments": False,
                  "preserveDocstrings": True, "enableRenderers": False},
    "aggressive": {"thresholds": {"fullSummary": 5, "moderate": 3, "light": 2, "verbatim": 2},
                   "toolStrategies": {"fileContent": True, "grepSearch": True, "shellOutput": True, "json": True,
                                      "errorMessage": True},
                   "summarizerEnabled": True, "maxTokensPerMessage": 2048, "minSavingsThreshold": 0.05},
    "ultra": {"enabled": False, "compressionRate": 0.5, "minScoreThreshold": 0.3, "slmFallbackToAggressive": True,
              "maxTokensPerMessage": 0},
    "lite": {"compressToolResults": True}, "omniglyph": {"profile": "aggressive"},
    "ccr": {"minChars": 600, "retrievalRampFactor": 2}, "headroom": {"minRows": 8},
    "sessionDedup": {"minBlockChars": 80, "fuzzy": False}, "contextEditing": {"enabled": True}, "liveZone": {},
}  # fmt: skip


@pytest.fixture
def load(tmp_path):
    with closing(open_store(tmp_path / "data")) as store:

        def load(content, mode=None):
            (tmp_path / "s.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
            return LiveSettings(store, tmp_path / "s.yaml", mode)

        yield load


def engines_of(live):
    return [step.engine.id for step in live.plan(Target()).steps]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "  \r\n\r\n"),
        CLEAN.replace("rtk\n", "' RTK '\n"),
        CLEAN.replace("defaultMode", "default_mode") + "capture:\n",
        '{\n\t"defaultMode": "rtk",\n\t"exclusions": ["openai/*"],\n\t"rtkConfig": {"maxLinesPerResult": 50}\n}',
    ],
    ids=range(6),
)
def test_a_file_as_people_save_it_gives_the_same_settings(load, content):
    assert load(content).current().given() == load(CLEAN).current().given()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("Result", "Results"), r"s.yaml:5: rtkConfig.maxLinesPerResults: .*mean 'maxLinesPerResult'"),
        (CLEAN.replace("rtk\n", "rkt\n"), r"s.yaml:1: defaultMode: .*mean 'rtk'"),
        (CLEAN.replace("50", "many"), r"s.yaml:5: .*integer.*'many'"),
        (CLEAN + "defaultMode: lite\n", r"s.yaml:6: 'defaultMode' is given twice"),
        ("exclusions:\n  - *-mini\n", r"s.yaml:2: .*quotes"),
        ("rtkConfig:\n\tintensity: minimal\n", r"s.yaml:2: .*spaces"),
        (" " + CLEAN, r"s.yaml:2: .*the first key is indented"),
        ("exclusions: gpt-5\n", r"s.yaml:1: exclusions: should be a list"),
        ("stackedPipeline: [{engine: rtk, intensity: full}]", r"s.yaml:1: stackedPipeline\[0\]: .*lossless"),
        ("a: &a [*a]\n", "values at most"),
    ],
)
def test_a_wrong_file_is_refused_with_the_place_and_the_cause(load, content, message):
    with pytest.raises(SettingsError, match=message):
        load(content)


def test_a_comma_parts_models_and_tools_but_not_commands(load):
    settings = load("exclusions: ['gpt-5, openai/*,']\nhiddenTools: ['a,b']\nexcludedCommands: ['cut -d,']").current()
    assert (settings.exclusions, settings.hidden_tools) == (("gpt-5", "openai/*"), ("a", "b"))
    assert settings.excluded_commands == ("cut -d,",)


def test_off_is_a_mode_and_also_a_switch(load):
    settings = load("defaultMode: off\ncapture: {enabled: off}\n").current()
    assert (settings.default_mode, settings.capture.enabled) == ("off", False)


@pytest.mark.parametrize(
    ("choice", "if_cached", "if_not"), [("always", False, False), ("whenNoCache", False, True), ("never", True, True)]
)
def test_whether_the_system_prompt_may_be_shortened(load, choice, if_cached, if_not):
    live = load(f"preserveSystemPromptMode: {choice}")
    assert live.plan(Target(is_cached=lambda: True)).rewrite_system is if_cached
    assert live.plan(Target(is_cached=lambda: False)).rewrite_system is if_not


def test_omniroutes_export_loads_and_what_has_no_effect_is_reported(load):
    live = load(json.dumps(EXPORTED))
    assert engines_of(live) == ["rtk", "caveman"]
    assert [step.config.intensity for step in live.plan(Target()).steps] == ["standard", "full"]
    assert [warning.split()[0] for warning in live.state().warnings] == ["contextEditing", "cavemanConfig.enabled"]


def test_the_flag_beats_the_file_which_beats_what_was_saved(load):
    live = load("cacheMinutes: 1\ndefaultMode: rtk\n", mode="LITE")
    warnings = Editor(live).save({"cacheMinutes": 2, "defaultMode": "ultra", "retentionDays": 40})
    settings = live.current()
    assert (settings.default_mode, settings.cache_minutes, settings.retention_days) == ("lite", 1, 40)
    assert [warning.split()[0] for warning in warnings] == ["defaultMode", "cacheMinutes"]


def test_the_off_switch_holds_under_any_mode_and_says_so(load):
    live = load("enabled: false\n", mode="lite")
    assert engines_of(live) == [] and live.state().warnings == ("Nothing is compressed, because `enabled` is false.",)


def test_only_a_style_that_does_not_exist_is_said_to_have_no_effect(load):
    names = ["terse-prose", "less-code", "ponytail", "i-have-adhd", "terse-cjk", "haiku"]
    (warning,) = load(json.dumps({"outputStyles": [{"id": name} for name in names]})).state().warnings
    assert warning.startswith("outputStyles has no effect") and "haiku" in warning


def test_an_edit_applies_without_a_restart_and_a_broken_one_leaves_the_last_good_version(load, tmp_path):
    live = load("defaultMode: rtk\n")
    (tmp_path / "s.yaml").write_text("defaultMode: lite\n")
    assert live.refresh().warnings == () and engines_of(live) == ["lite"]
    (tmp_path / "s.yaml").write_text("defaultMode: [\n")
    assert "last good version" in live.refresh().warnings[0] and engines_of(live) == ["lite"]
    assert "settings_invalid" in live.store.faults.snapshot()


def test_every_mode_loads_and_the_default_cuts_nothing(load):
    live = load("")
    cutting = {name for name in MODES if live.state().planner.plan_named(name).cuts}
    assert {"rtk", "aggressive", "ultra"} <= cutting and not {"stacked", "lite", "standard"} & cutting
    assert live.store.faults.snapshot() == {}


def test_only_the_star_is_special():
    assert matches("donn\u00e9es/*", "DONNE\u0301ES/a.csv")
    assert matches("GPT-5.6", "gpt-5.6") and matches("a*b*c", "a/b/c") and matches("[x]+", "[x]+")
    assert not matches("gpt-5.6", "gpt-5x6") and not matches("gpt-5", "gpt-5.6") and not matches("ab*ba", "aba")


@given(st.text("ab*", max_size=6), st.text("ab", max_size=6))
def test_patterns_agree_with_the_shells(pattern, text):
    from fnmatch import fnmatchcase

    assert matches(pattern, text) == fnmatchcase(text, pattern)
