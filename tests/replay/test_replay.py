import json
import os

import pytest
from click.testing import CliRunner
from mitmproxy import http, io, websocket
from mitmproxy.test import tflow

from support.talk import json_output
from tersewire.addon.bill import tokens
from tersewire.addon.cli.main import main
from tersewire.addon.replay import sources
from tersewire.addon.replay.lines import zstd

ROWS, MODEL = json_output(), "test-model"
AT = "2030-01-01T10:00:00Z"
# The prompt of three calls, and how much of it was read from the cache. The second brings ROWS.
USAGES = (5000, 0), (6000, 5000), (6100, 6000)
FUNCTION_CALL = {"type": "function_call", "call_id": "c1", "name": "shell", "arguments": '{"command": "curl api"}'}
RESULT = {"type": "function_call_output", "call_id": "c1", "output": ROWS}


def said(role, text):
    kind = "input_text" if role == "user" else "output_text"
    return {"type": "message", "role": role, "content": [{"type": kind, "text": text}]}


TURNS = [
    (said("user", "Go."), FUNCTION_CALL),
    (RESULT, said("assistant", "Done.")),
    (said("user", "Thanks."), said("assistant", "Bye.")),
]


def lines(records):
    return "".join(json.dumps({"timestamp": AT, **record}) + "\n" for record in records).encode()


def claude_code():
    use = {"type": "tool_use", "id": "t1", "name": "Bash", "input": {"command": "curl api"}}
    asked = "Go.", [{"type": "tool_result", "tool_use_id": "t1", "content": ROWS}], "Thanks."
    records = [{"type": "summary"}]
    for n, (prompt, read) in enumerate(USAGES):
        usage = {"input_tokens": prompt - read, "cache_read_input_tokens": read}
        records.append({"type": "user", "message": {"content": asked[n]}})
        for block in (
            {"type": "thinking", "thinking": "", "signature": f"s{n}"},
            {"type": "text", "text": "Ok."} if n else use,
        ):
            records.append(
                {"type": "assistant", "message": {"id": f"m{n}", "model": MODEL, "content": [block], "usage": usage}}
            )
    return lines({"uuid": f"u{n}", "parentUuid": f"u{n - 1}", **record} for n, record in enumerate(records))


def codex():
    records = [{"type": "session_meta", "payload": {}}, {"type": "turn_context", "payload": {"model": MODEL}}]
    for turn, (prompt, read) in zip(TURNS, USAGES, strict=True):
        info = {"last_token_usage": {"input_tokens": prompt, "cached_input_tokens": read}}
        records += [{"type": "response_item", "payload": item} for item in turn]
        records.append({"type": "event_msg", "payload": {"type": "token_count", "info": info}})
    return lines(records)


def deltas():
    for n, ((asked, answer), (prompt, read)) in enumerate(zip(TURNS, USAGES, strict=True)):
        usage = {"input_tokens": prompt, "input_tokens_details": {"cached_tokens": read}}
        request = {"model": MODEL, "input": [asked]} | ({"previous_response_id": f"r{n - 1}"} if n else {})
        yield request, {"id": f"r{n}", "status": "completed", "output": [answer], "usage": usage}


def har():
    def entry(url, request, reply):
        shared = {"headers": [{"name": "content-type", "value": "application/json"}], "httpVersion": "HTTP/1.1"}
        return {
            "startedDateTime": AT,
            "time": 1,
            "request": {"method": "POST", "url": url, "postData": {"text": json.dumps(request)}, **shared},
            "response": {"status": 200, "content": {"text": json.dumps(reply)}, **shared},
        }

    entries = [entry("https://api.openai.com/v1/responses", *call) for call in deltas()]
    others = [entry("data:text/plain,a", {}, {}), entry("https://example.com/", {}, {})]
    return json.dumps({"log": {"entries": others + entries}}, indent=1).encode()


