import re
from contextlib import closing
from pathlib import Path

from mitmproxy.contentviews import Metadata
from mitmproxy.io import read_flows_from_paths

from support.model import Refuse
from support.proxy import eventually
from support.talk import BODY, Talk, json_output, long_log
from tersewire.addon.control.app import endpoints
from tersewire.addon.control.mcp_server.tools import TOOLS
from tersewire.addon.proxy.views import Difference
from tersewire.addon.settings import Settings
from tersewire.addon.store import open_store
from tersewire.addon.store.keys import MEMBER_SCOPES, READ, WRITE

DOCS = Path(__file__).parents[2] / "docs"


def test_a_call_shows_in_the_analytics_the_metrics_and_its_own_view(control, provider, new_key):
    def mine():
        return control.api("GET", "/api/context/analytics?since=7d").json()["byModel"].get("claude-haiku-4-5-reported")

    control.api("PUT", "/api/settings/compression", json={"prices": {"*-reported": {"input": 8, "output": 0}}})
    talk = Talk(control, provider, "claude-haiku-4-5-reported")
    talk.run("curl api/orders", json_output())
    [sent] = talk.finish()
    eventually(lambda: mine() and mine()["count"] == 2)
    assert mine()["bill"]["saved"] == round(mine()["tokensSaved"] * 8 * 1.25 / 1e6, 6) > 0
    assert 'tersewire_calls_total{model="claude-haiku-4-5-reported"} 2' in control.api("GET", "/metrics").text

    [latest] = control.api("GET", "/api/context/calls?limit=1").json()["calls"]
    path, stranger = f"/api/context/calls/{latest['id']}", new_key(READ, WRITE)
    assert [(b["original"], b["sent"]) for b in control.api("GET", path).json()["blocks"]] == [(json_output(), sent)]
    assert len(control.api("GET", f"/api/context/calls?conversation={latest['conversation']}").json()["calls"]) == 2
    assert control.api("GET", path, key=stranger).status_code == 404
    assert control.api("GET", "/api/context/calls", key=stranger).json()["calls"] == []
    own = control.api("GET", "/api/context/analytics", key=stranger).json()
    assert (own["byConversation"], own["byPerson"], own["totalRequests"]) == ({}, {}, 0)
    assert "reported" not in control.api("GET", "/metrics", key=stranger).text
    conversation, admin = f"/api/context/conversations/{latest['conversation']}", new_key(principal="boss")
    assert [control.api(method, conversation, key=stranger).status_code for method in ("GET", "DELETE")] == [404, 404]
    assert control.api("GET", conversation).json()["title"] == talk.messages[0]["content"]
    for seen in (control.api("GET", route, key=admin) for route in (path, conversation)):
        assert seen.json()["person"] == "local" and not re.search("order-7|curl api|Fix bug", seen.text)
    assert ",local," in control.api("GET", "/api/context/spend.csv", key=admin).text
    assert control.api("DELETE", "/api/context/call-texts", key=stranger).json() == {"deleted": 0}
    assert control.api("DELETE", "/api/context/call-texts").json()["deleted"] > 0
    assert control.api("GET", path).json()["blocks"] is None


def test_a_rewritten_flow_carries_its_saving_and_its_difference(serve, provider, tmp_path):
    proxy = serve("--set", f"save_stream_file={tmp_path / 'flows'}")
    talk = Talk(proxy, provider)
    talk.run("curl api/orders", json_output())
    talk.finish()
    proxy.stop()
    plain, rewritten = read_flows_from_paths([tmp_path / "flows"])
    assert not plain.comment and re.search(r"tokens, [1-9]\d% off", rewritten.comment)
    assert '-    "name": "order-7",' in Difference().prettify(b"", Metadata(flow=rewritten))


def test_every_route_without_a_parameter_answers_and_is_in_the_openapi_document(control):
    document = control.api("GET", "/api/openapi.json")
    for each in endpoints():
        assert document.json()["paths"][each.path][each.method.lower()]["summary"]
        if each.method == "GET" and "{" not in each.path:
            assert control.api("GET", each.path).status_code == 200, each.path
    assert set(re.findall(r'#/components/schemas/([^"]+)', document.text)) <= set(
        document.json()["components"]["schemas"]
    )


def test_every_route_tool_and_setting_is_in_the_manual():
    api, settings, ignored = ((DOCS / name).read_text() for name in ("api.md", "settings.md", "omniroute.md"))
    names = [each.path.removeprefix("/api/") for each in endpoints()] + [
        tool.removeprefix("omniroute_") for tool in TOOLS
    ]
    assert [name for name in names if f"`{name}`" not in api] == []
    named = set(re.findall(r"`(\w+)[`.]", settings + ignored))
    assert set(Settings.model_json_schema()["properties"]) - named == set()


def test_a_calls_view_holds_our_tool_and_the_text_of_a_retry(control, provider):
    def blocks():
        calls = control.api("GET", "/api/context/calls?model=claude-retried&order=asc").json()["calls"]
        return [control.api("GET", f"/api/context/calls/{call['id']}").json()["blocks"] for call in calls]

    talk = Talk(control, provider, "claude-retried")
    talk.headers = {"x_omniroute_compression": "rtk"}
    talk.run("docker logs retried", long_log("retried"))
    provider.script(Refuse(529))
    assert talk.post().status_code == 529
    [sent] = talk.finish()
    eventually(lambda: len(blocks()) == 3)
    first, _refused, retry = blocks()
    assert any(block["cause"] == "added" and "ccr_retrieve" in block["sent"] for block in first)
    assert ("docker logs retried", long_log("retried"), sent) in [
        (b["subject"], b["original"], b["sent"]) for b in retry
    ]


def test_no_route_shows_a_member_another_budget(serve, provider):
    budgets = {"people": {"*": 7777, "ADA": 55, "grace": 7777}, "projects": {"merger": 7777}}
    proxy = serve(settings={"budgets": budgets})
    with closing(open_store(proxy.data_dir)) as store:
        _, key = store.keys.create("Ada", MEMBER_SCOPES, "Ada")
    proxy.post("/v1/messages", BODY, x_tersewire_key=key).raise_for_status()
    proxy.config_file.write_text("budgets: {people: {grace: -7777}}")
    assert "grace" in str(proxy.api("GET", "/api/settings/compression").json()["warnings"])
    for each in endpoints():
        if each.method == "GET" and "{" not in each.path and "schema" not in each.path:
            assert not re.search(r"grace|merger|(?<![\d.])7777\b", proxy.api("GET", each.path, key=key).text), each.path
    assert proxy.api("GET", "/api/settings/compression", key=key).json()["budgets"]["people"] == {"Ada": 55}
    [own] = eventually(
        lambda: [b for b in proxy.api("GET", "/api/context/analytics", key=key).json()["budgets"] if b["spent"]]
    )
    assert (own["limit"], proxy.api("GET", f"/api/context/calls?person={own['name']}").json()["total"]) == (55, 1)
