"""RTK's routes: the catalogue of filters, a trial on one output, and saved raw output."""

from dataclasses import asdict

from pydantic import Field

from tersewire.addon.control.routing import READ, WRITE, ApiError, Call, Json, Routes
from tersewire.engines.contract import Config, Context
from tersewire.engines.rtk import RtkConfig, library, raw_output
from tersewire.engines.rtk.trial import trial

routes = Routes()


class Trial(Config):
    text: str = Field(min_length=1, description="What a command printed.")
    command: str = Field(default="", max_length=100_000, description="That command. Without it, the text decides.")
    config: RtkConfig | None = Field(default=None, description="Settings for this trial alone.")


@routes.get("/api/context/rtk/filters")
def list_filters(call: Call) -> Json:
    """The filters in force, and why any file of them was skipped."""
    loaded = library.load(call.runtime.data_dir, call.runtime.project_dir, _config(call))
    return {"filters": loaded.listed(), "diagnostics": [asdict(problem) for problem in loaded.problems]}


@routes.post("/api/context/rtk/test", scope=READ)
def test_output(call: Call, body: Trial) -> Json:
    """What RTK alone makes of one output. Raw output is saved only for a key that may write."""
    runtime = call.runtime
    context = Context(
        data_dir=runtime.data_dir,
        project_dir=runtime.project_dir,
        principal=call.caller.principal,
        dry_run=WRITE not in call.caller.scopes,
    )
    return trial(body.text, body.command, _config(call, body.config), context, runtime.accountant.count)


@routes.get("/api/context/rtk/raw-output/{id}", media_type="text/plain")
def read_raw_output(call: Call, id: str) -> str:
    """An output as it was before RTK shortened it, with secrets redacted."""
    text = raw_output.read(id.lower(), call.runtime.data_dir, _config(call), call.caller.principal)
    if text is None:
        raise ApiError(404, "There is no such output.")
    return text


def _config(call: Call, change: RtkConfig | None = None) -> RtkConfig:
    saved = call.runtime.settings.refresh().planner.settings.of_engine("rtk")
    return RtkConfig.model_validate(saved | (change.model_dump(exclude_unset=True) if change else {}))
