import pytest

from support.proxy import eventually
from support.talk import Talk, json_output

SETTINGS, COMBOS = "/api/settings/compression", "/api/context/combos"


def label(control, provider, model="claude-sonnet-4-5", header=None):
    talk = Talk(control, provider, model)
    talk.headers = {"x_omniroute_compression": header} if header else {}
    return "; ".join(talk.post().headers["x-omniroute-compression"].split("; ")[:2])


def test_what_the_route_gives_can_be_given_back_and_changes_nothing(control):
    before = control.api("GET", SETTINGS).json()
    assert control.api("PUT", SETTINGS, json=before).json() == before
    assert control.api("GET", "/api/context/caveman/config").json() == before and before["warnings"] == []


def test_put_replaces_a_key_and_patch_and_the_section_routes_merge(control):
    control.api("PUT", SETTINGS, json={"rtkConfig": {"maxLinesPerResult": 50}})
    assert (
        control.api("PUT", "/api/context/rtk/config", json={"groupingThreshold": 9}).json()["maxLinesPerResult"] == 50
    )
    merged = control.api("PATCH", SETTINGS, json={"rtkConfig": {"maxCharsPerResult": 900}}).json()["rtkConfig"]
    assert (merged["maxLinesPerResult"], merged["groupingThreshold"], merged["maxCharsPerResult"]) == (50, 9, 900)
    control.api("PUT", SETTINGS, json={"rtkConfig": {}})
    assert control.api("GET", "/api/context/rtk/config").json()["maxLinesPerResult"] == 120
    control.api("PUT", f"{SETTINGS}/mcp-accessibility", json={"maxTextChars": 9000})
    assert control.api("GET", f"{SETTINGS}/mcp-accessibility").json()["maxTextChars"] == 9000


def test_a_wrong_key_is_named_with_the_nearest_right_one_and_changes_nothing(control):
    reply = control.api("PUT", SETTINGS, json={"enabled": False, "rtkConfig": {"maxLinesPerResults": 5}})
    assert reply.status_code == 400
    assert "rtkConfig.maxLinesPerResults" in reply.text and "did you mean 'maxLinesPerResult'" in reply.text
    assert control.api("GET", SETTINGS).json()["enabled"]
    assert control.api("GET", f"{SETTINGS}?sinse=1").status_code == 400


def test_a_change_applies_at_once_and_to_new_blocks_only(control, provider):
    talk = Talk(control, provider)
    talk.run("curl api/orders", json_output("order"))
    [table] = talk.finish()
    control.api("PUT", SETTINGS, json={"defaultMode": "lite"})
    talk.run("curl api/users", json_output("user"))
    old, new = talk.finish()
    assert old == table and len(table) < len(json_output()) / 2 and new.count('"state"') == 30
    assert provider.rewrites() == []


def test_each_source_beats_the_one_before_and_is_named_in_the_response(control, provider):
    def after(change):
        control.api("PUT", SETTINGS, json=change).raise_for_status()
        return label(control, provider)

    control.api("POST", COMBOS, json={"id": "mine", "name": "My Combo", "mode": "standard"})
    assert after({"defaultMode": "rtk"}) == "rtk; source=default"
    assert after({"engines": {"headroom": {"enabled": True}}}) == "headroom; source=default"
    assert after({"autoTriggerTokens": 10**6}) == "headroom; source=default"
    assert after({"autoTriggerTokens": 1}) == "lite; source=auto-trigger"
    assert after({"activeComboId": "default-caveman"}) == "stacked; source=active-profile"
    assert after({"comboOverrides": {"claude-*": "ultra"}}) == "ultra; source=routing-override"
    control.api("PUT", f"{COMBOS}/mine/assignments", json={"routingComboIds": ["Anthropic/*sonnet*"]})
    assert label(control, provider) == "standard; source=routing-override"
    assert label(control, provider, "claude-haiku-4-5") == "ultra; source=routing-override"
    assert label(control, provider, header="no such thing") == "standard; source=routing-override"
    assert label(control, provider, "other", header="my COMBO") == "standard; source=request-header"
    assert label(control, provider, header="engine:ccr") == "ccr; source=request-header"
    after({"exclusions": ["*"]})
    assert label(control, provider, header="lite") == "off; source=off"


