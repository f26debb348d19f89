"""A tiny real BERT, and a model hub on loopback that serves it."""

import hashlib
import json
import string
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from safetensors.numpy import save_file

from tersewire.engines.llmlingua import LlmlinguaConfig
from tersewire.engines.llmlingua.pull import pull
from tersewire.engines.llmlingua.shelf import Slot

WIDTH, INNER, LAYERS, HEADS, POSITIONS = 32, 64, 2, 4, 64
NEEDED = ["server", "memory", "restart", "cluster", "billing", "needs", "服", "务", "器", "内", "存", "障", "害"]
UNNEEDED = [
    "the",
    "really",
    "just",
    "very",
    "well",
    "not",
    "unless",
    "seconds",
    "非",
    "常",
    "其",
    "实",
    "とても",
    "実",
    "は",
]
LETTERS = string.ascii_letters + string.digits
VOCABULARY = [
    "[PAD]",
    "[UNK]",
    "[CLS]",
    "[SEP]",
    ".",
    ",",
    "。",
    *NEEDED,
    *UNNEEDED,
    *LETTERS,
    *(f"##{c}" for c in LETTERS),
]


def _weights():
    """Random, but for one direction of the embeddings, which the classifier reads as a word's worth."""
    random = np.random.default_rng(5)
    weights = {}

    def dense(name, outputs, inputs, spread=0.05):
        weights[f"{name}.weight"] = random.normal(0, spread, (outputs, inputs))
        weights[f"{name}.bias"] = random.normal(0, 0.1, outputs)

    def norm(name):
        weights[f"{name}.LayerNorm.weight"] = random.normal(1, 0.1, WIDTH)
        weights[f"{name}.LayerNorm.bias"] = random.normal(0, 0.1, WIDTH)

    for name, rows in (("word", len(VOCABULARY)), ("position", POSITIONS), ("token_type", 2)):
        weights[f"bert.embeddings.{name}_embeddings.weight"] = random.normal(0, 0.3, (rows, WIDTH))
    worth = [4 if token in NEEDED else -4 if token in UNNEEDED else 0 for token in VOCABULARY]
    weights["bert.embeddings.word_embeddings.weight"][:, 0] = worth
    norm("bert.embeddings")
    for layer in (f"bert.encoder.layer.{number}" for number in range(LAYERS)):
        for part, spread in (("self.query", 0.2), ("self.key", 0.2), ("self.value", 0.1), ("output.dense", 0.1)):
            dense(f"{layer}.attention.{part}", WIDTH, WIDTH, spread)
        dense(f"{layer}.intermediate.dense", INNER, WIDTH, 0.1)
        dense(f"{layer}.output.dense", WIDTH, INNER)
        norm(f"{layer}.attention.output")
        norm(f"{layer}.output")
    dense("classifier", 2, WIDTH)
    weights["classifier.weight"][:, 0] = -0.5, 0.5
    return {name: values.astype(np.float32) for name, values in weights.items()}


def _tokenizer():
    ids = {token: number for number, token in enumerate(VOCABULARY)}
    flags = {"single_word": False, "lstrip": False, "rstrip": False, "normalized": False, "special": True}
    return {
        "version": "1.0",
        "added_tokens": [{"id": ids[token], "content": token, **flags} for token in VOCABULARY[:4]],
        "normalizer": {
            "type": "BertNormalizer",
            "clean_text": True,
            "handle_chinese_chars": True,
            "lowercase": False,
            "strip_accents": None,
        },
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 2], "sep": ["[SEP]", 3]},
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": ids,
        },
    }


@pytest.fixture(scope="session")
def safetensors_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("safetensors")
    config = {
        "model_type": "bert",
        "hidden_act": "gelu",
        "num_hidden_layers": LAYERS,
        "num_attention_heads": HEADS,
        "max_position_embeddings": POSITIONS,
        "layer_norm_eps": 1e-12,
    }
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "tokenizer.json").write_text(json.dumps(_tokenizer()))
    save_file(_weights(), folder / "model.safetensors")
    return folder


@pytest.fixture(scope="session")
def onnx_folder(safetensors_folder, tmp_path_factory):
    slot = Slot.of(LlmlinguaConfig(model_path=str(safetensors_folder)), tmp_path_factory.mktemp("data"))
    pull(slot)
    return slot.folder


class _Hub(BaseHTTPRequestHandler):
    COMMIT = "5" * 40

    def do_GET(self):
        self.server.paths.append(self.path)
        self.server.open.wait()
        files, path = self.server.files, self.path.split("?")[0]
        if path.startswith("/api/models/") and files:
            listing = {"id": "tiny", "sha": self.COMMIT, "siblings": [{"rfilename": name} for name in files]}
            body = json.dumps(listing).encode()
        else:
            body = files.get(path.partition(f"/resolve/{self.COMMIT}/")[2])
        self.send_response(200 if body else 404)
        self.send_header("Content-Length", str(len(body or b"")))
        self.send_header("ETag", f'"{hashlib.sha256(body or b"").hexdigest()}"')
        self.send_header("X-Repo-Commit", self.COMMIT)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body or b"")

    do_HEAD = do_GET

    def log_message(self, *_arguments):
        pass


@pytest.fixture
def hub(safetensors_folder, tmp_path, monkeypatch):
    """Serves `.files` for any repository to the processes that a test starts. Clear `.open` to hold its answers."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Hub)
    server.files = {path.name: path.read_bytes() for path in safetensors_folder.iterdir()}
    server.paths, server.open = [], threading.Event()
    server.open.set()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hub-home"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
    monkeypatch.delenv("HF_TOKEN", raising=False)
    yield server
    server.open.set()
    server.shutdown()
    server.server_close()
