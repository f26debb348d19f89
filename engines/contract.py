"""What an engine is: a function from a block to shorter text, with a typed configuration."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec import Struct, field
from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

from tersewire.engines.blocks import Block, Role, ToolKinds, no_tool_kinds
from tersewire.engines.checks import Decoder
from tersewire.engines.classify import classify
from tersewire.engines.history import History


class Config(BaseModel):
    """Base of all configuration. Fields are snake_case in Python and camelCase wherever they travel."""

    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        extra="forbid",
        frozen=True,
        defer_build=True,
    )


class Context(Struct, frozen=True):
    """What an engine may know besides its block."""

    history: History = field(default_factory=History)
    model: str = ""
    wire: str = ""  # anthropic, chat, responses, gemini or converse
    data_dir: Path | None = None  # users' global filters, rule packs and models
    project_dir: Path | None = None  # where `.rtk/` is looked for
    principal: str = "local"  # whose call this is: what an engine saves, only they may read
    dry_run: bool = False  # a preview: write and download nothing
    read_price: float = 0.1  # of a cached token, as a share of the input price
    image_room: int = 0  # how many images this block may become; 0 where the format takes none
    retrievals: Callable[[str], int] = lambda _hash: 0  # how often the model has fetched a CCR block
    excluded: Callable[[Block], bool] = lambda _block: False  # the user wants this block left alone
    tool_kinds: ToolKinds = no_tool_kinds
    may_run: Callable[[str], bool] = lambda _engine_id: True  # asked before each step; false once time is up


class Outcome(Struct, frozen=True):
    """An engine's answer. Returning the block's own text means that it ran and found nothing to save."""

    text: str
    rules: Mapping[str, int] = {}  # the rules that fired, and how often
    images: tuple[bytes, ...] = ()  # PNG pages that go beside the text
    image_tokens: int = 0  # what those pages cost
    details: Mapping[str, Any] = {}  # JSON for the stats, never for the model
    decoder: Decoder | None = None  # declares the change reversible: it is sent only if this gives the input back
    head: str | None = None  # to send in place of the block's


class Skipped(Struct, frozen=True):
    """The engine does not apply to this block. The reason is a short snake_case label that the stats count."""

    reason: str


@dataclass(frozen=True, slots=True)
class Validation:
    valid: bool
    errors: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Engine[C: Config]:
    id: str
    stack_priority: int  # when several engines are enabled, the lowest runs first
    config_type: type[C]
    compress: Callable[[Block, C, Context], Outcome | Skipped]
    description: str = ""
    cuts: Callable[[C], bool] = lambda _config: False  # whether it may leave a CCR marker under this configuration
    role: Role = "tool"  # whose text `apply` takes its argument for
    min_tokens_saved: int = 0  # the pipeline does not make a change that saves fewer

    def apply(self, text: str, config: Mapping[str, Any] | None = None) -> str:
        """Runs this engine alone on a text of unknown origin."""
        block, wrapper = classify(Block(self.role, text))
        outcome = self.compress(block, self.config_type.model_validate(config or {}), Context(dry_run=True))
        return text if isinstance(outcome, Skipped) else wrapper.wrap(outcome.text)

    def config_schema(self) -> dict[str, Any]:
        return self.config_type.model_json_schema()

    def validate_config(self, config: Mapping[str, Any]) -> Validation:
        try:
            self.config_type.model_validate(config)
        except ValidationError as invalid:
            errors = (f"{'.'.join(map(str, error['loc']))}: {error['msg']}" for error in invalid.errors())
            return Validation(False, tuple(errors))
        return Validation(True)
