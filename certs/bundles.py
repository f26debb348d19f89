"""Trust bundles: what clients are told to trust, and what providers are verified against."""

import hashlib
import re
import ssl
from collections.abc import Mapping
from pathlib import Path

import certifi

from tersewire import system
from tersewire.certs.files import write_once
from tersewire.certs.keyring import Keyring

# The file that one of these names is trusted in place of the usual roots.
REPLACING_VARIABLES = (
    "SSL_CERT_FILE",
    "CURL_CA_BUNDLE",
    "REQUESTS_CA_BUNDLE",
    "AWS_CA_BUNDLE",
    "CLOUDSDK_CORE_CUSTOM_CA_CERTS_FILE",
    "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH",
    "HTTPLIB2_CA_CERTS",
    "NIX_SSL_CERT_FILE",
)
# The file that one of these names is trusted beside them.
EXTENDING_VARIABLES = ("NODE_EXTRA_CA_CERTS", "CODEX_CA_CERTIFICATE", "DENO_CERT")

_SYSTEM_BUNDLES = (
    ssl.get_default_verify_paths().openssl_cafile,
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/ssl/cert.pem",
)
_CERTIFICATE = re.compile(rb"-----BEGIN (?:TRUSTED )?CERTIFICATE-----[^-]+-----END (?:TRUSTED )?CERTIFICATE-----")


def usual_roots(environ: Mapping[str, str]) -> bytes:
    """All the roots that a client here might have trusted without us, a company's own among them."""
    named = [environ.get(variable, "") for variable in (*REPLACING_VARIABLES, *EXTENDING_VARIABLES)]
    return _certificates_in(_system_roots() + _read(*named))


def provider_roots(keyring: Keyring, environ: Mapping[str, str], more: bytes = b"") -> Path:
    return _bundle(keyring.folder, usual_roots(environ) + more)


def trust_variables(folder: Path, ours: bytes, environ: Mapping[str, str]) -> dict[str, str]:
    """For each variable, a file in the folder of what it trusted before, and our certificates."""
    usual = _read(environ.get("SSL_CERT_FILE", "")) or _system_roots()
    before = {variable: _read(environ.get(variable, "")) or usual for variable in REPLACING_VARIABLES}
    before |= {variable: _read(environ.get(variable, "")) for variable in EXTENDING_VARIABLES}
    # Codex reads SSL_CERT_FILE only while its own variable is unset.
    before["CODEX_CA_CERTIFICATE"] = before["CODEX_CA_CERTIFICATE"] or _read(environ.get("SSL_CERT_FILE", ""))
    files = {pem: _bundle(folder, pem + ours) for pem in set(before.values())}
    return {variable: str(files[pem]) for variable, pem in before.items()}


def _system_roots() -> bytes:
    return _read(certifi.where(), *_SYSTEM_BUNDLES) + system.stored_roots()


def _read(*names: str) -> bytes:
    paths = dict.fromkeys(Path(name).resolve() for name in names)
    return b"".join(path.read_bytes() for path in paths if path.is_file())


def _certificates_in(pem: bytes) -> bytes:
    return b"\n".join(dict.fromkeys(_CERTIFICATE.findall(pem.replace(b"\r", b"")))) + b"\n"


def _bundle(folder: Path, pem: bytes) -> Path:
    """Named by its content, so that runs with different environments never overwrite each other's."""
    content = _certificates_in(pem)
    path = folder / "bundles" / f"{hashlib.sha256(content).hexdigest()[:16]}.pem"
    write_once(path, content)
    return path
