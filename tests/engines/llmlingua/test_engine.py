"""The engine on the real path: tokenizers and onnxruntime, in the model's own process."""

import shutil
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import onnx
import pytest

from tersewire.engines import llmlingua
from tersewire.engines.blocks import Block, Kind
from tersewire.engines.contract import Context, Outcome, Skipped
from tersewire.engines.llmlingua import ENGINE, LlmlinguaConfig, model_status, prune, scorer

CHATTY = "the server really just needs very memory. "
TERSE = "server needs memory. "
PREVIEW = Context(dry_run=True)


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    monkeypatch.setattr(llmlingua, "DEADLINE_SECONDS", 120)


@pytest.fixture
def config(onnx_folder):
    return LlmlinguaConfig(model_path=str(onnx_folder), min_tokens=0, compression_rate=0.4)


def test_a_long_text_is_pruned_in_every_window(config):
    outcome = ENGINE.compress(Block("user", CHATTY * 100), config, PREVIEW)
    assert outcome.text == TERSE * 100
    assert outcome.rules == {"llmlingua-word": 400}


def test_a_higher_rate_keeps_more(config):
    lengths = [
        len(prune(CHATTY * 20, config.model_copy(update={"compression_rate": rate}), PREVIEW).text)
        for rate in (0.4, 0.7, 0.9)
    ]
    assert lengths[0] < lengths[1] < lengths[2] < len(CHATTY * 20)


def test_what_the_model_scores_lowest_stays_if_it_is_protected(config):
    kept = 'Do not just restart the server unless the cluster needs memory. `the very` "really just" 30 seconds\n'
    result = prune(CHATTY + kept + CHATTY, config, PREVIEW).text
    assert kept in result
    assert result.startswith("server ")


@pytest.mark.parametrize(
    ("text", "expected"), [("其实服务器内存非常。", "服务器内存。"), ("実は障害、とても障害。", "障害、障害。")]
)
def test_chinese_and_japanese_lose_whole_words_and_gain_no_space(config, text, expected):
    assert prune(text * 3, config, PREVIEW).text == expected * 3


def test_a_courtesy_never_loses_only_its_negation(config):
    text = f"{CHATTY * 3}if it is not too much trouble, {CHATTY * 3}"
    assert "if it is not too much trouble" in prune(text, config, PREVIEW).text != text


def test_odd_text_is_taken_as_text(config):
    odd = "\ufeff\ud83d [SEP] \x00\x0c"
    assert prune(f"{odd}\r\n{CHATTY * 5}", config, PREVIEW).text.startswith(f"{odd}\r\nserver ")


