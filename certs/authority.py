"""One certificate authority, which can sign only for the hosts that it was made for."""

import ipaddress
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import Self

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.types import CertificateIssuerPrivateKeyTypes
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from tersewire.certs.files import write_once

_LIFETIME = timedelta(days=3650)
_MAKE_ANEW = "Delete it, and a new one is made; repeat `tersewire cert install` if you had run it."
_CLOCK_SKEW = timedelta(days=2)
_ALL_ADDRESSES = [x509.IPAddress(ipaddress.ip_network(network)) for network in ("0.0.0.0/0", "::/0")]
_SIGNS_CERTIFICATES = x509.KeyUsage(
    digital_signature=True,
    key_cert_sign=True,
    crl_sign=True,
    content_commitment=False,
    key_encipherment=False,
    data_encipherment=False,
    key_agreement=False,
    encipher_only=False,
    decipher_only=False,
)


class AuthorityError(OSError):
    """A CA's file can't be used. The message names the fix."""


@dataclass(frozen=True)
class Authority:
    key: ec.EllipticCurvePrivateKey
    certificate: x509.Certificate

    @classmethod
    def open(cls, path: Path, hosts: Sequence[str]) -> Self:
        """The authority in this file, which is made for `hosts` if it is missing."""
        if not path.exists():
            write_once(path, new_authority(hosts))
        return cls.read(path)

    @classmethod
    def read(cls, path: Path, fix: str = _MAKE_ANEW) -> Self:
        pem = path.read_bytes()
        try:
            key = serialization.load_pem_private_key(pem, None)
            certificate = x509.load_pem_x509_certificate(pem)
            certificate.extensions.get_extension_for_class(x509.NameConstraints)
        except (ValueError, TypeError, x509.ExtensionNotFound) as error:
            raise AuthorityError(f"The CA in {path} is damaged. {fix}") from error
        if not isinstance(key, ec.EllipticCurvePrivateKey) or key.public_key() != certificate.public_key():
            raise AuthorityError(f"The CA in {path} is damaged. {fix}")
        if certificate.not_valid_after_utc < datetime.now(UTC):
            raise AuthorityError(f"The CA in {path} has expired. {fix}")
        return cls(key, certificate)

    @property
    def certificate_pem(self) -> bytes:
        return self.certificate.public_bytes(serialization.Encoding.PEM)

    @property
    def fingerprint(self) -> str:
        """SHA-1, by which the systems' stores name a certificate."""
        return self.certificate.fingerprint(hashes.SHA1()).hex()

    @cached_property
    def permitted(self) -> frozenset[str]:
        """The names that it can sign for, each with all below it."""
        constraints = self.certificate.extensions.get_extension_for_class(x509.NameConstraints).value
        return frozenset(str(name.value) for name in constraints.permitted_subtrees or ())

    def can_sign(self, host: str) -> bool:
        labels = str(_subtree(host.lower()).value).split(".")
        return any(".".join(labels[start:]) in self.permitted for start in range(len(labels)))

    def certified_by(self, key: CertificateIssuerPrivateKeyTypes, issuer: x509.Certificate) -> x509.Certificate:
        """Our certificate, signed by another CA, so that whoever trusts that one accepts what we sign."""
        ours = self.certificate
        builder = x509.CertificateBuilder(
            issuer.subject,
            ours.subject,
            self.key.public_key(),
            x509.random_serial_number(),
            ours.not_valid_before_utc,
            ours.not_valid_after_utc,
            list(ours.extensions),
        )
        issuer_id = x509.AuthorityKeyIdentifier.from_issuer_public_key(key.public_key())
        return builder.add_extension(issuer_id, critical=False).sign(key, hashes.SHA256())


def general_name(host: str) -> x509.GeneralName:
    """The host as a certificate names it."""
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        return x509.DNSName(host)


def _subtree(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_network(host))
    except ValueError:
        return x509.DNSName(host.removeprefix("*."))


def _constraints(hosts: Sequence[str]) -> x509.NameConstraints:
    # A kind of name that the constraints don't mention is unconstrained, so both kinds are always mentioned.
    permitted = [_subtree(host) for host in hosts]
    kinds = {type(name) for name in permitted}
    if x509.DNSName not in kinds:
        permitted.append(x509.DNSName("invalid"))
    return x509.NameConstraints(permitted, None if x509.IPAddress in kinds else _ALL_ADDRESSES)


def new_authority(hosts: Sequence[str]) -> bytes:
    """Its key and certificate, as PEM."""
    key = ec.generate_private_key(ec.SECP256R1())
    # Trust stores look a CA up by its subject, so no two may share one.
    name = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, f"Tersewire CA {secrets.token_hex(4)}")])
    now = datetime.now(UTC)
    certificate = (
        x509.CertificateBuilder()
        .subject_name(name)
        .issuer_name(name)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - _CLOCK_SKEW)
        .not_valid_after(now + _LIFETIME)
        .add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
        .add_extension(_SIGNS_CERTIFICATES, critical=True)
        .add_extension(_constraints(hosts), critical=True)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return private + certificate.public_bytes(pem)