def dumped(flows):
    from io import BytesIO

    writer = io.FlowWriter(BytesIO())
    for flow in flows:
        flow.request.url = "https://api.openai.com/v1/responses"
        writer.add(flow)
    return writer.fo.getvalue()


def flows():
    def flow(request, reply):
        response = http.Response.make(200, json.dumps(reply), {"content-type": "application/json"})
        response.encode("gzip")
        return tflow.tflow(req=http.Request.make("POST", "https://a/", json.dumps(request)), resp=response)

    return dumped(flow(*call) for call in deltas())


def socket():
    flow = tflow.twebsocketflow(messages=False)
    flow.websocket.messages = [
        websocket.WebSocketMessage(1, from_client, json.dumps(event).encode())
        for request, reply in deltas()
        for from_client, event in (
            (True, {"type": "response.create", **request}),
            (False, {"type": "response.completed", "response": reply}),
        )
    ]
    return dumped([flow])


@pytest.fixture
def run(tmp_path):
    (tmp_path / "s.yaml").write_text(f"prices: {{{MODEL}: {{input: 100, output: 0}}}}\ncache: {{keepWarm: false}}")
    (tmp_path / "in").mkdir()

    def run(*arguments, input=None, **files):
        for name, content in files.items():
            (tmp_path / "in" / f"{name}.jsonl").write_bytes(content)
        paths = [tmp_path / "in"] if arguments[0] == "replay" else []
        options = "--data-dir", tmp_path / "data", "--config", tmp_path / "s.yaml"
        return CliRunner().invoke(main, [*map(str, (*arguments, *paths, *options))], input, catch_exceptions=False)

    return run


@pytest.mark.parametrize("make", [claude_code, codex, har, flows, socket])
def test_a_saving_is_priced_once_as_new_and_then_at_the_cache_rate(run, make, tmp_path):
    removed = tokens.estimate(ROWS) - tokens.estimate(run("compress", "--command", "curl api", input=ROWS).stdout)
    report = json.loads(run("replay", "--json", "--mode", "stacked", "--mode", "off", a=make()).stdout)
    stacked = report["modes"]["stacked"]
    assert (report["calls"], stacked["tokensBefore"], stacked["tokensSaved"]) == (3, 17_100, 2 * removed)
    assert stacked["bill"]["saved"] == pytest.approx(removed * 1.1 * 100 / 1e6) and removed > 100
    assert report["modes"]["off"]["tokensSaved"] == 0
    assert not (tmp_path / "data").exists()


