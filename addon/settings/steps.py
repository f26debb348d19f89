"""How a mode and a pipeline are written."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from tersewire.addon.settings.errors import unknown, validate
from tersewire.addon.settings.sections import Json
from tersewire.engines import registry
from tersewire.engines.contract import Config

# OmniRoute has these, so its settings may name them. They do nothing here.
FOREIGN_ENGINES = ("relevance", "codex-responses")

_ModeName = Literal["off", "lite", "stacked", "rtk", "standard", "aggressive", "ultra", "omniglyph"]


def _as_typed(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _known_engine(engine_id: str) -> str:
    if engine_id not in (*registry.ids(), *FOREIGN_ENGINES):
        raise ValueError(unknown("engine", engine_id, registry.ids()))
    return engine_id


Mode = Annotated[_ModeName, BeforeValidator(_as_typed)]
EngineId = Annotated[str, BeforeValidator(_as_typed), AfterValidator(_known_engine)]


class StepSpec(Config):
    """One step of a pipeline. An engine's id alone will also do."""

    engine: EngineId = Field(description="The engine's id.", examples=["rtk"])
    intensity: Annotated[str | None, BeforeValidator(_as_typed)] = Field(
        default=None, max_length=40, exclude_if=lambda value: value is None, description="For rtk and caveman."
    )
    config: dict[str, Any] = Field(
        default={}, exclude_if=lambda value: not value, description="The engine's settings, for this step alone."
    )

    @property
    def overrides(self) -> Json:
        """What this step changes in its engine's settings, in camelCase."""
        config_type = registry.get(self.engine).config_type
        level = {"intensity": self.intensity} if self.intensity and "intensity" in config_type.model_fields else {}
        config: Config = validate(config_type, self.config | level)
        return config.model_dump(mode="json", exclude_unset=True)

    @model_validator(mode="before")
    @classmethod
    def _accept_bare_id(cls, value: object) -> object:
        return {"engine": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _check_overrides(self) -> Self:
        if self.engine not in FOREIGN_ENGINES and (self.config or self.intensity):
            _ = self.overrides
        return self


Pipeline = Annotated[tuple[StepSpec, ...], Field(max_length=50)]
