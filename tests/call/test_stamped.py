"""On a login, Claude Code puts a hash of each body into it. Such a one goes out as it came, unless the user chooses."""

import itertools
import json

import pytest

from support.model import Refuse, Say
from support.proxy import tersewire
from support.talk import BODY, BOUND_MODEL, URL, Talk, json_output

LOGIN = "Bearer sk-ant-oat01-dummy"
STAMP = "x-anthropic-billing-header: cc_version=2.1.358; cc_entrypoint=cli; cch=1a61a;"
SYSTEM = [{"type": "text", "text": STAMP}, {"type": "text", "text": "You are an agent. " * 900}]


def on_a_login(proxy, provider, **headers):
    talk = Talk(proxy, provider, BOUND_MODEL, thinks=True, system=SYSTEM)
    talk.headers = {"authorization": LOGIN, **headers}
    talk.run("curl localhost/orders", json_output())
    return talk


def went_as_it_came(talk):
    return talk.provider.last.raw == talk.response.request.content


def test_it_goes_out_byte_for_byte_and_is_measured(serve, provider):
    proxy = serve()
    talk = on_a_login(proxy, provider)
    del talk.body["cache_control"]  # which would earn it our marks
    for name in "abc":
        talk.run("curl localhost/orders", json_output(name))
        assert went_as_it_came(talk)
    assert talk.response.headers["x-omniroute-compression"] == "off; source=off"
    stats = proxy.stats()
    assert (stats["totalRequests"], stats["totalTokensSaved"], stats["faults"]) == (4, 0, [])
    assert "only watched" in tersewire("doctor", "--data-dir", proxy.data_dir).stdout


def test_a_logins_token_that_was_given_as_the_api_key_is_still_a_login(proxy, provider):
    talk = on_a_login(proxy, provider, authorization="Bearer gateway", **{"x-api-key": LOGIN.split()[1]})
    assert talk.finish() == [json_output()]
    assert went_as_it_came(talk)


@pytest.mark.parametrize("differs", ["key", "no hash"])
def test_only_a_logins_hash_holds_us_back(proxy, provider, differs):
    talk = on_a_login(proxy, provider, authorization="Bearer sk-ant-api03-dummy" if differs == "key" else LOGIN)
    if differs == "no hash":
        talk.body["system"] = [{"type": "text", "text": STAMP.replace("cch=1a61a;", "")}, SYSTEM[1]]
    with provider.lenient():
        assert "[30 rows]" in talk.finish()[0]


def test_a_chosen_mode_wins_and_what_it_changed_stays_so_afterwards(serve, provider):
    proxy = serve("--mode", "stacked")
    talk = on_a_login(proxy, provider)
    (shortened,) = talk.finish()
    assert "[30 rows]" in shortened
    assert provider.last.body["system"][0]["text"] == STAMP

    proxy.restart()
    talk.run("curl localhost/users", json_output("user"))
    assert talk.finish() == [shortened, json_output("user")]
    assert provider.violations == provider.rewrites() == []

    assert "[30 rows]" in on_a_login(proxy, provider, x_omniroute_compression="default").finish()[0]
    assert proxy.api("PUT", "/api/settings/compression", json={"retentionDays": 40}).status_code == 200
    assert on_a_login(proxy, provider).finish() == [json_output()]
    assert proxy.api("PUT", "/api/settings/compression", json={"defaultMode": "stacked"}).status_code == 200
    assert "[30 rows]" in on_a_login(proxy, provider).finish()[0]


def test_a_conversation_that_begins_like_a_changed_one_is_not_taken_for_it(proxy, provider, monkeypatch):
    monkeypatch.setattr(provider, "_numbers", itertools.count(10**12))  # ids as long as real ones
    for header, is_changed in (("stacked", True), ("", False)):
        talk = Talk(proxy, provider, prompt="Run the nightly check.", system=SYSTEM)
        talk.headers = {"authorization": LOGIN, "x-omniroute-compression": header}
        talk.run("curl localhost/orders", json_output())
        talk.finish()
        assert went_as_it_came(talk) != is_changed


@pytest.mark.parametrize("status", [400, 401, 403, 429])
def test_a_stale_stamp_that_is_refused_costs_one_more_call_in_all(proxy, provider, status):
    talk = on_a_login(proxy, provider, x_omniroute_compression="stacked")
    for name in "abc":
        provider.otherwise = lambda seen: Refuse(status, "Error") if "rows]" in seen.results[-1] else Say("Done.")
        talk.send()
        assert went_as_it_came(talk)
        talk.messages.append({"role": "user", "content": "Go on."})
        talk.run("curl localhost/orders", json_output(name))
    assert len(provider.seen) == 1 + 3 * 2 + 1


def test_run_says_that_it_only_watches(provider, tmp_path):
    (body := tmp_path / "body").write_text(json.dumps(BODY | {"system": SYSTEM}), encoding="utf-8")
    curl = "curl", "-sS", "-H", f"authorization: {LOGIN}", "--data-binary", f"@{body}", URL
    done = tersewire("run", "--data-dir", tmp_path / "data", "--", *curl, env=provider.as_outer_proxy())
    assert provider.last.raw == body.read_bytes()
    (line,) = [line for line in done.stderr.splitlines() if "only watching" in line]
    assert "--mode stacked" in line