def test_an_excluded_models_request_is_byte_identical_and_counted(control, provider):
    def excluded():
        return control.api("GET", "/api/context/analytics").json()["bySkipReason"].get("excluded", 0)

    control.api("PUT", SETTINGS, json={"exclusions": [" ANTHROPIC/claude-sonnet-4-* "]})
    before, talk = excluded(), Talk(control, provider)
    talk.run("curl api/orders", json_output())
    talk.finish()
    assert provider.last.raw == talk.response.request.content
    eventually(lambda: excluded() == before + 2)


@pytest.mark.parametrize(
    "change",
    [{"excludedTools": ["bash"]}, {"excludedCommands": ["curl"]}, {"excludedPaths": ["api/orders"]}],
)
def test_an_excluded_result_is_left_alone_and_the_others_are_not(control, provider, change):
    control.api("PUT", SETTINGS, json=change)
    talk = Talk(control, provider)
    talk.run("cd /srv && curl -s api/orders", json_output("order"))
    talk.use("mcp__crm__users", {}, json_output("user"))
    kept, shortened = talk.finish()
    assert kept == json_output("order") and len(shortened) < len(kept) / 2


def test_a_combos_life(control):
    made = control.api(
        "POST", COMBOS, json={"name": "Logs", "pipeline": ["lite", {"engine": "rtk"}], "isDefault": True}
    )
    path = f"{COMBOS}/{made.json()['id']}"
    assert made.status_code == 201 and made.json()["createdAt"]
    assert control.api("POST", COMBOS, json={"name": "logs"}).status_code == 400
    assert "did you mean 'caveman'" in control.api("PUT", path, json={"pipeline": ["cavemen"]}).text
    assert control.api("PUT", path, json={"description": "For logs."}).json()["pipeline"] == made.json()["pipeline"]
    control.api("PUT", f"{COMBOS}/default-caveman", json={"isDefault": True})
    assert [combo["isDefault"] for combo in control.api("GET", COMBOS).json()["combos"]] == [True, False]
    control.api("PUT", f"{path}/assignments", json={"routingComboIds": ["openai/*"]})
    [assigned] = control.api("GET", f"{path}/assignments").json()["assignments"]
    assert (assigned["routingComboId"], assigned["compressionComboId"]) == ("openai/*", made.json()["id"])
    control.api("PUT", SETTINGS, json={"activeComboId": "Logs"})
    assert control.api("DELETE", path).json() == {"ok": True}
    assert control.api("GET", SETTINGS).json()["activeComboId"] is None
    assert [control.api(method, path).status_code for method in ("GET", "DELETE")] == [404, 404]
    assert control.api("DELETE", f"{COMBOS}/default-caveman").status_code == 400


def test_a_body_is_json_whatever_its_type_and_head_is_answered(control):
    form = {"content-type": "application/x-www-form-urlencoded"}
    assert (
        control.api("PATCH", SETTINGS, content=b'{"defaultMode": "rtk"}', headers=form).json()["defaultMode"] == "rtk"
    )
    head = control.api("HEAD", SETTINGS)
    assert (head.status_code, head.content, head.headers["cache-control"]) == (200, b"", "no-store")
    assert control.api("POST", SETTINGS, json={}).json() == {"error": "Method Not Allowed"}
    assert "did you mean 'since'" in control.api("GET", "/api/context/analytics?sinse=7d").json()["error"]
    for report in "analytics", "spend.csv", "calls", "conversations":
        problem = control.api("GET", f"/api/context/{report}?since=soon").json()["fields"]
        assert problem == {"since": "'soon' is not a period: give one like 24h, 7d, 2026-01-31 or all"}
    assert list(control.api("GET", "/api/context/calls?limit=0").json()["fields"]) == ["limit"]


def test_a_lone_surrogate_comes_back_as_it_went(control):
    reply = control.api("POST", "/api/compression/preview", content=rb'{"text": "a \ud83d b"}')
    assert reply.json()["blocks"][0]["original"] == "a \ud83d b"


