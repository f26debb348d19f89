"""readable: a fetched HTML page becomes its text and links, as Markdown."""

import re

from pydantic import Field

from tersewire.engines.blocks import Block, Kind
from tersewire.engines.contract import Config, Context, Engine, Outcome, Skipped

MAX_CHARS = 2 * 1024 * 1024
_UNREAD = ("script", "style", "svg", "template", "noscript")
_MIN_TEXT_CHARS = 200  # a page with less is drawn by its scripts, and those are all that it has to say


class ReadableConfig(Config):
    min_chars: int = Field(2000, ge=0, description="Pages of fewer characters are left alone.")


def _compress(block: Block, config: ReadableConfig, _context: Context) -> Outcome | Skipped:
    if block.kind is not Kind.PAGE:
        return Skipped("not_a_page")
    if not config.min_chars <= len(block.text) <= MAX_CHARS:
        return Skipped("too_large" if len(block.text) > MAX_CHARS else "too_short")
    try:
        text = _markdown(block.text)
    except RecursionError:
        return Skipped("too_deep")
    full = f"; full: {block.marker}" if block.marker else ""
    notice = f"[Text and links of an HTML page of {len(block.text)} chars; tags, scripts and styles omitted{full}]"
    if not _MIN_TEXT_CHARS <= len(text) < len(block.text) - len(notice):
        return Outcome(block.text)
    return Outcome(f"{notice}\n{text}", {"html": 1})


def _markdown(html: str) -> str:
    # Imported here, since most conversations fetch no page.
    from bs4 import BeautifulSoup
    from markdownify import MarkdownConverter

    page = BeautifulSoup(html, "html.parser")
    for element in page.find_all(_UNREAD):
        element.extract()
    for image in page.find_all("img", src=re.compile("^data:")):
        image["src"] = "data:…"
    converter = MarkdownConverter(
        heading_style="atx",
        bullets="-",
        escape_asterisks=False,
        escape_underscores=False,
        sub_symbol="<sub>",  # or else 10<sup>3</sup> would read as 103
        sup_symbol="<sup>",
        table_infer_header=True,
    )
    return converter.convert_soup(page).strip()


ENGINE = Engine(
    id="readable",
    stack_priority=9,
    config_type=ReadableConfig,
    compress=_compress,
    description="Turns a fetched HTML page into its text and links.",
    cuts=lambda _config: True,
)
