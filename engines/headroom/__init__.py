"""Minifies JSON and turns its arrays of objects into tables, losing no value.

`documents` finds the JSON in a result, `layout` plans each table, `writer` writes it and `decoder` reads it back.
"""

from collections import Counter

from pydantic import Field

from tersewire.engines.blocks import Block
from tersewire.engines.contract import Config, Context, Engine, Outcome, Skipped
from tersewire.engines.headroom import documents, fragments
from tersewire.engines.headroom.decoder import decode
from tersewire.engines.headroom.values import minified
from tersewire.engines.headroom.writer import Writer

__all__ = ["ENGINE", "HeadroomConfig", "decode"]


class HeadroomConfig(Config):
    min_rows: int = Field(8, ge=2, le=100_000, description="The fewest objects that become a table.")


def compress(block: Block, config: HeadroomConfig, _context: Context) -> Outcome | Skipped:
    if skipped := documents.reason_to_skip(block):
        return skipped
    pieces: list[str] = []
    rules: Counter[str] = Counter()
    for piece in documents.split(block):
        if isinstance(piece, str):
            source, text = piece, fragments.minify(piece)
        else:
            source, values = piece
            writer = Writer(config.min_rows)
            text = writer.documents(values)
            if len(text) < len(source):
                rules += writer.rules
            else:
                text = min(source, "\n".join(map(minified, values)), key=len)
        if text != source:
            rules["minify"] += 1
        pieces.append(text)
    return Outcome("".join(pieces) if rules else block.text, rules)


ENGINE = Engine("headroom", 15, HeadroomConfig, compress, "Minifies JSON and turns arrays of objects into tables.")
