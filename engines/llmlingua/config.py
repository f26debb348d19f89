"""The engine's settings, and the models that they can name."""

from typing import Literal

from pydantic import Field, field_validator

from tersewire.engines.contract import Config

type ModelName = Literal["multilingual", "tinybert", "bert-base"]

DEFAULT_MODEL: ModelName = "multilingual"
REPOSITORIES: dict[ModelName, str] = {
    "multilingual": "microsoft/llmlingua-2-bert-base-multilingual-cased-meetingbank",
    "tinybert": "atjsh/llmlingua-2-js-tinybert-meetingbank",
    "bert-base": "Arcoldd/llmlingua4j-bert-base-onnx",
}


def model_named(text: str) -> ModelName:
    """The model that a short name or a repository's name stands for. Raises ValueError for any other."""
    for name, repository in REPOSITORIES.items():
        if text.strip().lower() in (name, repository.lower()):
            return name
    raise ValueError(f"there is no model {text!r}; choose one of {', '.join(REPOSITORIES)}")


class LlmlinguaConfig(Config):
    model: ModelName = Field(default=DEFAULT_MODEL, description="The model that scores the words.")
    min_tokens: int = Field(
        default=2000, ge=0, le=1_000_000, description="Leave shorter blocks alone. A token counts as four characters."
    )
    compression_rate: float = Field(default=0.5, ge=0.1, le=0.9, description="The share of the text to keep.")
    model_path: str | None = Field(
        default=None, max_length=4096, description="A folder that holds a model, used instead of a download."
    )

    @field_validator("model", mode="before")
    @classmethod
    def _accept_repository(cls, value: object) -> object:
        return model_named(value) if isinstance(value, str) else value
