"""Finds credentials in a text that is about to be saved."""

import re

import re2

REDACTED = "[REDACTED]"

_NAME = r"(?:secret|token|passw(?:or)?d|passphrase|pwd|api[_-]?key|access[_-]?key|private[_-]?key|credentials?|_key)"
# The first group of each, if it has one, is the label that stays.
_SECRETS = [
    re.compile(pattern)
    for pattern in (
        r"()-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?s:.*?)(?:-----END [A-Z ]{0,50}-----|\Z)",
        r"(?i)((?:authorization|cookie)[\"']?[ \t]{0,8}[:=][ \t]{0,8}[\"']?)[^\r\n]+",
        r"(?i)(\bbearer )[\w.~+/=-]{8,}",
        r"(://[^\s:/@]{0,200}:)[^\s/]{1,500}(?=@)",
        rf"(?i)({_NAME}(?:[_-]\w{{1,30}})?\\?[\"']?[ \t]{{0,8}}[:=][ \t]{{0,8}})(?:\"[^\"\n]+\"|'[^'\n]+'|[^\s&]+)",
        rf"(?i)(--[\w-]{{0,30}}{_NAME} )[^\s-]\S*",
        r"()(?<![A-Za-z0-9])(?:sk-|[sr]k_(?:live|test)_|gh[opsur]_|github_pat_|glpat-|xox[a-z]-|npm_|hf_|pypi-|AIza"
        r"|ya29\.)[\w-]{16,}",
        r"()\b(?:AKIA|ASIA)[A-Z0-9]{16}\b",
        r"()(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*",
    )
]
_BLOCK, *_IN_A_LINE = _SECRETS
# A line with a secret holds one of these. RE2 finds them fifty times as fast as the patterns above are tried.
_SUSPECT = re2.compile(
    (
        rf"(?i:authorization|cookie|bearer |://[^\s/]*@|{_NAME}(?:[_-][^\s:=]*)?\\?[\"']?[ \t]*[:=]|--\S*{_NAME} )"
        r"|sk-|k_live_|k_test_|gh[opsur]_|github_pat_|glpat-|xox[a-z]-|npm_|hf_|pypi-|AIza|ya29\.|AKIA|ASIA|eyJ"
    ).encode()
)


def redact(text: str) -> str:
    if "-----BEGIN " in text:
        text = _BLOCK.sub(REDACTED, text)
    data, done, parts = text.encode(errors="surrogatepass"), 0, list[bytes]()
    while found := _SUSPECT.search(data, done):
        start, end = data.rfind(b"\n", done, found.start()) + 1 or done, data.find(b"\n", found.end()) + 1 or len(data)
        line = data[start:end].decode(errors="surrogatepass")
        for secret in _IN_A_LINE:
            line = secret.sub(rf"\1{REDACTED}", line)
        parts += data[done:start], line.encode(errors="surrogatepass")
        done = end
    return b"".join([*parts, data[done:]]).decode(errors="surrogatepass") if parts else text
