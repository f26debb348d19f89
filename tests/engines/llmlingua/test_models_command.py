import json
import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner

from tersewire.addon.cli.main import main


def in_process(data_dir, *arguments):
    return CliRunner().invoke(main, ["models", *arguments, "--data-dir", str(data_dir)])


def pull(data_dir, *arguments):
    """In its own process, since the hub's client reads its address once."""
    command = [Path(sys.executable).with_name("tersewire"), "models", "pull", *arguments, "--data-dir", data_dir]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def states(data_dir):
    return {row["name"]: row["state"] for row in json.loads(in_process(data_dir, "list", "--json").stdout)}


def test_pull_converts_the_default_model_and_keeps_only_the_result(hub, tmp_path):
    assert set(states(tmp_path).values()) == {"missing"}
    result = pull(tmp_path)
    assert result.returncode == 0, result.stderr
    assert "multilingual is ready" in result.stdout
    assert states(tmp_path) == {"multilingual": "ready", "tinybert": "missing", "bert-base": "missing"}
    assert not list((tmp_path / "models").rglob("*.safetensors"))
    assert "multilingual (default)  ready" in in_process(tmp_path, "list").stdout


def test_an_onnx_repository_is_taken_as_it_is_and_survives_a_failed_second_pull(hub, onnx_folder, tmp_path):
    graph = (onnx_folder / "model.onnx").read_bytes()
    hub.files["onnx/model.onnx"] = graph
    assert pull(tmp_path, " TinyBERT ").returncode == 0
    assert not any(path.endswith("safetensors") for path in hub.paths)

    hub.files["onnx/model.onnx"] = graph[:1000]
    result = pull(tmp_path, "tinybert", "--again")
    assert result.returncode == 1 and "could not pull" in result.stderr and "Traceback" not in result.stderr
    assert (tmp_path / "models/llmlingua/tinybert/model.onnx").read_bytes() == graph


def test_a_folder_of_safetensors_is_converted_without_being_touched(safetensors_folder, tmp_path):
    before = sorted(safetensors_folder.iterdir())
    assert "is ready" in in_process(tmp_path, "pull", str(safetensors_folder)).stdout
    assert sorted(safetensors_folder.iterdir()) == before


def test_bad_arguments_name_their_cause(tmp_path):
    assert "choose one of multilingual, tinybert, bert-base" in in_process(tmp_path, "pull", "gpt").stderr
    assert "has no config.json and no tokenizer.json" in in_process(tmp_path, "pull", str(tmp_path)).stderr
