"""Limits on provider traffic. Past one, the traffic passes unchanged."""

MAX_REQUEST_BYTES = 64 * 2**20  # on the wire, and again once decompressed; providers take 20 to 32 MB of text
MAX_REPLY_BYTES = 128 * 2**20  # past it the reply still passes, but its usage is not read
MAX_PARTS = 200_000  # texts, calls and media in one request
