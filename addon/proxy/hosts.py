"""The hosts that are decrypted. A host is an exact name, an IP address, or `*.suffix` for all names below it."""

import ipaddress
import re
from collections.abc import Iterable
from urllib.parse import urlsplit

SERVER_INFO_PATH = "/.well-known/tersewire"  # on any host; `env` and `run --server` ask the proxy for it

_NAMED = """
    api.anthropic.com claude.googleapis.com api.openai.com chatgpt.com
    ae.api.openai.com au.api.openai.com eu.api.openai.com in.api.openai.com jp.api.openai.com us.api.openai.com
    generativelanguage.googleapis.com cloudcode-pa.googleapis.com
    aiplatform.googleapis.com aiplatform.us.rep.googleapis.com aiplatform.eu.rep.googleapis.com
    api.githubcopilot.com api.individual.githubcopilot.com api.business.githubcopilot.com
    api.enterprise.githubcopilot.com models.github.ai
    *.openai.azure.com *.services.ai.azure.com *.cognitiveservices.azure.com
    openrouter.ai ai-gateway.vercel.sh router.huggingface.co
    api.cerebras.ai api.deepinfra.com api.deepseek.com api.fireworks.ai api.groq.com api.minimax.io api.mistral.ai
    codestral.mistral.ai api.moonshot.ai api.perplexity.ai api.sambanova.ai api.together.xyz api.together.ai
    api.x.ai api.z.ai integrate.api.nvidia.com api.kimi.com api.moonshot.cn opencode.ai gateway.ai.cloudflare.com
    dashscope.aliyuncs.com dashscope-intl.aliyuncs.com coding.dashscope.aliyuncs.com coding-intl.dashscope.aliyuncs.com
    dashscope-us.aliyuncs.com cn-hongkong.dashscope.aliyuncs.com api-inference.modelscope.cn api.cline.bot
    token-plan.ap-southeast-1.maas.aliyuncs.com token-plan.cn-beijing.maas.aliyuncs.com
"""

# A name constraint can only end a name. Regions are listed because their common endings, googleapis.com,
# amazonaws.com and api.aws, would let the CA sign for a user's storage and cloud accounts too.
_VERTEX_REGIONS = """
    africa-south1 asia-east1 asia-east2 asia-northeast1 asia-northeast2 asia-northeast3 asia-south1 asia-southeast1
    asia-southeast2 australia-southeast1 australia-southeast2 europe-central2 europe-north1 europe-southwest1
    europe-west1 europe-west2 europe-west3 europe-west4 europe-west6 europe-west8 europe-west9 europe-west12
    me-central1 me-central2 me-west1 northamerica-northeast1 northamerica-northeast2 southamerica-east1
    southamerica-west1 us-central1 us-east1 us-east4 us-east5 us-south1 us-west1 us-west2 us-west3 us-west4
"""
_BEDROCK_REGIONS = """
    af-south-1 ap-east-2 ap-northeast-1 ap-northeast-2 ap-northeast-3 ap-south-1 ap-south-2 ap-southeast-1
    ap-southeast-2 ap-southeast-3 ap-southeast-4 ap-southeast-5 ap-southeast-6 ap-southeast-7 ca-central-1 ca-west-1
    eu-central-1 eu-central-2 eu-north-1 eu-south-1 eu-south-2 eu-west-1 eu-west-2 eu-west-3 il-central-1 me-central-1
    me-south-1 mx-central-1 sa-east-1 us-east-1 us-east-2 us-gov-east-1 us-gov-west-1 us-west-1 us-west-2
"""

PROVIDER_HOSTS = (
    *_NAMED.split(),
    *(f"{region}-aiplatform.googleapis.com" for region in _VERTEX_REGIONS.split()),
    *(f"bedrock-runtime.{region}.amazonaws.com" for region in _BEDROCK_REGIONS.split()),
    *(f"bedrock-mantle.{region}.api.aws" for region in _BEDROCK_REGIONS.split()),
    *(f"aws-external-anthropic.{region}.api.aws" for region in _BEDROCK_REGIONS.split()),
)
_BUILT_IN = frozenset(PROVIDER_HOSTS)

_LABEL = r"[a-z0-9_](?:[a-z0-9_-]{0,61}[a-z0-9])?"
_HOST = re.compile(rf"(?:\*\.{_LABEL}\.)?(?:{_LABEL}\.)*{_LABEL}")
_LONGEST_HOST = 240  # It names its CA's file.


def parse_host(typed: str) -> str:
    """The host in what a user typed: a name, a name with a port, or a whole URL."""
    text = typed.strip()
    if _is_address(text):
        return str(ipaddress.ip_address(text))
    try:
        name = urlsplit(text if "://" in text else f"//{text}").hostname or ""
        name = name.rstrip(".").encode("idna").decode()
    except ValueError:
        name = ""
    if _is_address(name) or (len(name) <= _LONGEST_HOST and _HOST.fullmatch(name)):
        return name
    raise ValueError(f"{typed!r} is not a host. Give a name such as llm.example.com or *.llm.example.com.")


def host_pattern(hosts: Iterable[str]) -> str:
    """A regular expression for any of the hosts, with or without a port, anchored at both ends."""
    names = (re.escape(host).replace(r"\*", "[^:]+") for host in hosts)
    return rf"(?i)^(?:{'|'.join(names)})(?::\d+)?$"


def is_built_in(host: str) -> bool:
    return host in _BUILT_IN


def is_loopback(host: str) -> bool:
    return ipaddress.ip_address(host).is_loopback if _is_address(host) else host.lower() == "localhost"


def _is_address(text: str) -> bool:
    try:
        ipaddress.ip_address(text)
    except ValueError:
        return False
    return True
