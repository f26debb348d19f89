"""Caveman rule packs, one folder a language."""

from typing import Literal

Intensity = Literal["lite", "full", "ultra"]

INTENSITIES: tuple[Intensity, ...] = ("lite", "full", "ultra")
LANGUAGES = ("de", "en", "es", "fr", "id", "ja", "pt-BR", "zh")
