"""The built-in modes, as pipelines."""

from dataclasses import dataclass
from typing import Any

from tersewire.addon.settings.steps import StepSpec


@dataclass(frozen=True, slots=True)
class BuiltInMode:
    description: str
    pipeline: tuple[StepSpec, ...]


def _step(engine: str, intensity: str | None = None, **config: Any) -> StepSpec:
    # Validating would import the engine.
    return StepSpec.model_construct(engine=engine, intensity=intensity, config=config)


def _on_lossless_base(*own: StepSpec) -> tuple[StepSpec, ...]:
    base = _step("lite"), _step("rtk", "lossless"), _step("accessibility"), _step("headroom")
    return (*base, *own, _step("session-dedup"))


LOSSLESS = _on_lossless_base()

MODES = {
    "off": BuiltInMode("Forwards the client's bytes.", ()),
    "lite": BuiltInMode("Removes colour codes, redrawn progress and padding.", (_step("lite"),)),
    "stacked": BuiltInMode("Runs a list of steps that you can change. By default they lose no fact.", LOSSLESS),
    "rtk": BuiltInMode(
        "Also cuts long command output, web pages, browser snapshots and JSON arrays.",
        (
            _step("lite"),
            _step("rtk"),
            _step("readable"),
            _step("accessibility", cut=True),
            _step("ionizer"),
            _step("headroom"),
            _step("session-dedup"),
        ),
    ),
    "standard": BuiltInMode("The lossless base, and shortens prose by rules.", _on_lossless_base(_step("caveman"))),
    "aggressive": BuiltInMode(
        "As standard, and summarises long results and old history.",
        _on_lossless_base(_step("readable"), _step("caveman"), _step("aggressive")),
    ),
    "ultra": BuiltInMode(
        "As aggressive, and prunes the words of prose.",
        _on_lossless_base(_step("readable"), _step("caveman", "ultra"), _step("aggressive"), _step("ultra")),
    ),
    "omniglyph": BuiltInMode(
        "The lossless base, and sends large results as images. Experimental.", _on_lossless_base(_step("omniglyph"))
    ),
}