@pytest.mark.parametrize(
    ("block", "reason"),
    [
        (Block("system", CHATTY * 300), "system_prompt"),
        (Block("tool", CHATTY * 300, kind=Kind.FILE), "not_prose"),
        (Block("user", CHATTY), "below_min_tokens"),
        (Block("user", CHATTY * 6000), "too_large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_skip_has_its_reason(onnx_folder, block, reason):
    assert ENGINE.compress(block, LlmlinguaConfig(model_path=str(onnx_folder)), PREVIEW) == Skipped(reason)


def test_parallel_callers_each_get_their_own_answer(config):
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda count: prune(CHATTY * count, config, PREVIEW).text, range(1, 9)))
    assert results == [TERSE * count for count in range(1, 9)]


def test_a_stalled_model_lets_text_pass_and_its_late_answer_is_not_given_to_the_next_text(config, monkeypatch):
    prune(CHATTY, config, PREVIEW)
    process = llmlingua._scorer._child._process
    process.send_signal(signal.SIGSTOP)
    try:
        with monkeypatch.context() as hurry:
            hurry.setattr(llmlingua, "DEADLINE_SECONDS", 0.2)
            assert prune("server memory the very just", config, PREVIEW) == Skipped("deadline")
            assert prune(CHATTY, config, PREVIEW) == Skipped("model_busy")
        out_of_time = Context(dry_run=True, may_run=lambda _engine: False)
        assert prune(CHATTY, config, out_of_time) == Skipped("model_busy")
    finally:
        process.send_signal(signal.SIGCONT)
    assert prune(CHATTY * 2, config, PREVIEW).text == TERSE * 2


def test_a_crashed_model_lets_text_pass_and_is_started_again(config, monkeypatch):
    prune(CHATTY, config, PREVIEW)
    llmlingua._scorer._child._process.kill()
    assert prune(CHATTY, config, PREVIEW) == Skipped("model_failed")
    monkeypatch.setattr(scorer, "RETRY_SECONDS", 0)
    assert prune(CHATTY, config, PREVIEW).text == TERSE


def test_an_idle_model_gives_its_memory_back(config, monkeypatch):
    prune(CHATTY, config, PREVIEW)
    process = llmlingua._scorer._child._process
    monkeypatch.setattr(llmlingua._scorer._child, "_idle_seconds", 0.01)
    prune(CHATTY, config, PREVIEW)
    assert process.wait(60) is not None


def test_an_exported_graph_with_the_usual_three_inputs_loads(onnx_folder, tmp_path):
    folder = shutil.copytree(onnx_folder, tmp_path / "exported model")
    model = onnx.load(folder / "model.onnx")
    for name in ("attention_mask", "token_type_ids"):
        model.graph.input.append(onnx.helper.make_tensor_value_info(name, onnx.TensorProto.INT64, [1, "tokens"]))
    (folder / "model.onnx").unlink()
    (folder / "onnx").mkdir()
    onnx.save(model, folder / "onnx" / "model.onnx")
    assert ENGINE.apply(CHATTY, {"modelPath": f" {folder} ", "minTokens": 0, "compressionRate": 0.4}) == TERSE


def test_a_damaged_model_is_said_once_and_shown_in_its_status(onnx_folder, tmp_path, caplog):
    folder = shutil.copytree(onnx_folder, tmp_path / "model")
    (folder / "model.onnx").write_bytes(b"not a graph")
    config = LlmlinguaConfig(model_path=str(folder))
    assert [prune(CHATTY, config, PREVIEW) for _ in range(2)] == [Skipped("model_failed")] * 2
    assert len(caplog.records) == 1
    assert model_status(config, tmp_path).state == "failed"


def test_a_wrong_model_path_is_named(tmp_path, caplog):
    config = LlmlinguaConfig(model_path=str(tmp_path / "absent"))
    assert prune(CHATTY, config, Context(data_dir=tmp_path)) == Skipped("model_failed")
    assert "absent does not exist. Correct modelPath." in caplog.text


def test_a_preview_downloads_and_writes_nothing(hub, tmp_path):
    context = Context(data_dir=tmp_path, dry_run=True)
    assert ENGINE.compress(Block("user", CHATTY * 300), LlmlinguaConfig(), context) == Skipped("model_missing")
    assert ENGINE.compress(Block("user", CHATTY), LlmlinguaConfig(), context) == Skipped("below_min_tokens")
    assert not hub.paths and not list(tmp_path.iterdir())
    assert "tersewire models pull" in model_status(LlmlinguaConfig(), tmp_path).advice


def until_settled(attempt):
    for _ in range(2400):
        if (outcome := attempt()) != Skipped("model_downloading"):
            return outcome
        time.sleep(0.05)
    pytest.fail("the download never ended")


def test_first_use_downloads_in_the_background_and_says_so_once(hub, tmp_path, caplog):
    def attempt():
        return prune(CHATTY, LlmlinguaConfig(compression_rate=0.4), Context(data_dir=tmp_path))

    hub.open.clear()
    assert [attempt(), attempt()] == [Skipped("model_downloading")] * 2
    hub.open.set()
    outcome = until_settled(attempt)
    assert isinstance(outcome, Outcome) and outcome.text == TERSE
    assert len(caplog.records) == 1 and "in the background" in caplog.text
    assert sum(path.startswith("/api/models/microsoft/") for path in hub.paths) == 1


def test_a_failed_download_is_said_once_and_not_tried_on_every_request(hub, tmp_path, caplog):
    def attempt():
        return prune(CHATTY, LlmlinguaConfig(model="tinybert"), Context(data_dir=tmp_path))

    hub.files = {}
    assert [until_settled(attempt), attempt(), attempt()] == [Skipped("model_failed")] * 3
    assert sum(path.startswith("/api/models/") for path in hub.paths) == 1
    assert caplog.text.count("tersewire models pull tinybert") == 1
