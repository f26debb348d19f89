"""Caveman rule packs, one folder a language."""

from typing import Literal

Intensity = Literal["lite", "full", "ultra"]

INTENSITIES: tuple[Intensity, ...] = ("lite", "full", "ultra")
LANGUAGES = ("de", "en", "es", "fr", "id", "ja", "pt-BR", "zh")


def base_language(tag: str) -> str:
    """`pt` for `pt-BR`, `PT_br` or `pt`: a language has one pack, whatever its region."""
    return tag.strip().lower().replace("_", "-").partition("-")[0]
