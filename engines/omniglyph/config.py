"""The engine's settings: a profile, and the models that may be sent pages."""

from dataclasses import dataclass
from typing import Literal, Self

from pydantic import Field, PrivateAttr

from tersewire.engines.contract import Config

type ProfileName = Literal["aggressive", "balanced", "coding-safe", "passthrough"]
type ApprovedModel = Literal["claude-fable-5", "gpt-5.6"]


@dataclass(frozen=True, slots=True)
class Profile:
    images_new: bool  # a large result may become pages at first sight
    images_old: bool  # old results may, in a batch
    messages_kept: int  # this many of the latest messages are never old
    min_old_messages: int  # a batch waits until there are this many old ones
    horizon: int  # a batch must repay its cache rewrite within this many calls


# From the most permissive to the least.
PROFILES: dict[ProfileName, Profile] = {
    "aggressive": Profile(True, True, messages_kept=4, min_old_messages=10, horizon=1),
    "balanced": Profile(False, True, messages_kept=8, min_old_messages=12, horizon=3),
    "coding-safe": Profile(False, True, messages_kept=12, min_old_messages=16, horizon=4),
    "passthrough": Profile(False, False, messages_kept=0, min_old_messages=0, horizon=0),
}


class OmniglyphConfig(Config):
    profile: ProfileName = Field(
        default="aggressive", description="What may become an image. A step can lower this, never raise it."
    )
    models: tuple[ApprovedModel, ...] = Field(
        default=("claude-fable-5", "gpt-5.6"), description="The approved models that may be sent images."
    )
    _history: bool = PrivateAttr(default=False)

    @property
    def limits(self) -> Profile:
        return PROFILES[self.profile]

    @property
    def is_for_history(self) -> bool:
        return self._history

    def for_history(self) -> Self:
        """These settings, for blocks that the caller knows to be old. No settings file can say so."""
        copy = self.model_copy()
        copy._history = True
        return copy


def ceiling(global_config: OmniglyphConfig, step_config: OmniglyphConfig) -> OmniglyphConfig:
    """What a step runs with: the stricter profile, and only the models that both allow."""
    profile = max(global_config.profile, step_config.profile, key=list(PROFILES).index)
    models = tuple(model for model in global_config.models if model in step_config.models)
    return step_config.model_copy(update={"profile": profile, "models": models})
