"""Lays spelled text out in full rows, and draws it as black-on-white PNG pages."""

import io
from functools import cache
from typing import TYPE_CHECKING

from tersewire.engines.omniglyph.font import CELL_HEIGHT, CELL_WIDTH, glyphs

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

COLUMNS, ROWS, PADDING = 312, 90, 4  # 1568 by 728 pixels, which no approved model scales down
PAGE_CELLS = COLUMNS * ROWS


def paginate(cells: str) -> list[str]:
    return [cells[start : start + PAGE_CELLS] for start in range(0, len(cells), PAGE_CELLS)]


def size(page: str) -> tuple[int, int]:
    """Width and height in pixels. A page is only as tall as its text."""
    return COLUMNS * CELL_WIDTH + 2 * PADDING, _rows(page) * CELL_HEIGHT + 2 * PADDING


def draw(page: str) -> bytes:
    import numpy as np
    import png

    rows = _rows(page)
    codes = np.frombuffer(page.ljust(rows * COLUMNS).encode("utf-16-le"), "<u2").reshape(rows, COLUMNS)
    ink = _atlas()[codes].swapaxes(1, 2).reshape(rows * CELL_HEIGHT, COLUMNS * CELL_WIDTH)
    file = io.BytesIO()
    writer = png.Writer(*size(page), greyscale=True, bitdepth=1, compression=6)
    writer.write_packed(file, map(bytes, np.packbits(~np.pad(ink, PADDING), axis=1)))
    return file.getvalue()


def _rows(page: str) -> int:
    return -(-len(page) // COLUMNS)


@cache
def _atlas() -> "NDArray[np.bool_]":
    """Each glyph's pixels, by code point."""
    import numpy as np

    atlas = np.zeros((ord(max(glyphs())) + 1, CELL_HEIGHT, CELL_WIDTH), np.bool_)
    for character, rows in glyphs().items():
        atlas[ord(character)] = np.unpackbits(np.frombuffer(rows, np.uint8)[:, None], axis=1, count=CELL_WIDTH)
    return atlas
