from pathlib import Path

import certifi
import pytest
from cryptography import x509

from tersewire import system
from tersewire.addon.proxy.hosts import PROVIDER_HOSTS
from tersewire.certs.bundles import provider_roots, trust_variables
from tersewire.certs.keyring import Keyring

pytestmark = pytest.mark.filterwarnings("ignore:Parsed a serial number")


def certificates(path):
    return set(x509.load_pem_x509_certificates(Path(path).read_bytes()))


@pytest.fixture
def keyring(tmp_path):
    return Keyring(tmp_path / "ours", PROVIDER_HOSTS)


@pytest.fixture
def company_ca(tmp_path):
    return Keyring(tmp_path / "company", ["example.com"]).certificate_file()


def test_a_root_in_the_systems_store_is_trusted_by_us_and_by_the_agent(keyring, company_ca, monkeypatch):
    monkeypatch.setattr(system, "stored_roots", company_ca.read_bytes)
    agents = trust_variables(keyring.folder, keyring.certificates, {})["SSL_CERT_FILE"]
    assert certificates(company_ca) <= certificates(provider_roots(keyring, {})) & certificates(agents)


def test_a_variable_that_replaces_the_roots_gets_the_roots_too(keyring):
    variables, ours = (
        trust_variables(keyring.folder, keyring.certificates, {}),
        certificates(keyring.certificate_file()),
    )
    assert certificates(variables["SSL_CERT_FILE"]) >= certificates(certifi.where()) | ours
    assert certificates(variables["NODE_EXTRA_CA_CERTS"]) == ours


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"])
def test_a_bundle_that_was_set_is_extended(keyring, company_ca, variable):
    environ = {variable: str(company_ca)}
    expected = certificates(company_ca) | certificates(keyring.certificate_file())
    assert certificates(trust_variables(keyring.folder, keyring.certificates, environ)[variable]) == expected
    assert certificates(provider_roots(keyring, environ)) > certificates(company_ca)


def test_a_bundle_saved_on_windows_gives_the_same_file(keyring, company_ca, tmp_path):
    saved = tmp_path / "saved.pem"
    saved.write_bytes(b"\xef\xbb\xbf" + company_ca.read_bytes().strip().replace(b"\n", b"\r\n"))
    assert trust_variables(keyring.folder, keyring.certificates, {"SSL_CERT_FILE": str(saved)}) == trust_variables(
        keyring.folder, keyring.certificates, {"SSL_CERT_FILE": str(company_ca)}
    )


def test_a_key_in_the_users_bundle_is_not_copied(keyring, company_ca):
    with_key = company_ca.with_name("mitmproxy-ca.pem")
    assert (
        b"KEY"
        not in Path(
            trust_variables(keyring.folder, keyring.certificates, {"SSL_CERT_FILE": str(with_key)})["SSL_CERT_FILE"]
        ).read_bytes()
    )
