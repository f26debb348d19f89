"""Whether a request may be sent pages at all."""

import re

from tersewire.engines.contract import Context
from tersewire.engines.omniglyph.config import ApprovedModel, OmniglyphConfig

_NATIVE_FORMATS: dict[ApprovedModel, tuple[str, ...]] = {
    "claude-fable-5": ("anthropic",),
    "gpt-5.6": ("responses", "chat"),
}


def reason_to_skip(config: OmniglyphConfig, context: Context) -> str:
    """Why no block of this request can become pages, or "" if one can."""
    if not config.limits.images_old:
        return "profile_passthrough"
    approved = next((name for name in config.models if _is_variant(context.model, name)), None)
    if approved is None:
        return "model_not_approved"
    if context.wire not in _NATIVE_FORMATS[approved]:
        return "format_not_native"
    return "" if context.image_room > 0 else "no_room_for_images"


def _is_variant(model: str, name: str) -> bool:
    """Hosts put a vendor or a region before the name, and a date or a version after it."""
    return re.search(rf"(?:^|[/.]){re.escape(name)}(?:$|[-@:\[])", model.strip().lower()) is not None
