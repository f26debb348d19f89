import hashlib
import io
import re
from importlib.resources import files

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from PIL import Image

from tersewire.engines.blocks import Block, Call, Kind
from tersewire.engines.contract import Context, Outcome, Skipped
from tersewire.engines.history import History, Shown
from tersewire.engines.markers import ccr_marker
from tersewire.engines.omniglyph import ENGINE, OmniglyphConfig, ceiling, costs, font, pages
from tersewire.engines.omniglyph.sheet import exact_strings
from tersewire.engines.pipeline import Step, compress

FABLE = Context(model="claude-fable-5", wire="anthropic", image_room=100)
DEFAULT = OmniglyphConfig()
RUN = Call("Bash", {"command": "./deploy --verbose"})


def log(lines):
    return "".join(
        f"step {n % 90}:\tworker {n % 7} copied a bundle of assets to the édge cache \n" for n in range(lines)
    )


def result(text=None, **fields):
    text = log(300) if text is None else text
    return Block(**{"role": "tool", "text": text, "kind": Kind.OUTPUT, "marker": ccr_marker(text), **fields})


def read(images):
    """The text of these pages, from their pixels and the legend alone."""
    characters = {rows: character for character, rows in font.glyphs().items()}
    cells = ""
    for png in images:
        ink = np.asarray(Image.open(io.BytesIO(png)).convert("L"))[4:-4, 4:-4] == 0
        packed = np.packbits(ink.reshape(-1, 8, 312, 5).swapaxes(1, 2), axis=3).tobytes()
        cells += "".join(characters[packed[at : at + 8]] for at in range(0, len(packed), 8))
    spelled, _, padding = cells.partition("∎")
    assert _ and not padding.strip()
    return re.sub("‹(.*?)›", lambda match: chr(int(match[1], 16)), spelled.replace("↵", "\n").replace("⇥", "\t"))


def test_a_large_result_becomes_pages_that_decode_to_it_and_cites_its_original():
    text = log(1000)
    compressed = compress(Block("tool", text, RUN), [Step.of("omniglyph")], FABLE, redeemable=True)
    assert read(compressed.images) == text
    assert [Image.open(io.BytesIO(png)).size for png in compressed.images] == [(1568, 728), (1568, 728), (1568, 184)]
    assert compressed.image_tokens == 1460 + 1460 + 56 * 7 + 4
    assert compressed.cited == text
    assert "(1000 lines)" in compressed.text and "3 images" in compressed.text


@given(st.text(st.one_of(st.characters(), st.sampled_from("↵⇥∎‹›\n\r\t \\]^-\ud83d")), max_size=700))
def test_any_text_decodes_exactly(text):
    assert read(map(pages.draw, pages.paginate(font.spell(text)))) == text


def test_no_two_glyphs_are_alike_and_the_licence_ships():
    assert len(set(font.glyphs().values())) == len(font.glyphs())
    assert set(map(chr, range(32, 127))) <= font.glyphs().keys()
    assert "Frederic Cambus" in files("tersewire.engines.omniglyph").joinpath("font-licence.txt").read_text()


def test_the_same_text_gives_the_same_bytes_and_the_pixels_never_change():
    first, second = (ENGINE.compress(result(), DEFAULT, FABLE) for _ in range(2))
    assert first == second
    pixels = Image.open(io.BytesIO(first.images[0])).tobytes()
    assert hashlib.sha256(pixels).hexdigest()[:16] == "d2d11ba62411b5b9"


def test_exact_strings_go_beside_the_pages():
    exact = [
        "9f8e7d6c5b4a",
        "https://example.com/a?b=1",
        "src/billing/tax.py",
        "9007199254740993",
        "v2.10.3",
        "MAX_RETRIES",
    ]
    text = log(200) + "see ({}), '{}' and {}:12:x [{}] {}, {}.\n".format(*exact)
    assert ENGINE.compress(result(text), DEFAULT, FABLE).text.endswith(f"Exact strings in it: {' '.join(exact)}")


def test_a_full_sheet_says_so_and_favours_rare_kinds_and_errors():
    ids = "\n".join(f"ok {number * 7919:012x}" for number in range(1, 3000))
    text = f"{ids}\nwrote out/report.csv\nERROR lost 00deadbeef01\n"
    sheet = exact_strings(text)
    assert len(sheet.strings) == 96 and {"out/report.csv", "00deadbeef01"} <= set(sheet.strings)
    assert "96 of the 3001 exact strings" in ENGINE.compress(result(text), DEFAULT, FABLE).text


