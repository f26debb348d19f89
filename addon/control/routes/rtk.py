"""RTK's routes: the catalogue of filters, a trial on one output, and saved raw output."""

from dataclasses import asdict
from pathlib import Path

from pydantic import Field

from tersewire.addon.control.replies import TextReply
from tersewire.addon.control.routing import (
    READ,
    WRITE,
    ApiError,
    Caller,
    Json,
    TheAccountant,
    TheSettings,
    TheStore,
    needs,
    router,
)
from tersewire.addon.settings import LiveSettings
from tersewire.engines.contract import Config, Context
from tersewire.engines.rtk import RtkConfig, library, raw_output
from tersewire.engines.rtk.trial import trial

routes = router()


class Trial(Config):
    text: str = Field(min_length=1, description="What a command printed.")
    command: str = Field(default="", max_length=100_000, description="That command. Without it, the text decides.")
    config: RtkConfig | None = Field(default=None, description="Settings for this trial alone.")


@routes.get("/api/context/rtk/filters")
def list_filters(store: TheStore, settings: TheSettings) -> Json:
    """The filters in force, and why any file of them was skipped."""
    loaded = library.load(store.data_dir, Path.cwd(), _config(settings))
    return {"filters": loaded.listed(), "diagnostics": [asdict(problem) for problem in loaded.problems]}


@routes.post("/api/context/rtk/test", openapi_extra=needs(READ))
def test_output(store: TheStore, settings: TheSettings, accountant: TheAccountant, caller: Caller, body: Trial) -> Json:
    """What RTK alone makes of one output. Raw output is saved only for a key that may write."""
    context = Context(
        data_dir=store.data_dir, project_dir=Path.cwd(), principal=caller.principal, dry_run=WRITE not in caller.scopes
    )
    return trial(body.text, body.command, _config(settings, body.config), context, accountant.count)


@routes.get("/api/context/rtk/raw-output/{id}", response_class=TextReply)
def read_raw_output(store: TheStore, settings: TheSettings, caller: Caller, id: str) -> str:
    """An output as it was before RTK shortened it, with secrets redacted."""
    text = raw_output.read(id.lower(), store.data_dir, _config(settings), caller.principal)
    if text is None:
        raise ApiError(404, "There is no such output.")
    return text


def _config(settings: LiveSettings, change: RtkConfig | None = None) -> RtkConfig:
    saved = settings.refresh().planner.settings.of_engine("rtk")
    return RtkConfig.model_validate(saved | (change.model_dump(exclude_unset=True) if change else {}))
