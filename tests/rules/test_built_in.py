import pytest

from tersewire.addon.bill.tokens import count
from tersewire.engines import protected
from tersewire.engines.caveman.prose import Prose
from tersewire.rules import INTENSITIES, LANGUAGES, built_in


def all_rules(language):
    return [*built_in.rules(language), *(rule for _score, rule in built_in.pruning(language))]


def run(rule, language, text):
    prose = Prose(text, language, protected.spans(text))
    prose.apply(rule)
    return prose.outcome().text


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_rule_passes_its_inline_tests(language):
    cases = [(rule, text, wanted or text) for rule in all_rules(language) for text, wanted in rule.tests.items()]
    results = [(rule.name, run(rule, language, text), wanted) for rule, text, wanted in cases]
    assert [result for result in results if result[1] != result[2]] == []


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_rule_shows_that_it_saves_tokens(language):
    def saves(rule):
        return any(wanted and count(wanted) < count(text) for text, wanted in rule.tests.items())

    assert [rule.name for rule in all_rules(language) if not saves(rule)] == []


@pytest.mark.parametrize("language", LANGUAGES)
def test_no_entry_of_a_map_costs_tokens_or_is_blocked_by_protection(language):
    lead = "" if language in ("ja", "zh") else " "
    entries = [entry for rule in all_rules(language) for entry in rule.replacement_map.items()]
    assert [old for old, new in entries if count(lead + new) > count(lead + old)] == []
    assert [old for old, new in entries if not protected.intact(old, new)] == []


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_pack_is_complete(language):
    rules = built_in.rules(language)
    assert {rule.intensity for rule in rules} == set(INTENSITIES)
    assert {rule.category for rule in rules} >= {"filler", "context", "structural", "dedup", "ultra"}
    assert len({rule.name for rule in all_rules(language)}) == len(all_rules(language))
    scores = [score for score, _rule in built_in.pruning(language)]
    assert scores
    assert scores == sorted(scores)
