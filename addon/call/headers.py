"""What a call's HTTP headers tell us, and the one in which we say what we did."""

import re
from collections import Counter
from collections.abc import MutableMapping

from msgspec import Struct

from tersewire.addon.conversation.request import Request, Rewrite
from tersewire.addon.wire import endpoints, plans

type HeaderFields = list[tuple[bytes, bytes]]

COMPRESSION_HEADER = "x-omniroute-compression"
_LONGEST_LABEL, _LONGEST_SESSION = 768, 100
_CLIENT, _LONGEST_CLIENT = re.compile(r"[\w.-]*", re.ASCII), 30
_OF_ONE_HOP = (b"connection", b"keep-alive", b"te", b"transfer-encoding", b"content-length", b"expect")


class Head(Struct, frozen=True):
    """Of a reply."""

    status: int
    fields: HeaderFields = []

    def get(self, name: bytes) -> str:
        return next((value.decode("latin-1") for each, value in self.fields if each.lower() == name), "")

    def decoded(self) -> "Head":
        return Head(self.status, [field for field in self.fields if field[0].lower() != b"content-encoding"])


def request_from(host: str, path: str, headers: MutableMapping[str, str]) -> Request | None:
    """Takes our header off a provider's request. If it is a call to a model, gives it without its content."""
    authorization = headers.get("authorization", "")
    asked = "" if COMPRESSION_HEADER in authorization else headers.pop(COMPRESSION_HEADER, "")  # signed, it stays
    if (endpoint := endpoints.find(host, path)) is None:
        return None
    is_main_agent = headers.get("x-claude-code-request-class", "main") == "main"
    return Request(
        endpoint,
        b"",
        encoding=headers.get("content-encoding", ""),
        header=asked,
        flat_rate=endpoint.is_flat_rate(authorization + headers.get("x-api-key", "")),
        login=plans.login_of(headers.get("chatgpt-account-id") or authorization or headers.get("x-api-key", "")),
        session=headers.get("x-claude-code-session-id", "")[:_LONGEST_SESSION] if is_main_agent else "",
        client=_CLIENT.findall(headers.get("user-agent", "")[:_LONGEST_CLIENT])[0],
        skip_reason="signed" if authorization.startswith("AWS4-") or "X-Amz-Signature=" in path else "",
    )


def label(rewrite: Rewrite) -> str:
    """The value of the reply's x-omniroute-compression."""
    record = rewrite.record
    value = f"{record.mode}; source={record.source}"
    if record.changes:
        value += "; tokens={}->{}".format(*rewrite.tokens())
        rules: Counter[str] = Counter()
        for step in (step for decided in record.decided for step in decided.result.steps):
            rules.update(step.rules)
        if rules:
            value += "; rules: " + ", ".join(f"{name}x{count}" for name, count in rules.most_common())
    return re.sub(r"[^ -~]", "?", value)[:_LONGEST_LABEL]


def end_to_end(fields: HeaderFields) -> HeaderFields:
    return [field for field in fields if field[0].lower() not in _OF_ONE_HOP and field[0][:6].lower() != b"proxy-"]


def with_values(fields: HeaderFields, added: dict[str, str]) -> HeaderFields:
    """Each value joins the list that its header holds."""
    for name, value in ((name.encode(), value.encode()) for name, value in added.items()):
        values = [*(old for each, old in fields if each.lower() == name), value]
        fields = [*(field for field in fields if field[0].lower() != name), (name, b",".join(values))]
    return fields
