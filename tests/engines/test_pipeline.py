from tersewire.engines.blocks import Block
from tersewire.engines.checks import Decoder
from tersewire.engines.contract import Config, Context, Engine, Outcome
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
