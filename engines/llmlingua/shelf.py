"""Where models lie in the data folder, and what state each is in. Nothing here writes or downloads."""

import hashlib
import os
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from tersewire.engines.llmlingua.config import REPOSITORIES, LlmlinguaConfig

GRAPH = "model.onnx"
GRAPH_NAMES = (GRAPH, "onnx/model.onnx", "model_quantized.onnx", "onnx/model_quantized.onnx")
WEIGHTS = "model.safetensors"
COMPANIONS = ("config.json", "tokenizer.json")


@dataclass(frozen=True, slots=True)
class ModelFiles:
    graph: Path
    folder: Path  # holds the companions
    modified: int  # so that a model that is pulled again is loaded again


@dataclass(frozen=True, slots=True)
class ModelStatus:
    name: str
    state: Literal["ready", "missing", "downloading", "failed"]
    folder: Path
    size: int = 0  # of the graph, in bytes
    advice: str = ""  # what is wrong and what to do, unless it is ready


@dataclass(frozen=True, slots=True)
class Slot:
    """The place of one model. Its source is a repository's name, or a folder of the user's."""

    name: str
    source: str | Path
    folder: Path

    @classmethod
    def of(cls, config: LlmlinguaConfig, data_dir: Path) -> Self:
        shelf = data_dir.absolute() / "models" / "llmlingua"
        if not (written := (config.model_path or "").strip()):
            return cls(config.model, REPOSITORIES[config.model], shelf / config.model)
        path = Path(written).expanduser().resolve()
        return cls(str(path), path, shelf / f"local-{hashlib.sha256(os.fsencode(path)).hexdigest()[:12]}")

    @property
    def lock_file(self) -> Path:
        return self.folder.with_suffix(".lock")

    @property
    def error_file(self) -> Path:
        return self.folder.with_suffix(".error")

    @property
    def pull_command(self) -> str:
        return f"tersewire models pull {shlex.quote(self.name)}"

    def files(self) -> ModelFiles | None:
        """The model, if it can be loaded as it lies."""
        own = _files_at(self.source) if isinstance(self.source, Path) else None
        return own or _files_at(self.folder)

    def source_fault(self) -> str:
        """What a user's folder lacks for a model to be made from it."""
        if not isinstance(self.source, Path):
            return ""
        if not self.source.exists():
            return f"{self.source} does not exist"
        folder = self.source if self.source.is_dir() else self.source.parent
        if absent := [name for name in COMPANIONS if not (folder / name).is_file()]:
            return f"{folder} has no {' and no '.join(absent)}"
        return "" if (self.source / WEIGHTS).is_file() else f"{self.source} holds neither {GRAPH} nor {WEIGHTS}"

    def status(self) -> ModelStatus:
        if files := self.files():
            return ModelStatus(self.name, "ready", files.folder, files.graph.stat().st_size)
        if fault := self.source_fault():
            return ModelStatus(self.name, "failed", self.folder, advice=f"{fault}. Correct modelPath.")
        if self._is_being_pulled():
            return ModelStatus(self.name, "downloading", self.folder, advice="It is being fetched and converted.")
        if self.error_file.is_file():
            cause = self.error_file.read_text("utf-8", "replace").rstrip(".")
            return ModelStatus(self.name, "failed", self.folder, advice=f"{cause}. Try `{self.pull_command}`.")
        return ModelStatus(self.name, "missing", self.folder, advice=f"Run `{self.pull_command}`.")

    def _is_being_pulled(self) -> bool:
        if not self.lock_file.exists():
            return False
        from filelock import FileLock, Timeout

        try:
            with FileLock(self.lock_file, timeout=0):
                return False
        except Timeout:
            return True


def _files_at(path: Path) -> ModelFiles | None:
    """`path` is a model's folder, or the graph in it."""
    if path.suffix.lower() == ".onnx" and path.is_file():
        graphs, folders = [path], [path.parent, path.parent.parent]
    else:
        graphs, folders = [path / name for name in GRAPH_NAMES], [path]
    graph = next((graph for graph in graphs if graph.is_file()), None)
    folder = next((folder for folder in folders if all((folder / name).is_file() for name in COMPANIONS)), None)
    return ModelFiles(graph, folder, graph.stat().st_mtime_ns) if graph and folder else None
