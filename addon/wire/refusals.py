"""What providers refuse, and how they say so."""

import re
from enum import Enum, auto
from functools import lru_cache

from tersewire.addon.wire.cache_rules import claude_version
from tersewire.addon.wire.transcript import Envelope

BILLING_HEADER = "x-anthropic-billing-header"  # Claude Code's first system block: no prose, and new on every call
_FIRST_BOUND = {"opus": (5, 5), "sonnet": (5, 5), "haiku": (5, 5)}
_FIRST_BOUND_OF_OTHERS = (5, 1)


class Complaint(Enum):
    HOPELESS = auto()  # no other form of the request would help, as with no credit
    TOO_LONG = auto()
    DEFERRAL = auto()
    MARKS = auto()
    THINKING = auto()
    ACCESS = auto()  # the key, the account or the place is not let in
    OTHER = auto()


_COMPLAINTS = {
    Complaint.HOPELESS: rb"credit balance|insufficient[_ ](quota|credit|balance|funds)|(usage|spend\w*) limit|billing_"
    rb"|api[_ ]key[_ ](not valid|invalid|expired)|token has (been )?(expired|revoked)"
    rb"|invalid (x-api-key|bearer token|authentication)",
    Complaint.TOO_LONG: rb"(prompt|input) is too long|context_length_exceeded|maximum context length",
    Complaint.DEFERRAL: rb"defer_loading|tool_reference|additional_tools",
    Complaint.MARKS: rb"cache_control|cache ?point|prompt[_ ]cach|\bttl\b",
    Complaint.THINKING: rb"bound to a different conversation|signature\W+(in|of|for)\W+(the\W+)?(redacted_)?thinking",
    Complaint.ACCESS: rb"authenticat|authoriz|permission|credential|api[-_ ]?key|security token|expired|revoked"
    rb"|suspended|disabled|have access|not (allowed|available|supported) in|unsupported_country|model_not_found"
    rb"|not_found_error|does not exist",
}


def complaint_in(error: bytes) -> Complaint:
    found = (kind for kind, words in _COMPLAINTS.items() if re.search(words, error, re.IGNORECASE))
    return next(found, Complaint.OTHER)


def has_stamp(envelope: Envelope) -> bool:
    """Whether the body holds Claude Code's hash of it. We never compute, copy or remove that."""
    return any(part.text.lstrip().startswith(BILLING_HEADER) and "cch=" in part.text for part in envelope.system)


@lru_cache(256)
def binds_thinking(model: str) -> bool:
    """Whether the model refuses a signed thinking block once anything before it has changed."""
    family, version = claude_version(model.lower())
    if family:
        return version >= _FIRST_BOUND.get(family, _FIRST_BOUND_OF_OTHERS)
    # An alias or a Bedrock profile hides the version, and to guess wrong the other way costs a 400.
    return model.startswith("arn:") or ("claude" in model.lower() and not re.search(r"claude-?v?[1-4]", model.lower()))
