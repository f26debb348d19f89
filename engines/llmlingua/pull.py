"""Fetches a model, converts it if it comes as safetensors, tries it, and only then puts it in its slot.

As a program it is the background download: `python -m tersewire.engines.llmlingua.pull CONFIG_JSON DATA_DIR`.
"""

import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock, Timeout

from tersewire.engines.llmlingua.config import LlmlinguaConfig
from tersewire.engines.llmlingua.shelf import COMPANIONS, GRAPH, GRAPH_NAMES, WEIGHTS, Slot

type Report = Callable[[str], None]


class PullError(Exception):
    pass


def pull(slot: Slot, report: Report = lambda _stage: None, again: bool = False) -> None:
    """Makes the model ready. `report` hears each stage; `again` replaces a model that is there. Raises PullError."""
    if not slot.files() and (fault := slot.source_fault()):
        raise PullError(fault)
    slot.folder.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(slot.lock_file)
    try:
        lock.acquire(timeout=1)
    except Timeout:
        report("Waiting for a download that is already running")
        lock.acquire()
    try:
        files = slot.files()
        if files is None or (again and files.folder == slot.folder):
            slot.error_file.unlink(missing_ok=True)
            _install(slot, report)
    except Exception as error:  # the hub's client, onnx and onnxruntime share no base class
        cause = next(iter(str(error).strip().splitlines()), type(error).__name__)
        slot.error_file.write_text(f"{slot.source}: {cause}", "utf-8", "replace")
        raise PullError(f"{slot.source}: {cause}") from error
    finally:
        lock.release()


def _install(slot: Slot, report: Report) -> None:
    from tersewire.engines.llmlingua.classifier import Classifier
    from tersewire.engines.llmlingua.graph import write_graph

    work = slot.folder.with_suffix(".partial")
    shutil.rmtree(work, ignore_errors=True)
    built = work / "built"
    built.mkdir(parents=True)
    try:
        if isinstance(slot.source, Path):
            source, model_file = slot.source, WEIGHTS
        else:
            report(f"Downloading {slot.source}")
            source = work / "download"
            model_file = _download(slot.source, source)
        for name in COMPANIONS:
            shutil.copyfile(source / name, built / name)
        if model_file == WEIGHTS:
            report("Converting the weights to a quantised ONNX graph")
            write_graph(source, built / GRAPH)
        else:
            (source / model_file).rename(built / GRAPH)
        classifier = Classifier(built / GRAPH, built)
        for window in classifier.windows(["A", "trial", "."]):
            classifier.margins(window, 0.5)
        shutil.rmtree(slot.folder, ignore_errors=True)
        built.rename(slot.folder)
    finally:
        shutil.rmtree(work, ignore_errors=True)


def _download(repository: str, folder: Path) -> str:
    """Returns the name of the file that holds the model."""
    from huggingface_hub import hf_hub_download, model_info

    info = model_info(repository, timeout=30)
    offered = {sibling.rfilename for sibling in info.siblings or ()}
    model_file = next((name for name in (*GRAPH_NAMES, WEIGHTS) if name in offered), None)
    if model_file is None:
        raise PullError(f"it holds neither {GRAPH} nor {WEIGHTS}")
    for name in (*COMPANIONS, model_file):
        hf_hub_download(repository, name, revision=info.sha, local_dir=folder)
    return model_file


if __name__ == "__main__":
    pull(Slot.of(LlmlinguaConfig.model_validate_json(sys.argv[1]), Path(sys.argv[2])))
