"""Caveman: shortens prose by the rule packs of its language."""

from tersewire.engines.caveman.config import CavemanConfig, LanguageConfig, OutputModeConfig, OutputStyle

__all__ = ["CavemanConfig", "LanguageConfig", "OutputModeConfig", "OutputStyle"]
