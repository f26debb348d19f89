"""Minifies JSON and turns its arrays of objects into tables, losing no value.

`documents` finds the JSON in a result, `layout` plans each table, `writer` writes it and `decoder` reads it back.
`python_rows` does the same for rows that Python printed.
"""

from collections import Counter

from pydantic import Field

from tersewire.engines.blocks import Block, Kind
from tersewire.engines.checks import MIN_TOKENS_SAVED, Decoder
from tersewire.engines.contract import Config, Context, Engine, Outcome, Skipped
from tersewire.engines.headroom import documents, fragments, python_rows
from tersewire.engines.headroom.decoder import decode
from tersewire.engines.headroom.values import Value, minified, parse_all
from tersewire.engines.headroom.writer import Writer

__all__ = ["ENGINE", "HeadroomConfig", "decode"]


class HeadroomConfig(Config):
    min_rows: int = Field(8, ge=2, le=100_000, description="The fewest objects that become a table.")


_TABLES = Decoder(decode, parse_all)


def compress(block: Block, config: HeadroomConfig, _context: Context) -> Outcome | Skipped:
    may_be_python = block.kind in documents.KINDS and len(block.text) <= python_rows.MAX_CHARS
    if may_be_python and python_rows.OPENING.match(block.text):
        text, tables = python_rows.tabulated(block.text, config.min_rows)
        if len(text) < len(block.text):
            return Outcome(text, {"python_table": tables})
    if skipped := documents.reason_to_skip(block):
        return skipped
    # JSON that may be a file, or that a report quotes, keeps its spaces unless it holds a table's worth of data.
    is_data = block.kind is Kind.JSON
    pieces: list[str] = []
    rules: Counter[str] = Counter()
    for piece in documents.split(block):
        if isinstance(piece, str):
            source, text = piece, fragments.minify(piece) if is_data else piece
        else:
            source, text = piece[0], _shortest(*piece, config.min_rows, is_data, rules)
        if text != source:
            rules["minify"] += 1
        pieces.append(text)
    return Outcome("".join(pieces) if rules else block.text, rules)


def _shortest(source: str, values: list[Value], min_rows: int, is_data: bool, rules: Counter[str]) -> str:
    writer = Writer(min_rows)
    text = writer.documents(values)
    if writer.rules and len(text) < len(source):
        rules += writer.rules
    elif is_data:
        text = min(source, "\n".join(map(minified, values)) if writer.rules else text, key=len)
    else:
        return source
    return _TABLES.checked(source, text)


ENGINE = Engine(
    id="headroom",
    stack_priority=15,
    config_type=HeadroomConfig,
    compress=compress,
    description="Minifies JSON, and turns rows of JSON or Python into tables.",
    min_tokens_saved=MIN_TOKENS_SAVED,
)
