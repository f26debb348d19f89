from hypothesis import given, settings
from hypothesis import strategies as st

from support.pipelines import sent
from tersewire.engines.blocks import Block
from tersewire.engines.checks import Decoder
from tersewire.engines.contract import Config, Context, Engine, Outcome
from tersewire.engines.headroom import decode
from tersewire.engines.pipeline import Step, compress

SPELLED_OUT = Decoder(lambda text: text.replace("&", "and so on and so forth"))


def abbreviating(**traits):
    def abbreviate(block, _config, _context):
        return Outcome(block.text.replace("and so on and so forth", "&"), decoder=SPELLED_OUT)

    return [Step(Engine("short", 1, Config, abbreviate, **traits), Config())]


def test_a_change_that_decodes_is_sent():
    assert compress(Block("tool", "a and so on and so forth"), abbreviating(), Context()).text == "a &"


def test_a_change_that_does_not_decode_is_dropped_and_reported():
    result = compress(Block("tool", "a & b and so on and so forth"), abbreviating(), Context())
    assert result.text == "a & b and so on and so forth"
    assert [(step.status, step.reason) for step in result.steps] == [("failed", "did_not_decode")]


def test_a_change_that_saves_almost_nothing_is_not_made():
    once = "a and so on and so forth"
    assert compress(Block("tool", once), abbreviating(min_tokens_saved=8), Context()).text == once
    assert compress(Block("tool", once * 2), abbreviating(min_tokens_saved=8), Context()).text == "a &a &"


lines = st.sampled_from(
    [
        *("", "  ", "a  ", "\tb\t", "a,b\r", "3/1/2026,5%\rx", "    10.0.0.1     db", "####################", "1\tx"),
        *("+    item.load()", "M  a.txt", "src/a.py:1:x", "src/a.py:2:y", "src/b/c.py", "✓ seeded", "ok", "├── a.py"),
        *(
            "| a   |     | c |",
            "03-01  rent      900  ",
            "tests/a.py::t PASSED",
            "=== RUN   TestA",
            "{",
            '  "a": 1',
            "}",
        ),
    ]
)
texts = st.lists(st.tuples(lines | st.text(max_size=8), st.sampled_from([1, 1, 5, 12])), max_size=12).map(
    lambda runs: "\n".join(line for line, times in runs for _ in range(times))
)


@settings(max_examples=200)
@given(texts, st.sampled_from(["./report", "python show.py | tail", "jj file show a"]), st.booleans())
def test_the_default_gives_back_the_text_of_an_unknown_program(text, call, is_coloured):
    plain = text.replace("\x1b", "")
    coloured = "\x1b[1;31m\x1b[0m" * 3 * is_coloured + plain
    assert decode(sent(coloured, call)) in (plain, coloured)
