"""The link that signs in to the dashboard. It holds no API key, but a signed token that acts as one for a day."""

import hmac
import time
from pathlib import Path

from tersewire.addon.store.folders import secret_in

TOKEN_SECONDS = 24 * 3600
_PREFIX = "session"


def sign_in_url(data_dir: Path, origin: str) -> str:
    # A browser sends no fragment to any server.
    return f"{origin}/dashboard#token={_token(data_dir, str(int(time.time()) + TOKEN_SECONDS))}"


def is_valid_token(data_dir: Path, token: str) -> bool:
    prefix, _, rest = token.partition(".")
    expiry = rest.partition(".")[0]
    if prefix != _PREFIX or not hmac.compare_digest(token.encode(), _token(data_dir, expiry).encode()):
        return False
    return time.time() < int(expiry)


def _token(data_dir: Path, expiry: str) -> str:
    signature = hmac.digest(secret_in(data_dir / "sign-in-secret").encode(), expiry.encode(), "sha256")
    return f"{_PREFIX}.{expiry}.{signature[:16].hex()}"
