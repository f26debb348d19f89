"""What someone with a copy of the database, and no key, can read."""

import re
import zlib
from base64 import b64decode
from contextlib import suppress

from tersewire.addon.store.schema import TABLES


def views(data):
    """All that can be read from some bytes without a key."""
    yield data
    for start in re.finditer(rb"\x78[\x01\x5e\x9c\xda]", data):
        with suppress(zlib.error):
            yield from views(zlib.decompressobj().decompress(data[start.start() :]))
    for coded in re.findall(rb"[A-Za-z0-9+/]{40,}={0,2}", data):
        with suppress(ValueError):
            yield from views(b64decode(coded))


def tables_showing(store, *texts):
    with store.database.read() as db:
        rows = {table: db.execute(f"SELECT * FROM {table}") for table in TABLES}
    cells = ((table, cell) for table in rows for row in rows[table] for cell in row)
    seen = (
        (table, view) for table, cell in cells for view in views(cell if type(cell) is bytes else f"{cell}".encode())
    )
    return {table for table, view in seen if any(text.encode() in view for text in texts)}
