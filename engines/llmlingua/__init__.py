"""LLMLingua-2: a small classifier scores each word of prose, and the least needed words are dropped.

`words` splits the text, `scorer` asks the model's own process (`worker`, `classifier`) about it, and `pruning` deletes.
`shelf` knows where models lie; `supply` has `pull` fetch one in the background, and `graph` converts it.
"""

import os
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from tersewire.engines import protected
from tersewire.engines.blocks import Block, Kind
from tersewire.engines.contract import Context, Engine, Outcome, Skipped
from tersewire.engines.llmlingua import pruning, words
from tersewire.engines.llmlingua.config import LlmlinguaConfig
from tersewire.engines.llmlingua.scorer import Scorer, Unavailable
from tersewire.engines.llmlingua.shelf import ModelStatus, Slot
from tersewire.engines.llmlingua.supply import Supply

__all__ = ["ENGINE", "LlmlinguaConfig", "ModelStatus", "model_status", "prewarm", "prune"]

DEADLINE_SECONDS = 5.0
MAX_CHARS = 200_000

_scorer = Scorer()
_supply = Supply()


def prune(text: str, config: LlmlinguaConfig, context: Context) -> Outcome | Skipped:
    """Drops words from a text that the caller knows to be prose. What the deadline leaves unscored stays whole."""
    if len(text) > MAX_CHARS:
        return Skipped("too_large")
    deadline = time.monotonic() + DEADLINE_SECONDS

    def time_left() -> float:
        return deadline - time.monotonic() if context.may_run(ENGINE.id) else 0

    try:
        may_fetch = context.data_dir is not None and not context.dry_run
        files = _supply.files(config, context.data_dir or _usual_data_dir(), may_fetch)
    except Unavailable as unavailable:
        return Skipped(str(unavailable))

    spans = protected.spans_for_pruning(text)
    pieces = words.pieces(text, spans)
    if not pieces:
        return Outcome(text)
    try:
        margins = _scorer.margins(files, [text[start:end] for start, end in pieces], config.compression_rate, time_left)
    except Unavailable as unavailable:
        if error := _scorer.error(files):
            _supply.say_once(f"The LLMLingua-2 model in {files.folder} failed, so prose passes: {error}")
        return Skipped(str(unavailable))
    if not margins:
        return Skipped("deadline")

    unneeded = pruning.unneeded_words(text, spans, pieces, margins)
    pruned = pruning.without(text, unneeded, spans)
    if not unneeded or not pruned.strip():
        return Outcome(text)
    if not protected.survive(text, spans, pruned):
        return Skipped("protected_span_damaged")
    return Outcome(pruned, {"llmlingua-word": len(unneeded)}, details={"scored": round(len(margins) / len(pieces), 3)})


def prewarm(config: LlmlinguaConfig, data_dir: Path) -> None:
    """Starts to download the model, or to load it if it is there, and returns at once."""
    with suppress(Unavailable):
        _scorer.load(_supply.files(config, data_dir, may_fetch=True))


def model_status(config: LlmlinguaConfig, data_dir: Path) -> ModelStatus:
    """The state of the model that these settings name. It downloads and loads nothing."""
    slot = Slot.of(config, data_dir)
    if (files := slot.files()) and (error := _scorer.error(files)):
        return replace(slot.status(), state="failed", advice=f"{error}. Try `{slot.pull_command} --again`.")
    return slot.status()


def _usual_data_dir() -> Path:
    """Where a library call that names no data folder finds the model that `tersewire models pull` fetched."""
    from platformdirs import user_data_path

    return Path(os.environ.get("TERSEWIRE_DATA_DIR") or user_data_path("tersewire")).expanduser()


def _compress(block: Block, config: LlmlinguaConfig, context: Context) -> Outcome | Skipped:
    if block.role == "system":
        return Skipped("system_prompt")
    if block.kind is not Kind.PROSE:
        return Skipped("not_prose")
    if len(block.text) < 4 * config.min_tokens:
        if not context.dry_run and context.data_dir:
            # So that the model is there by the time a long text comes.
            with suppress(Unavailable):
                _supply.files(config, context.data_dir, may_fetch=True)
        return Skipped("below_min_tokens")
    return prune(block.text, config, context)


ENGINE = Engine(
    id="llmlingua",
    stack_priority=35,
    config_type=LlmlinguaConfig,
    compress=_compress,
    description="Drops the least needed words of long prose, as scored by the LLMLingua-2 model.",
    role="user",
)
