"""The model at work: scores words a window at a time, and keeps the best of each window."""

import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

MAX_THREADS = 4
_MAX_POSITIONS = 512
_FULL_STOPS = (".", "。")


@dataclass(frozen=True, slots=True)
class WordPiece:
    """A word as the model sees it: letters, one mark of punctuation or one Han character."""

    text: str
    ids: list[int]


class Classifier:
    def __init__(self, graph: Path, folder: Path, threads: int | None = None) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads or max(1, min(MAX_THREADS, _cores() - 1))  # one core is the proxy's
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.enable_mem_pattern = False  # it would keep a plan for each length of window
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        self._input_names = [declared.name for declared in self._session.get_inputs()]
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
        self._opening, self._closing = self._tokenizer.encode("", padding=None, truncation=None).ids
        positions = json.loads((folder / "config.json").read_bytes()).get("max_position_embeddings", _MAX_POSITIONS)
        self._room = min(positions, _MAX_POSITIONS) - 2

    def windows(self, words: Sequence[str]) -> Iterator[list[WordPiece]]:
        """Runs of words that fit the model. Each ends at a full stop, if it holds one."""
        window: list[WordPiece] = []
        used = 0
        for word in words:
            piece = WordPiece(word, self._ids(word))
            while used + len(piece.ids) > self._room:
                end = max((at + 1 for at, held in enumerate(window) if held.text in _FULL_STOPS), default=len(window))
                yield window[:end]
                window = window[end:]
                used = sum(len(held.ids) for held in window)
            window.append(piece)
            used += len(piece.ids)
        if window:
            yield window

    def margins(self, window: Sequence[WordPiece], rate: float) -> list[float]:
        """How far each word's score lies above the cut that keeps this share of the window. Above zero means keep."""
        ids = np.array([[self._opening, *(token for piece in window for token in piece.ids), self._closing]], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        logits = self._session.run(None, {name: inputs[name] for name in self._input_names})[0][0, 1:-1]
        keep = np.exp(logits[:, 1] - np.logaddexp(logits[:, 0], logits[:, 1]), dtype=np.float64)
        lengths = np.array([len(piece.ids) for piece in window])
        scores = np.add.reduceat(keep, np.cumsum(lengths) - lengths) / lengths
        cut = np.percentile(np.repeat(scores, lengths), round(100 * (1 - rate)) + 1)
        return [float(margin) for margin in scores - cut]

    def _ids(self, word: str) -> list[int]:
        encoding = self._tokenizer.encode(
            word, add_special_tokens=False, encode_special_tokens=True, padding=None, truncation=None
        )
        # A word that the tokenizer strips whole still needs a place, and a huge one must fit.
        return encoding.ids[: self._room] or [self._closing]


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
