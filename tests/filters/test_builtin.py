from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.pipelines import bash, compressed, only, sent
from tersewire.engines.blocks import Block
from tersewire.engines.classify import classify
from tersewire.filters.builtin import GENERIC, built_ins, command_that_printed, for_command
from tersewire.filters.example import result_of
from tersewire.filters.lines import without_colour

OMNIROUTE_IDS = """aws biome build-eslint build-typescript build-vite build-webpack bundle-install composer curl df
docker-build docker-logs docker-ps dotnet du error-stacktrace gcloud generic-output gh git-branch git-diff git-log
git-status golangci-lint gradle json-output kubectl make mypy npm-audit npm-install nx pip playwright poetry-install
prettier ps rsync rubocop ruff shell-find shell-grep shell-ls ssh systemctl-status terraform-plan test-cargo test-go
test-jest test-pytest test-vitest tofu-plan turbo uv-sync wget"""
EXAMPLES = [(each, example) for each in built_ins().values() for example in each.examples()]
LOOK_ALIKE = {("git-show", "git-log"), ("task-runner", "build-typescript")}
LINES = sorted({line for _, example in EXAMPLES for line in example.input.split("\n")})
each_example = pytest.mark.parametrize(
    ("built_in", "example"), EXAMPLES, ids=[f"{f.id}: {e.name}" for f, e in EXAMPLES]
)


def test_all_of_omniroutes_ids_are_there():
    assert len(OMNIROUTE_IDS.split()) == 55
    assert set(OMNIROUTE_IDS.split()) <= built_ins().keys()


def test_each_filter_has_a_test_in_which_it_saves():
    saving = {each.id for each, example in EXAMPLES if len(example.expected) < len(without_colour(example.input))}
    assert saving == built_ins().keys() - {GENERIC}


def test_each_filter_has_a_passing_and_a_failing_example():
    assert {(each.id, example.fails) for each, example in EXAMPLES} == set(product(built_ins(), (True, False)))


@each_example
def test_inline_test(built_in, example):
    assert result_of(built_in, example) == example.expected.rstrip("\n")
    if "commands" in built_in.match and built_in.id != "ssh":
        programs = classify(Block("tool", "", bash(example.command)))[0].programs
        assert built_in in map(for_command, programs)


@each_example
def test_an_output_is_taken_for_its_own_program_or_for_none(built_in, example):
    taken = for_command(command_that_printed(example.input))
    assert taken is None or taken.steps == built_in.steps or (built_in.id, taken.id) in LOOK_ALIKE


@each_example
def test_an_unknown_line_stays_wherever_it_is(built_in, example):
    lines, odd = example.input.split("\n"), "disk quota nearly reached on volume 7"
    for at in range(0, len(lines), len(lines) // 8 + 1):
        text = "\n".join([*lines[:at], odd, *lines[at:]])
        assert odd in sent(text, example.command), text


@each_example
def test_a_cut_says_so_and_can_be_redeemed(built_in, example):
    whole = sent(example.input, example.command, only("rtk", intensity="lossless"))
    cut = sent(example.input, example.command, only("rtk", intensity="aggressive"))
    if {word for word in whole.split() if word.isalnum()} - set(cut.split()) and len(cut) < len(whole):
        assert " omitted" in cut
    redeemable = compressed(example.input, example.command, only("rtk", intensity="aggressive"), redeemable=True)
    assert (redeemable.cited == example.input) == (redeemable.text.count(" omitted") > example.input.count(" omitted"))


@settings(max_examples=300)
@given(
    st.sampled_from([example for _, example in EXAMPLES]),
    st.lists(st.tuples(st.integers(0, 40), st.sampled_from(LINES) | st.text(max_size=20), st.integers(0, 12))),
    st.sampled_from(["stacked", "rtk"]),
)
def test_no_mixture_of_lines_fails_grows_or_empties(example, changes, mode):
    lines = example.input.split("\n")
    for at, line, times in changes:
        lines[at : at + 1] = [line] * times
    text = "\n".join(lines)
    result = sent(text, example.command, mode)
    assert len(result) <= len(text)
    assert bool(result.strip()) == bool(text.strip())
