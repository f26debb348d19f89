"""OmniGlyph: a large tool result goes to the model as pages of small print, which cost fewer tokens than its text."""

from tersewire.engines.blocks import Block, Kind
from tersewire.engines.contract import Context, Engine, Outcome, Skipped
from tersewire.engines.omniglyph import costs, font, pages
from tersewire.engines.omniglyph.approval import reason_to_skip
from tersewire.engines.omniglyph.config import PROFILES, OmniglyphConfig, Profile, ceiling
from tersewire.engines.omniglyph.sheet import exact_strings

__all__ = ["ENGINE", "PROFILES", "OmniglyphConfig", "Profile", "ceiling", "reason_to_skip"]

MIN_NEW_CHARS, MIN_OLD_CHARS = 6000, 2000
MAX_PAGES = 10
MAX_SHARE_WITHOUT_GLYPH = 0.01

_NOTICE_OPENING = "[omniglyph: "


def _compress(block: Block, config: OmniglyphConfig, context: Context) -> Outcome | Skipped:
    if reason := reason_to_skip(config, context) or _reason_to_keep_as_text(block, config):
        return Skipped(reason)
    laid_out = pages.paginate(font.spell(block.text))
    if len(laid_out) > MAX_PAGES:
        return Skipped("too_many_pages")
    if len(laid_out) > context.image_room:
        return Skipped("no_room_for_images")

    text = _companion(block, len(laid_out))
    image_tokens = sum(costs.page_tokens(*pages.size(page), context.model, context.wire) for page in laid_out)
    before, after = costs.text_tokens(block.text), costs.text_tokens(text) + image_tokens
    if after >= before * costs.MARGIN or len(text) >= len(block.text):
        return Skipped("not_profitable")
    # Old results are imaged in a batch, and whoever makes the batch weighs it against the cache.
    if not config.is_for_history and not costs.repays_cache(before - after, context, _NOTICE_OPENING):
        return Skipped("cache_not_repaid")
    return Outcome(text, {"omniglyph-page": len(laid_out)}, tuple(map(pages.draw, laid_out)), image_tokens)


def _reason_to_keep_as_text(block: Block, config: OmniglyphConfig) -> str:
    is_old = config.is_for_history
    if not is_old and not config.limits.images_new:
        return "profile_history_only"
    if block.role != "tool":
        return "not_a_tool_result"
    if len(block.text) < (MIN_OLD_CHARS if is_old else MIN_NEW_CHARS):
        return "below_min_chars"
    if len(block.text) >= MAX_PAGES * pages.PAGE_CELLS:
        return "too_many_pages"
    if block.is_error:
        return "error_result"  # Anthropic takes only text in one
    if not is_old and block.kind in (Kind.FILE, Kind.DIFF):
        return "file_stays_exact"
    if not block.marker:
        return "no_retrieve_tool"
    if font.letters_without_glyph(block.text) > len(block.text) * MAX_SHARE_WITHOUT_GLYPH:
        return "script_not_in_font"
    return ""


def _companion(block: Block, page_count: int) -> str:
    """The text that goes with the pages."""
    images = "image" if page_count == 1 else f"{page_count} images"
    line_count = block.text.removesuffix("\n").count("\n") + 1
    notice = (
        f"{_NOTICE_OPENING}this result ({line_count} lines) is printed in the attached {images}; {font.LEGEND}. "
        f"To quote it exactly:] {block.marker}"
    )
    sheet = exact_strings(block.text)
    if not sheet.strings:
        return notice
    count = len(sheet.strings)
    heading = "Exact strings in it" if count == sheet.found else f"{count} of the {sheet.found} exact strings in it"
    return f"{notice}\n{heading}: {' '.join(sheet.strings)}"


ENGINE = Engine(
    id="omniglyph",
    stack_priority=90,
    config_type=OmniglyphConfig,
    compress=_compress,
    description="Experimental. Sends a large tool result as images of small print, with its exact strings as text.",
    cuts=lambda config: config.profile != "passthrough",
)
