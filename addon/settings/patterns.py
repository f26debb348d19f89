"""Users' patterns for models, tools, commands and paths: `*` alone is special, and letter case does not count."""

from unicodedata import normalize


def matches(pattern: str, text: str) -> bool:
    first, *parts = _folded(pattern).split("*")
    text = _folded(text)
    if not parts:
        return text == first
    last = parts.pop()
    position, end = len(first), len(text) - len(last)
    if position > end or not text.startswith(first) or not text.endswith(last):
        return False
    for part in parts:
        position = text.find(part, position, end)
        if position < 0:
            return False
        position += len(part)
    return True


def matches_model(pattern: str, provider: str, model: str) -> bool:
    return matches(pattern, model) or matches(pattern, f"{provider}/{model}")


def specificity(pattern: str) -> tuple[bool, int]:
    """Sorts an exact name above any pattern, and a longer pattern above a shorter one."""
    return "*" not in pattern, len(pattern.replace("*", ""))


def _folded(text: str) -> str:
    return normalize("NFC", text.lower())  # macOS stores a file name's accents apart from their letters