def test_a_change_based_on_an_old_version_is_refused_and_changes_nothing(control):
    first = {"if-match": control.api("GET", SETTINGS).headers["etag"]}
    assert control.api("PATCH", SETTINGS, json={"exclusions": ["a"]}, headers=first).status_code == 200
    assert control.api("PATCH", SETTINGS, json={"exclusions": ["b"]}, headers=first).status_code == 412
    assert control.api("PUT", f"{COMBOS}/default-caveman", json={"mode": "ultra"}, headers=first).status_code == 412
    assert control.api("GET", SETTINGS).json()["exclusions"] == ["a"]


def test_a_merge_can_replace_one_mapping(control):
    control.api("PUT", SETTINGS, json={"comboOverrides": {"a": "rtk", "b": "rtk"}, "capture": {"hours": 5}})
    change = {"comboOverrides": {"b": "lite"}, "capture": {"enabled": False}}
    saved = control.api("PATCH", f"{SETTINGS}?replace=comboOverrides", json=change).json()
    assert (saved["comboOverrides"], saved["capture"]["hours"]) == ({"b": "lite"}, 5)


@pytest.mark.parametrize(
    ("wrong", "field"),
    [
        ({"routingComboIds": ["a", "x" * 201]}, "routingComboIds[1]"),
        ({"routingComboIds": ["a", "OpenAI/*"]}, "routingComboIds[1]"),
        ({"name": "first"}, "name"),
        ({"rtkConfig": {"enabledFilters": ["pytest"]}}, "rtkConfig.enabledFilters"),
    ],
)
def test_a_refused_combo_names_its_field_and_leaves_no_trace(control, wrong, field):
    control.api("POST", COMBOS, json={"name": "First", "isDefault": True, "routingComboIds": ["openai/*"]})
    before = control.api("GET", COMBOS).json()
    assert before["combos"][1]["routingComboIds"] == ["openai/*"]
    combo = {"name": "Second", "mode": "ultra", "isDefault": True} | wrong
    for reply in control.api("POST", COMBOS, json=combo), control.api("PUT", f"{COMBOS}/default-caveman", json=combo):
        assert (reply.status_code, list(reply.json()["fields"])) == (400, [field])
    assert control.api("GET", COMBOS).json() == before


def test_a_pattern_that_moves_to_another_combo_is_reported(control):
    control.api("POST", COMBOS, json={"name": "First", "routingComboIds": ["openai/*"]})
    moved = control.api("PUT", f"{COMBOS}/default-caveman/assignments", json={"routingComboIds": ["openai/*"]})
    assert moved.json()["warnings"] == ["openai/* was assigned to the combo First until now."]


def test_a_filter_that_does_not_exist_is_refused_with_the_nearest(control):
    reply = control.api("PUT", "/api/context/rtk/config", json={"enabledFilters": ["pytest"]})
    assert "did you mean 'test-pytest'" in reply.json()["fields"]["rtkConfig.enabledFilters"]
    assert control.api("PUT", "/api/context/rtk/config", json={"enabledFilters": ["test-pytest"]}).status_code == 200


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ({}, "Deep is the default combo"),
        ({"defaultMode": "rtk"}, "The default mode"),
        ({"activeComboId": "default-caveman"}, "Standard Savings is active"),
        ({"engines": {"headroom": {"enabled": True}}}, "one by one"),
        ({"enabled": False}, "turned off"),
    ],
)
def test_the_traffic_route_and_the_preview_say_what_the_proxy_runs(control, provider, change, why):
    control.api("POST", COMBOS, json={"name": "Deep", "mode": "standard", "isDefault": True})
    control.api("PUT", SETTINGS, json=change | {"comboOverrides": {"*haiku*": "lite"}})
    rules = control.api("GET", "/api/compression/traffic").json()["rules"]
    assert why in rules[-1]["why"]
    for model, rule in (("claude-haiku-4-5", rules[0]), ("claude-sonnet-4-5", rules[-1])):
        body = {"text": "a", "model": model, "asConfigured": True}
        previewed = control.api("POST", "/api/compression/preview", json=body).json()
        assert label(control, provider, model) == f"{rule['mode']}; source={previewed['source']}"
        assert previewed["mode"] == rule["mode"]
