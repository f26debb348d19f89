import re

import pytest

from tersewire.addon.proxy.hosts import PROVIDER_HOSTS, host_pattern, parse_host


@pytest.mark.parametrize(
    "typed", ["llm.example.com", " LLM.Example.com. ", "llm.example.com:8443", "https://llm.example.com/v1?x=1"]
)
def test_a_host_is_found_however_it_is_typed(typed):
    assert parse_host(typed) == "llm.example.com"


@pytest.mark.parametrize("typed", ["", "*", "*.com", "a b", "../x", ".*", "a..b", "http://[", "a" * 300])
def test_what_is_no_host_is_refused(typed):
    with pytest.raises(ValueError, match="is not a host"):
        parse_host(typed)


@pytest.mark.parametrize(
    ("host", "is_provider"),
    [
        ("api.openai.com:443", True),
        ("API.OPENAI.COM", True),
        ("mine.openai.azure.com:443", True),
        ("coding-intl.dashscope.aliyuncs.com:443", True),
        ("gateway.ai.cloudflare.com:443", True),
        ("oss.aliyuncs.com:443", False),
        ("api.openai.com.example.net:443", False),
        ("notapi.openai.com:443", False),
        ("api-openai.com:443", False),
        ("auth.openai.com:443", False),
    ],
)
def test_only_whole_names_match(host, is_provider):
    assert bool(re.search(host_pattern(PROVIDER_HOSTS), host)) == is_provider
