import pytest

from tersewire.addon.launch import LaunchError
from tersewire.addon.launch.environment import proxy_variables, reverse_variables, unlisted_base_urls
from tersewire.addon.launch.outer_proxy import OuterProxy
from tersewire.recipes import UnknownRecipeError, named

URL = "http://127.0.0.1:9000"


def test_loopback_and_the_users_exemptions_stay_direct_but_providers_do_not():
    environ = {"no_proxy": "corp.example, .openai.com,mine.openai.azure.com", "NO_PROXY": "10.0.0.0/8,*"}
    variables = proxy_variables(environ, URL, {})
    assert variables["NO_PROXY"] == variables["no_proxy"] == "corp.example,10.0.0.0/8,localhost,127.0.0.1,::1"
    assert "HTTP_PROXY" not in variables


def test_an_added_host_is_reached_on_loopback_and_over_plain_http():
    variables = proxy_variables({}, URL, {}, ["localhost"])
    assert (variables["NO_PROXY"], variables["http_proxy"]) == ("127.0.0.1,::1", "http://127.0.0.1:9000")


def test_a_second_tersewire_chains_to_the_users_proxy_and_not_to_the_first():
    users = {"HTTPS_PROXY": "http://me:p%40ss@proxy.example:3128", "NO_PROXY": "api.openai.com"}
    once = users | proxy_variables(users, URL, {})
    outer = OuterProxy.from_environment(once)
    assert (outer.address, outer.credentials) == (("proxy.example", 3128), "me:p@ss")
    assert not outer.carries("api.openai.com", 443)
    assert once | proxy_variables(once, URL, {}) == once


@pytest.mark.parametrize(
    ("host", "carried"),
    [
        ("api.anthropic.com", True),
        ("git.corp.example", False),
        ("notcorp.example", True),
        ("10.1.2.3", False),
        ("11.1.2.3", True),
        ("other-port.example", True),
        ("127.0.0.1", False),
        ("localhost", False),
        ("::1", False),
    ],
)
def test_what_the_outer_proxy_carries(host, carried):
    environ = {"https_proxy": "proxy.example:3128", "no_proxy": ".Corp.example,10.0.0.0/8,other-port.example:8443"}
    assert OuterProxy.from_environment(environ).carries(host, 443) == carried


@pytest.mark.parametrize("url", ["socks5://me:secret@proxy.example:1080", "http://me:secret@proxy.example:port"])
def test_a_proxy_that_cannot_be_chained_to_is_refused_without_its_password(url):
    with pytest.raises(LaunchError, match="HTTPS_PROXY") as refusal:
        OuterProxy.from_environment({"HTTPS_PROXY": url})
    assert "secret" not in str(refusal.value)


def test_reverse_mode_keeps_the_path_of_a_base_url():
    variables = reverse_variables({"ANTHROPIC_BASE_URL": "https://llm.example.com/anthropic"}, URL)
    assert variables["ANTHROPIC_BASE_URL"] == "http://127.0.0.1:9000/anthropic"
    assert variables["OPENAI_BASE_URL"] == "http://127.0.0.1:9000/v1"


def test_a_base_url_that_bypasses_the_proxy_is_found():
    environ = {"ANTHROPIC_BASE_URL": "https://llm.example.com", "OPENAI_BASE_URL": "https://openrouter.ai/api/v1"}
    assert unlisted_base_urls(environ) == [
        "ANTHROPIC_BASE_URL points at llm.example.com, which is not a known provider; add --host llm.example.com."
    ]


def test_codex_and_opencode_are_pointed_at_the_upstream_their_own_way():
    codex, variables = named("codex"), reverse_variables({}, URL, named("opencode").upstream_variables)
    assert variables["ANTHROPIC_BASE_URL"] == f"{URL}/v1"
    ours = ["-c", f'openai_base_url="{URL}/v1"']
    assert codex.pointed_at_upstream(["/bin/codex", "exec", "codex"], variables) == [
        "/bin/codex",
        *ours,
        "exec",
        "codex",
    ]
    assert codex.pointed_at_upstream(["npx", "-y", "@openai/codex@1"], variables)[3:] == ours
    with pytest.raises(UnknownRecipeError, match="would not go to the upstream"):
        codex.pointed_at_upstream(["./script"], variables)
