"""Combos: named pipelines with their own RTK, language and output settings, and the models assigned to them."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field, StringConstraints

from tersewire.addon.settings.sections import UNCHANGED, Json, Section
from tersewire.addon.settings.steps import Mode, Pipeline, StepSpec
from tersewire.engines.contract import Config
from tersewire.rules import Intensity

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=120)]


class ComboChange(Config):
    """The fields of a combo, all optional."""

    id: str = Field(default="", pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$", description="Made for you if left out.")
    name: Name = Field(default="", description="Chooses the combo in --mode and in the request's header.")
    description: str = Field(default="", max_length=1000)
    mode: Mode = Field(
        default="stacked", description="With stacked, the combo's steps run. Any other mode ignores them."
    )
    pipeline: Pipeline = Field(default=(), description="The steps in order. Empty means those of the mode stacked.")
    rtk_config: Annotated[Json, Section("rtk")] = UNCHANGED
    language_packs: tuple[Annotated[str, Field(max_length=20)], ...] = Field(
        default=(), max_length=200, description="The languages that Caveman shortens. Empty means as in the settings."
    )
    output_mode: bool = Field(default=False, description="Ask the model to answer tersely.")
    output_mode_intensity: Intensity = "full"
    is_default: bool = Field(default=False, description="Run this combo wherever the default is the mode stacked.")
    created_at: str = Field(default="", max_length=40, json_schema_extra={"readOnly": True})
    updated_at: str = Field(default="", max_length=40, json_schema_extra={"readOnly": True})


class Combo(ComboChange):
    name: Name = Field(description="Chooses the combo in --mode and in the request's header.")


@dataclass(frozen=True, slots=True)
class Assignment:
    id: str
    combo_id: str
    pattern: str  # of a model or provider/model
    created_at: str


BUILT_IN_COMBO = Combo.model_construct(
    id="default-caveman",
    name="Standard Savings",
    description="RTK on command output, then Caveman on prose.",
    pipeline=(
        StepSpec.model_construct(engine="rtk", intensity="standard"),
        StepSpec.model_construct(engine="caveman", intensity="full"),
    ),
)


def find_combo(combos: tuple[Combo, ...], name_or_id: str) -> Combo | None:
    wanted = name_or_id.strip().casefold()
    by_id = (combo for combo in combos if combo.id.casefold() == wanted)
    return next(by_id, None) or next((combo for combo in combos if combo.name.casefold() == wanted), None)