@pytest.mark.parametrize("has_usage", [True, False])
def test_all_modes_start_from_one_bill_and_none_saves_more_than_it_removes(run, has_usage):
    dense = json.dumps([{"a": n % 7, "b": n % 5, "c": n % 3, "d": n % 2} for n in range(200)], indent=1)
    left = len(run("compress", "--command", "curl api", input=dense).stdout) / len(dense)
    history, captured = [], []
    for asked, answer in TURNS:
        history.append(asked | {"output": dense} if asked is RESULT else asked)
        request = json.dumps({"model": MODEL, "input": history})
        usage = {"usage": {"input_tokens": len(request) // 5}} if has_usage else {}  # fewer than o200k counts
        headers = {"content-type": "application/json", "x-omniroute-compression": "off; source=off"}
        reply = http.Response.make(200, json.dumps({"status": "completed", "output": [answer], **usage}), headers)
        captured.append(tflow.tflow(req=http.Request.make("POST", "https://a/", request), resp=reply))
        history.append(answer)
    report = json.loads(run("replay", "--json", "--mode", "stacked", a=dumped(captured)).stdout)
    stacked, total = report["modes"]["stacked"], report["total"]
    assert (stacked["tokensBefore"], stacked["bill"]["before"]) == (total["tokensBefore"], total["bill"]["before"])
    assert left / 2 < stacked["tokensAfter"] / stacked["tokensBefore"] < left * 2
    assert not any("compressing proxy" in note for note in report["notes"])


def test_other_modes_are_played_on_request(run):
    files = {"a": claude_code(), "resumed": claude_code(), "other": b"no transcript"}
    assert list(json.loads(run("replay", "--json", **files).stdout)["modes"]) == ["stacked"]
    shown = run("replay", "--mode", "all").stdout
    assert shown.startswith("3 calls in 2 files")
    for words in ("saved in stacked", "saved in ultra", "would fetch back", "other.jsonl was not used"):
        assert words in shown


@pytest.mark.parametrize("make", [claude_code, codex, har])
def test_a_file_saved_on_windows_reads_the_same(run, make):
    arguments = "replay", "--json", "--mode", "stacked"
    saved_again = b"\xef\xbb\xbf\r\n" + make().replace(b"\n", b" \r\n\r\n")
    assert run(*arguments, a=saved_again).stdout == run(*arguments, a=make()).stdout != ""


@pytest.mark.parametrize("make", [claude_code, flows])
def test_a_file_that_was_cut_short_gives_what_it_has(run, make):
    report = json.loads(run("replay", "--json", "--mode", "lite", a=make()[:-20]).stdout)
    assert report["calls"] >= 2 and any("damaged" in note for note in report["notes"])


@pytest.mark.parametrize(
    "content", [b'{"log": 3}', b'{"log": {"entries": [3]}}', b"12:3:", bytes(range(256))], ids=range(4)
)
def test_a_file_without_calls_is_an_error_that_names_it(run, content):
    ran = run("replay", a=content)
    assert ran.exit_code == 1 and "a.jsonl was not used" in ran.stderr


def test_a_compressed_rollout_is_read_and_a_turn_that_was_undone_is_no_longer_sent(run, tmp_path):
    undo = {"type": "event_msg", "payload": {"type": "thread_rolled_back", "num_turns": 2}}
    again = [{"type": "response_item", "payload": said(*each)} for each in (("user", "Anew."), ("assistant", "Ok."))]
    (rollout := tmp_path / "in" / "rollout.jsonl.zst").write_bytes(zstd.compress(codex() + lines([undo, *again])))
    last = sources.read(rollout, 0).turns[-1]
    assert (last.parent, last.messages) == (None, [said("user", "Anew.")])
    report = json.loads(run("replay", "--json", "--mode", "lite").stdout)
    assert (report["calls"], report["skipped"]["callsWithoutUsage"]) == (3, 1)
    rollout.write_bytes(b"not compressed")
    assert "rollout.jsonl.zst was not used" in run("replay").stderr


def test_no_folder_is_passed_over_in_silence(tmp_path, monkeypatch):
    projects, moved = tmp_path / "a, b/projects", tmp_path / "moved"
    for folder in (projects / "closed", moved):
        folder.mkdir(parents=True)
    (moved / "one.jsonl").write_bytes(claude_code())
    (projects / "linked").symlink_to(moved)
    (moved / "back").symlink_to(projects)
    (projects / "loop.jsonl").symlink_to("loop.jsonl")

    def scandir(path, scan=os.scandir):  # no mode keeps root out
        if os.fspath(path).endswith("closed"):
            raise PermissionError(13, "Permission denied", path)
        return scan(path)

    monkeypatch.setattr(os, "scandir", scandir)
    variables = {"CLAUDE_CONFIG_DIR": str(projects.parent), "CODEX_HOME": "~no-such-user/codex"}
    done = CliRunner().invoke(main, ["replay", "--json", "--data-dir", str(tmp_path)], env=variables)
    report = json.loads(done.stdout)
    assert (report["calls"], report["files"]) == (3, 1)
    assert set(report["unread"]) == {str(projects / "closed"), str(projects / "loop.jsonl")}
    assert done.stderr.startswith("CODEX_HOME names ~no-such-user/codex, but there is no folder")
