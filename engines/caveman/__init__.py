"""Caveman: shortens prose by the rule packs of its language."""

from tersewire.engines.caveman.config import CavemanConfig, LanguageConfig, OutputModeConfig, OutputStyle
from tersewire.engines.caveman.engine import ENGINE
from tersewire.rules.catalogue import language_packs

__all__ = ["ENGINE", "CavemanConfig", "LanguageConfig", "OutputModeConfig", "OutputStyle", "language_packs"]
