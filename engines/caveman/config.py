"""The settings of Caveman and of the output styles."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from tersewire.engines.contract import Config
from tersewire.rules import Intensity
from tersewire.rules.javascript import compile_pattern


def _checked(pattern: str) -> str:
    compile_pattern(pattern)
    return pattern


Pattern = Annotated[str, Field(min_length=1, max_length=1000), AfterValidator(_checked)]


class LanguageConfig(Config):
    enabled: bool = Field(
        default=False, description="Use the settings below. While off, every pack is used, by detection."
    )
    default_language: str = Field(
        default="en", max_length=20, description="The language of all text if detection is off."
    )
    auto_detect: bool = Field(default=True, description="Detect the language of each block.")
    enabled_packs: tuple[str, ...] = Field(
        default=(), max_length=200, description="The languages to shorten; if none, all."
    )


class CavemanConfig(Config):
    enabled: bool = Field(default=False, description="Shorten prose by rules.")
    intensity: Intensity = Field(
        default="lite",
        description="lite drops courtesies and filler; full also articles; ultra writes like a telegram.",
    )
    compress_roles: tuple[Literal["user", "assistant", "system", "tool"], ...] = Field(
        default=("user",), description="Whose prose to shorten. A sub-agent's report has the role tool."
    )
    skip_rules: tuple[str, ...] = Field(default=(), max_length=1000, description="The names of rules to leave out.")
    min_message_length: int = Field(default=50, ge=0, le=1_000_000, description="Leave text of fewer characters alone.")
    preserve_patterns: tuple[Pattern, ...] = Field(
        default=(), max_length=200, description="Patterns of text to keep exact."
    )
    language: LanguageConfig = Field(default_factory=LanguageConfig, description="Filled from languageConfig.")


class OutputModeConfig(Config):
    enabled: bool = Field(default=False, description="Ask the model to answer tersely.")
    intensity: Intensity = Field(
        default="lite", description="lite: no filler; full: fragments; ultra: abbreviations too."
    )
    auto_clarity: bool = Field(
        default=True, description="Keep full sentences for security, destructive acts, ordered steps and clarification."
    )


class OutputStyle(Config):
    id: str = Field(
        min_length=1, max_length=100, description="terse-prose, less-code, ponytail, i-have-adhd or terse-cjk."
    )
    level: Intensity = Field(default="lite", description="How far the style goes.")