@pytest.mark.parametrize(
    ("model", "wire", "reason"),
    [
        ("claude-fable-5-20261001", "anthropic", None),
        ("us.anthropic.claude-fable-5-v1:0", "anthropic", None),
        ("anthropic/Claude-Fable-5", "anthropic", None),
        ("claude-fable-5@20261001", "anthropic", None),
        ("gpt-5.6-codex", "responses", None),
        ("claude-fable-50", "anthropic", "model_not_approved"),
        ("claude-opus-4-8", "anthropic", "model_not_approved"),
        ("gpt-5.5", "responses", "model_not_approved"),
        ("gpt-516", "responses", "model_not_approved"),
        ("", "", "model_not_approved"),
        ("claude-fable-5", "chat", "format_not_native"),
        ("claude-fable-5", "converse", "format_not_native"),
        ("gpt-5.6", "anthropic", "format_not_native"),
    ],
)
def test_only_approved_models_on_their_native_format_get_pages(model, wire, reason):
    outcome = ENGINE.compress(result(), DEFAULT, replace(FABLE, model=model, wire=wire))
    assert outcome == Skipped(reason) if reason else outcome.images


SKIPS = {
    "not_a_tool_result": result(role="user"),
    "below_min_chars": result(log(50)),
    "too_many_pages": result(log(5000)),
    "error_result": result(is_error=True),
    "file_stays_exact": result(kind=Kind.FILE),
    "no_retrieve_tool": result(marker=""),
    "script_not_in_font": result("服务器的内存不足，正在重新启动。\n" * 500),
    "not_profitable": result(("x" + " " * 200 + "=" * 200 + "\n") * 40),
}


@pytest.mark.parametrize("reason", SKIPS)
def test_each_skip_has_its_reason(reason):
    assert ENGINE.compress(SKIPS[reason], DEFAULT, FABLE) == Skipped(reason)


@pytest.mark.parametrize("room", [0, 2])
def test_the_providers_image_limit_holds(room):
    assert ENGINE.compress(result(log(1000)), DEFAULT, replace(FABLE, image_room=room)) == Skipped("no_room_for_images")


@pytest.mark.parametrize(
    ("profile", "new", "old"),
    [
        ("aggressive", True, True),
        ("balanced", False, True),
        ("coding-safe", False, True),
        ("passthrough", False, False),
    ],
)
def test_a_profile_decides_what_may_be_imaged(profile, new, old):
    config = OmniglyphConfig(profile=profile)
    assert isinstance(ENGINE.compress(result(), config, FABLE), Outcome) is new
    assert isinstance(ENGINE.compress(result(kind=Kind.FILE), config.for_history(), FABLE), Outcome) is old


def test_a_step_can_narrow_the_settings_but_never_widen_them():
    strict = OmniglyphConfig(profile="coding-safe", models=("gpt-5.6",))
    assert ceiling(strict, DEFAULT) == ceiling(DEFAULT, strict) == strict
    assert ENGINE.compress(result(), strict.for_history(), FABLE) == Skipped("model_not_approved")
    assert not ENGINE.validate_config({"models": ["claude-opus-4-8"]}).valid
    assert not ENGINE.validate_config({"_history": True}).valid


def test_the_first_image_must_repay_the_cache_that_it_costs():
    history = History()
    history.entries += Shown(Block("user", "word " * 40_000), "word " * 40_000), RUN
    late = replace(FABLE, history=history)
    assert ENGINE.compress(result(), DEFAULT, late) == Skipped("cache_not_repaid")
    assert ENGINE.compress(result(), DEFAULT, replace(late, model="gpt-5.6", wire="responses")).images

    large = result(log(3000))
    history.entries += Shown(large, ENGINE.compress(large, DEFAULT, late).text), RUN
    assert ENGINE.compress(result(), DEFAULT, late).images


@pytest.mark.parametrize(("model", "tokens"), [("gpt-5.6", 1127), ("gpt-5.6-mini", 1826), ("gpt-5.6-nano", 2773)])
def test_a_page_is_priced_by_its_model(model, tokens):
    assert costs.page_tokens(1568, 728, model, "responses") == tokens
