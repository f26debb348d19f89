import json
import math
import shutil

import numpy as np
import onnxruntime
import pytest
from safetensors.numpy import load_file

from tersewire.engines.llmlingua.classifier import Classifier
from tersewire.engines.llmlingua.graph import write_graph


def plain_bert(weights, config, ids):
    def dense(x, name):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(x, name):
        standard = (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)
        return standard * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    word, place, kind = (weights[f"bert.embeddings.{n}_embeddings.weight"] for n in ("word", "position", "token_type"))
    x = norm(word[ids] + place[: len(ids)] + kind[0], "bert.embeddings")
    for layer in (f"bert.encoder.layer.{number}" for number in range(config["num_hidden_layers"])):
        q, k, v = (
            dense(x, f"{layer}.attention.self.{part}")
            .reshape(len(ids), config["num_attention_heads"], -1)
            .swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        attention = np.exp(q @ k.swapaxes(1, 2) / math.sqrt(q.shape[-1]))
        mixed = (attention / attention.sum(-1, keepdims=True) @ v).swapaxes(0, 1).reshape(len(ids), -1)
        x = norm(x + dense(mixed, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
        inner = dense(x, f"{layer}.intermediate.dense")
        inner = inner * (1 + np.vectorize(math.erf)(inner / math.sqrt(2))) / 2
        x = norm(x + dense(inner, f"{layer}.output.dense"), f"{layer}.output")
    return dense(x, "classifier")


@pytest.mark.parametrize("length", [3, 17, 64])
def test_the_quantised_graph_computes_what_bert_does(safetensors_folder, onnx_folder, length):
    ids = np.random.default_rng(length).integers(0, 100, length)
    config = json.loads((safetensors_folder / "config.json").read_text())
    expected = plain_bert(load_file(safetensors_folder / "model.safetensors"), config, ids)
    session = onnxruntime.InferenceSession(onnx_folder / "model.onnx")
    np.testing.assert_allclose(session.run(None, {"input_ids": ids[None]})[0][0], expected, atol=0.06)


def test_the_graph_is_smaller_than_the_weights(safetensors_folder, onnx_folder):
    assert (onnx_folder / "model.onnx").stat().st_size < (safetensors_folder / "model.safetensors").stat().st_size / 2


def test_another_architecture_is_refused_by_name(safetensors_folder, tmp_path):
    folder = shutil.copytree(safetensors_folder, tmp_path / "model")
    (folder / "config.json").write_text('{"model_type": "xlm-roberta"}')
    with pytest.raises(ValueError, match="only a BERT model"):
        write_graph(folder, tmp_path / "model.onnx")


def test_windows_fit_the_model_end_at_full_stops_and_lose_no_word(onnx_folder):
    words = ["the", "server", "needs", "memory", "."] * 30 + ["server"] * 70 + ["x" * 90, "\u200b"]
    windows = list(Classifier(onnx_folder / "model.onnx", onnx_folder).windows(words))
    assert [piece.text for window in windows for piece in window] == words
    assert all(0 < sum(len(piece.ids) for piece in window) <= 62 for window in windows)
    assert [window[-1].text for window in windows[:3]] == [".", ".", "."]
