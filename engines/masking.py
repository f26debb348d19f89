"""Masks credentials in whatever is about to be saved or shown: captures, raw output, the log and saved traffic."""

import re

import re2

REDACTED = "[REDACTED]"

_NAME = r"(?:secret|token|passw(?:or)?d|passphrase|pwd|api[_-]?key|access[_-]?key|private[_-]?key|credentials?|[_-]key)"
_HEADER = r"(?:authorization|cookie|websocket-protocol)"
# The first group of each, if it has one, is the label that stays.
_SECRETS = [
    re.compile(pattern)
    for pattern in (
        r"()-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?s:.*?)(?:-----END [A-Z ]{0,50}-----|\Z)",
        rf"(?i)({_HEADER}[\"']?[ \t]{{0,8}}[:=][ \t]{{0,8}}[\"']?)[^\r\n]+",
        rf"(?i)((?:{_HEADER}|{_NAME})', b')[^']+",  # a header, as Python prints it
        r"(?i)([?&][\w-]{0,30}(?:key|signature|sig)=)[^\s&\"']+",
        r"(?i)(\bbearer )[\w.~+/=-]{8,}",
        r"(://[^\s:/@]{0,200}:)[^\s/]{1,500}(?=@)",
        r"(://)[\w-]{16,500}(?=@)",
        rf"(?i)({_NAME}(?:[_-]\w{{1,30}})?\\?[\"']?[ \t]{{0,8}}[:=][ \t]{{0,8}})(?:\"[^\"\n]+\"|'[^'\n]+'|[^\s&]+)",
        rf"(?i)(--[\w-]{{0,30}}{_NAME} )[^\s-]\S*",
        r"()(?<![A-Za-z0-9])(?:sk-|[sr]k_(?:live|test)_|gh[opsur]_|github_pat_|glpat-|xox[a-z]-|npm_|hf_|pypi-|AIza"
        r"|tw_|ya29\.)[\w-]{16,}",
        r"()\b(?:AKIA|ASIA)[A-Z0-9]{16}\b",
        r"()(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*",
    )
]
_BLOCK, *_IN_A_LINE = _SECRETS
# A line with a secret holds one of these. RE2 finds them fifty times as fast as the patterns above are tried.
_SUSPECT = re2.compile(
    (
        rf"(?i:{_HEADER}|bearer |://[^\s/]*@|{_NAME}(?:[_-][^\s:=]*)?\\?[\"']?[ \t]*[:=]|--\S*{_NAME} |', b'"
        r"|(?:key|signature|sig)=)"
        r"|sk-|k_live_|k_test_|gh[opsur]_|github_pat_|glpat-|xox[a-z]-|npm_|hf_|pypi-|AIza|tw_|ya29\.|AKIA|ASIA|eyJ"
    ).encode()
)
_SECRET_HEADER = re.compile(rf"(?i){_HEADER}|{_NAME}(?![a-z])")
_VALUE = re.compile(r"""[^\s,;:=&|"'`\\(){}\[\]]+""")  # what no layout takes apart
_WORD = re.compile(r"\w+")
_NO_SECRETS = {"null", "true", "false", "None", "True", "False", REDACTED[1:-1]}


def redact(text: str, mark: str = REDACTED) -> str:
    return _redacted(text, mark, [])


def redact_both(original: str, shortened: str) -> tuple[str, str]:
    """A layout such as a table parts a value from the name that gave it away, so it is then known by its words."""
    secrets: list[str] = []
    original, shortened = _redacted(original, REDACTED, secrets), redact(shortened)
    if not secrets:
        return original, shortened
    telling, shown = _words("\n".join(secrets)) - _NO_SECRETS, set(original.split("\n"))

    def masked(value: re.Match[str]) -> str:
        return value[0] if telling.isdisjoint(_words(value[0])) else REDACTED

    return original, "\n".join(line if line in shown else _VALUE.sub(masked, line) for line in shortened.split("\n"))


def is_secret_header(name: str) -> bool:
    return bool(_SECRET_HEADER.search(name))


def _words(text: str) -> set[str]:
    return {*_VALUE.findall(text), *_WORD.findall(text)}


def _redacted(text: str, mark: str, secrets: list[str]) -> str:
    """Adds what it masks to `secrets`."""

    def masked(secret: re.Match[str]) -> str:
        secrets.append(secret[0][len(secret[1]) :])
        return secret[1] + mark

    if "-----BEGIN " in text:
        text = _BLOCK.sub(masked, text)
    data, done, parts = text.encode(errors="surrogatepass"), 0, list[bytes]()
    while found := _SUSPECT.search(data, done):
        start, end = data.rfind(b"\n", done, found.start()) + 1 or done, data.find(b"\n", found.end()) + 1 or len(data)
        line = data[start:end].decode(errors="surrogatepass")
        for secret in _IN_A_LINE:
            line = secret.sub(masked, line)
        parts += data[done:start], line.encode(errors="surrogatepass")
        done = end
    return b"".join([*parts, data[done:]]).decode(errors="surrogatepass") if parts else text
