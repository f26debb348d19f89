"""Which format a URL speaks, and who is behind it."""

import re
from functools import lru_cache
from urllib.parse import unquote

from msgspec import Struct

from tersewire.addon.wire.anthropic import Anthropic
from tersewire.addon.wire.chat import Chat
from tersewire.addon.wire.converse import Converse
from tersewire.addon.wire.format import Format
from tersewire.addon.wire.gemini import Gemini
from tersewire.addon.wire.responses import Responses

ANTHROPIC, CHAT, RESPONSES, GEMINI, CONVERSE = Anthropic(), Chat(), Responses(), Gemini(), Converse()

_PATHS: tuple[tuple[re.Pattern[str], Format], ...] = tuple(
    (re.compile(pattern + "/?$"), wire)
    for pattern, wire in (
        (r"(?:^|/v\d\w*)/messages(?P<count>/count_tokens)?", ANTHROPIC),
        (r"/chat/completions", CHAT),
        (r"/responses(?:(?P<compact>/compact)|(?P<count>/input_tokens))?", RESPONSES),
        (r"/anthropic/models/(?:(?P<count>count-tokens)|(?P<model>[^/:]+)):(?:rawPredict|streamRawPredict)", ANTHROPIC),
        (r"(?:/(?:models|tunedModels|endpoints)/(?P<model>[^/:]+)|/v1internal):"
         r"(?:generateContent|(?P<framed>streamGenerateContent)|(?P<count>countTokens))", GEMINI),
        (r"/model/(?P<model>.*(?:anthropic|arn).*)/invoke(?P<framed>-with-response-stream)?", ANTHROPIC),
        (r"/model/(?P<model>.+)/converse(?P<framed>-stream)?", CONVERSE),
    )
)  # fmt: skip

_PROVIDERS = (
    ("anthropic.com", "anthropic"),
    ("openai.com", "openai"),
    ("chatgpt.com", "openai"),
    ("aiplatform.googleapis.com", "vertex"),
    ("rep.googleapis.com", "vertex"),
    ("googleapis.com", "google"),
    ("githubcopilot.com", "copilot"),
    ("azure.com", "azure"),
    ("amazonaws.com", "bedrock"),
    ("openrouter.ai", "openrouter"),
)
_FLAT_RATE_HOSTS = (
    *("chatgpt.com", "cloudcode-pa.googleapis.com", "api.kimi.com"),
    *("coding.dashscope.aliyuncs.com", "coding-intl.dashscope.aliyuncs.com"),
)
_MAKERS = (("claude", "anthropic"), ("gemini", "google"), ("gpt", "openai"))


class Endpoint(Struct, frozen=True):
    wire: Format
    host: str
    model: str = ""  # if the path names it
    only_counts: bool = False  # it counts tokens and runs no model
    can_splice: bool = True  # the reply is one JSON body or server-sent events
    only_compacts: bool = False  # it gives back a shorter history

    def provider(self, model: str) -> str:
        return _provider(self.host, model)

    @property
    def serves_only_plans(self) -> bool:
        return self.host.endswith(_FLAT_RATE_HOSTS)

    def is_flat_rate(self, authorization: str) -> bool:
        """Whether it may be. Copilot bills by the token, as does a workload whose token looks like a login's."""
        return self.serves_only_plans or self.host.endswith("githubcopilot.com") or "sk-ant-oat" in authorization


def find(host: str, path_and_query: str) -> Endpoint | None:
    path, _, query = path_and_query.partition("?")
    for pattern, wire in _PATHS:
        if found := pattern.search(path):
            named = found.groupdict()
            can_splice = not named.get("framed") or "alt=sse" in query
            model, counts, compacts = unquote(named.get("model") or ""), named.get("count"), named.get("compact")
            return Endpoint(wire, host.lower(), model, bool(counts), can_splice, bool(compacts))
    return None


@lru_cache(256)
def _provider(host: str, model: str) -> str:
    if named := next((name for ending, name in _PROVIDERS if host.endswith(ending)), ""):
        return named
    if label := re.fullmatch(r"(?:.+\.)?([a-z][\w-]*)\.(?:com|ai|io|co|sh|xyz)", host):
        return label[1]
    # A local server or a gateway.
    return next((name for start, name in _MAKERS if model.startswith(start)), host)
