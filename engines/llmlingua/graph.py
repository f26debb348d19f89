"""Writes the ONNX graph of a BERT token classifier from its safetensors, with its weights as small integers.

The graph takes one window, `input_ids` of shape [1, tokens] with no padding, and gives `logits` of [1, tokens, 2].
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from huggingface_hub import parse_local_safetensors_file_metadata
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

type Floats = NDArray[np.float32]

_FUSED = "com.microsoft"  # onnxruntime's own operators
_EMBEDDING_ROWS_AT_ONCE = 8192
_FLOATS = {"F64": "float64", "F32": "float32", "F16": "float16", "BF16": "bfloat16"}  # onnx adds the last to numpy


def write_graph(source: Path, target: Path) -> None:
    """Raises ValueError if the folder `source` holds another kind of model."""
    config = json.loads((source / "config.json").read_bytes())
    if config.get("model_type") != "bert" or config.get("hidden_act") != "gelu":
        raise ValueError("only a BERT model can be converted from safetensors; export any other to ONNX")
    onnx.save(_Bert(config, _mapped_weights(source / "model.safetensors")).model(), target)


def _mapped_weights(file: Path) -> dict[str, NDArray[Any]]:
    """Views of the file, which is 8 bytes that give the length of its header, the header, and the tensors."""
    tensors = parse_local_safetensors_file_metadata(file).tensors
    data = np.memmap(file, mode="r")
    start = 8 + int.from_bytes(data[:8], "little")
    return {
        name: np.ndarray(tensor.shape, _FLOATS[tensor.dtype], data, start + tensor.data_offsets[0])
        for name, tensor in tensors.items()
        if tensor.dtype in _FLOATS
    }


class _Bert:
    def __init__(self, config: dict[str, Any], weights: dict[str, NDArray[Any]]) -> None:
        self._config = config
        self._weights = weights
        self._model = helper.make_model(
            onnx.GraphProto(name="llmlingua-2"),
            ir_version=8,
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)],
        )
        self._graph = self._model.graph

    def model(self) -> onnx.ModelProto:
        hidden = self._embeddings()
        for layer in range(self._config["num_hidden_layers"]):
            hidden = self._layer(hidden, f"bert.encoder.layer.{layer}")
        logits = self._node("MatMul", hidden, self._tensor("classifier.weight").T)
        logits = self._node("Add", logits, self._tensor("classifier.bias"))
        self._graph.node.append(helper.make_node("Identity", [logits], ["logits"]))
        self._graph.input.append(helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, "tokens"]))
        self._graph.output.append(helper.make_tensor_value_info("logits", TensorProto.FLOAT, [1, "tokens", 2]))
        return self._model

    def _embeddings(self) -> str:
        table = self._weights["bert.embeddings.word_embeddings.weight"]
        parts = [
            _quantised(table[row : row + _EMBEDDING_ROWS_AT_ONCE].astype(np.float32), 127)
            for row in range(0, len(table), _EMBEDDING_ROWS_AT_ONCE)
        ]
        rows = self._node("Gather", np.concatenate([values for values, _ in parts]), "input_ids")
        scales = self._node("Gather", np.concatenate([scale for _, scale in parts]), "input_ids")
        words = self._node("Mul", self._node("Cast", rows, to=TensorProto.FLOAT), scales)

        places = self._tensor("bert.embeddings.position_embeddings.weight")
        places = places + self._tensor("bert.embeddings.token_type_embeddings.weight")[0]
        places_used = self._node("Slice", places, np.array([0]), self._node("Shape", "input_ids", start=1))
        return self._normalised(words, places_used, "bert.embeddings.LayerNorm")

    def _layer(self, hidden: str, name: str) -> str:
        projections = (self._dense(hidden, f"{name}.attention.self.{part}") for part in ("query", "key", "value"))
        heads = self._config["num_attention_heads"]
        attended = self._node("MultiHeadAttention", *projections, domain=_FUSED, num_heads=heads)
        attended = self._dense(attended, f"{name}.attention.output.dense")
        hidden = self._normalised(attended, hidden, f"{name}.attention.output.LayerNorm")
        inner = self._node("Gelu", self._dense(hidden, f"{name}.intermediate.dense"), domain=_FUSED)
        return self._normalised(self._dense(inner, f"{name}.output.dense"), hidden, f"{name}.output.LayerNorm")

    def _dense(self, source: str, name: str) -> str:
        # Seven bits: with eight, the sums overflow on x86 processors that lack VNNI.
        values, scale = _quantised(self._tensor(f"{name}.weight"), 63)
        bias = self._tensor(f"{name}.bias")
        return self._node("DynamicQuantizeMatMul", source, values.T, scale[:, 0], "", bias, domain=_FUSED)

    def _normalised(self, source: str, residual: str, name: str) -> str:
        gain, shift = self._tensor(f"{name}.weight"), self._tensor(f"{name}.bias")
        total = self._node("Add", source, residual)
        return self._node("LayerNormalization", total, gain, shift, epsilon=self._config["layer_norm_eps"])

    def _tensor(self, name: str) -> Floats:
        return self._weights[name].astype(np.float32)

    def _node(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        output = f"{operator}_{len(self._graph.node)}"
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        self._graph.node.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def _constant(self, value: NDArray[Any]) -> str:
        name = f"constant_{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(np.ascontiguousarray(value), name))
        return name


def _quantised(matrix: Floats, largest: int) -> tuple[NDArray[np.int8], Floats]:
    """Integers up to `largest` either side of zero, and a scale for each row."""
    scale = np.maximum(np.abs(matrix).max(axis=1, keepdims=True), 1e-12) / largest
    return np.rint(matrix / scale).astype(np.int8), scale.astype(np.float32)
