"""Rule 1: what was sent once is sent ever after."""

import copy

from support.model import Say
from support.talk import BOUND_MODEL, Talk, json_output, long_log, source_file


def test_sent_text_survives_kill_and_a_change_of_mode(serve, provider):
    proxy = serve()
    talk = Talk(proxy, provider)
    talk.run("curl localhost/orders", json_output())
    (first,) = talk.finish()
    assert len(first) < len(json_output()) / 2

    proxy.restart("--mode", "lite")
    talk.run("curl localhost/users", json_output("user"))
    assert talk.finish() == [first, json_output("user")]

    proxy.restart("--mode", "rtk")
    talk.run("./worker", long_log())
    assert talk.finish()[:2] == [first, json_output("user")]
    assert provider.rewrites() == []


def test_a_moving_cache_mark_changes_no_text(proxy, provider):
    talk = Talk(proxy, provider)
    block = talk.run("curl localhost/orders", [{"type": "text", "text": json_output()}])
    block["cache_control"] = {"type": "ephemeral"}
    talk.finish()
    assert provider.last.body["messages"][2]["content"][0]["cache_control"] == {"type": "ephemeral"}
    del block["cache_control"]
    block["content"] = json_output()
    for _ in range(10):
        talk.finish()
    assert provider.rewrites() == []


def test_a_second_read_refers_back_and_a_third_gets_the_text(proxy, provider):
    talk = Talk(proxy, provider)
    for _ in range(3):
        talk.read("/app/shop.py", source_file())
    first, second, third = talk.finish()
    assert first == third == source_file()
    assert "[dedup:ref sha=" in second
    assert "shop.py" in second


def test_a_reference_never_outlives_its_target_when_the_client_prunes(proxy, provider):
    talk = Talk(proxy, provider)
    pruned = talk.read("/app/shop.py", source_file())
    talk.run("cat /app/shop.py", source_file())
    assert "dedup:ref" in talk.finish()[1]
    pruned["content"] = "[Old tool result content cleared]"
    assert talk.finish()[1] == source_file()


def test_no_reference_points_at_results_that_the_provider_may_clear(proxy, provider):
    talk = Talk(proxy, provider, context_management={"edits": [{"type": "clear_tool_uses_20250919"}]})
    talk.read("/app/shop.py", source_file())
    talk.run("cat /app/shop.py", source_file())
    assert talk.finish() == [source_file()] * 2


def test_no_reference_reaches_back_past_a_compaction(proxy, provider):
    talk = Talk(proxy, provider)
    talk.read("/app/shop.py", source_file())
    talk.finish()
    talk.messages[-2]["content"].insert(0, {"type": "compaction", "content": "The file was read."})
    talk.run("cat /app/shop.py", source_file())
    assert talk.finish() == [source_file()] * 2


def test_forks_share_their_past_and_not_their_future(proxy, provider):
    talk = Talk(proxy, provider)
    talk.run("curl localhost/orders", json_output())
    (shared,) = talk.finish()
    fork = Talk(proxy, provider)
    fork.messages[:] = copy.deepcopy(talk.messages)
    talk.read("/app/shop.py", source_file())
    talk.finish()
    fork.run("cat /app/shop.py", source_file())
    assert fork.finish() == [shared, source_file()]


def test_off_gives_an_unbound_conversation_its_own_bytes(proxy, provider):
    talk = Talk(proxy, provider)
    talk.run("curl localhost/orders", json_output())
    assert talk.finish() != [json_output()]
    talk.headers["x-omniroute-compression"] = "off"
    assert talk.finish() == [json_output()]
    assert provider.last.raw == talk.response.request.content
    del talk.headers["x-omniroute-compression"]
    assert talk.finish() == [json_output()]


def test_off_repeats_bound_text_and_leaves_new_blocks_alone(proxy, provider):
    talk = Talk(proxy, provider, BOUND_MODEL, thinks=True)
    talk.run("curl localhost/orders", json_output())
    (sent,) = talk.finish()
    talk.headers["x-omniroute-compression"] = "off"
    talk.run("curl localhost/users", json_output("user"))
    assert talk.finish() == [sent, json_output("user")]
    assert sent != json_output()
    assert provider.violations == []


def test_bound_history_that_went_out_without_us_stays_as_it_was(proxy, provider):
    talk = Talk(proxy, provider, BOUND_MODEL, thinks=True)
    talk.run("curl localhost/orders", json_output())
    assert talk.finish() != [json_output()]

    # The user leaves the proxy, and the client starts its thinking again.
    for message in talk.messages:
        if message["role"] == "assistant":
            message["content"] = [block for block in message["content"] if block["type"] != "thinking"]
    provider.script(Say("Done.", thinks=True))
    direct = proxy.http.post(f"{provider.url}/v1/messages", json=talk.body).json()
    talk.messages += [{"role": "assistant", "content": direct["content"]}, {"role": "user", "content": "More."}]

    talk.run("curl localhost/users", json_output("user"))
    old, new = talk.finish()
    assert old == json_output()
    assert len(new) < len(json_output("user"))
    assert provider.violations == []


def test_count_tokens_gets_the_real_text_and_decides_nothing(proxy, provider):
    talk = Talk(proxy, provider)
    talk.run("curl localhost/orders", json_output())
    proxy.post("/v1/messages/count_tokens", talk.body)
    counted = provider.last.body["messages"][2]["content"][0]["content"]
    assert talk.finish() == [counted] != [json_output()]

    talk.run("curl localhost/users", json_output("user"))
    proxy.post("/v1/messages/count_tokens", talk.body)
    talk.headers["x-omniroute-compression"] = "lite"
    assert talk.finish()[1] == json_output("user")


def test_proxy_users_have_ledgers_of_their_own(serve, provider, tmp_path):
    (users := tmp_path / "users").write_text(
        "a:{SHA}hvfkN/qlp/zhXR3cuerq6jd2Z7g=\nb:{SHA}6dcfXufJLW3J6S/9rRe4vUlBj5g=\n"
    )
    talk = Talk(serve("--set", f"proxyauth=@{users}"), provider)
    assert talk.post().status_code == 401
    talk.headers = {"authorization": "Basic YTph"}
    talk.run("curl localhost/orders", json_output())
    assert talk.finish() != [json_output()]
    talk.headers = {"authorization": "Basic Yjpi", "x-omniroute-compression": "lite"}
    assert talk.finish() == [json_output()]
