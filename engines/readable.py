"""readable: a fetched HTML page becomes its text and links, as Markdown."""

import re
from importlib.util import find_spec

from pydantic import Field

from tersewire.engines.blocks import Block, Kind
from tersewire.engines.contract import Config, Context, Engine, Outcome, Skipped

MAX_CHARS = 2 * 1024 * 1024
_UNREAD = "script, style, svg, template, noscript"
# HTML opens an unclosed one of these again in every later paragraph, so many of them multiply the page.
_FORMATTING = re.compile(r"<(/?)(?:b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)[\s/>]", re.IGNORECASE)
_MAX_UNCLOSED = 50
_MIN_TEXT_CHARS = 200  # a page with less is drawn by its scripts, and those are all that it has to say


class ReadableConfig(Config):
    min_chars: int = Field(2000, ge=0, description="Pages of fewer characters are left alone.")


def _compress(block: Block, config: ReadableConfig, _context: Context) -> Outcome | Skipped:
    if block.kind is not Kind.PAGE:
        return Skipped("not_a_page")
    if not find_spec("turbohtml"):  # it has no build for Intel Macs
        return Skipped("no_html_parser")
    if not config.min_chars <= len(block.text) <= MAX_CHARS:
        return Skipped("too_large" if len(block.text) > MAX_CHARS else "too_short")
    if sum(-1 if closes else 1 for closes in _FORMATTING.findall(block.text)) > _MAX_UNCLOSED:
        return Skipped("too_deep")
    text = _markdown(block.text)
    full = f"; full: {block.marker}" if block.marker else ""
    notice = f"[Text and links of an HTML page of {len(block.text)} chars; tags, scripts and styles omitted{full}]"
    if not _MIN_TEXT_CHARS <= len(text) < len(block.text) - len(notice):
        return Outcome(block.text)
    return Outcome(f"{notice}\n{text}", {"html": 1})


def _markdown(html: str) -> str:
    from turbohtml import Markdown, parse  # here, since most conversations fetch no page

    page = parse(html)
    page.remove(_UNREAD)
    for image in page.select('img[src^="data:"]'):
        image.attrs["src"] = "data:…"
    options = Markdown(
        escaping=Markdown.Escaping(mode="none", asterisks=False, underscores=False),
        tables=Markdown.Tables(cell_blocks="text"),
        inline=Markdown.Inline(sub="~", sup="^"),  # or else 10<sup>3</sup> would read as 103
    )
    titles = (title.text for title in page.select("head > title"))
    return "\n\n".join([*titles, page.to_markdown(options)]).strip()


ENGINE = Engine(
    id="readable",
    stack_priority=9,
    config_type=ReadableConfig,
    compress=_compress,
    description="Turns a fetched HTML page into its text and links.",
    cuts=lambda _config: True,
)
