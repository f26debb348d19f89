import ssl
from concurrent.futures import ThreadPoolExecutor

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from mitmproxy.certs import dummy_cert

from tersewire import system
from tersewire.addon.proxy.hosts import PROVIDER_HOSTS
from tersewire.certs.authority import AuthorityError, general_name
from tersewire.certs.keyring import Keyring


def accepts(keyring, authority, host, folder):
    """Whether OpenSSL, trusting the keyring, takes a certificate that this authority signed for the host."""
    leaf = dummy_cert(authority.key, authority.certificate, None, [general_name(host)])
    key = authority.key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    (folder / "leaf.pem").write_bytes(key + leaf.to_pem())
    serving = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    serving.load_cert_chain(folder / "leaf.pem")
    up, down = ssl.MemoryBIO(), ssl.MemoryBIO()
    server = serving.wrap_bio(up, down, server_side=True)
    client = ssl.create_default_context(cafile=keyring.certificate_file()).wrap_bio(down, up, server_hostname=host)
    for side in (client, server, client):
        try:
            side.do_handshake()
        except ssl.SSLWantReadError:
            continue
        except ssl.SSLCertVerificationError as error:
            assert "subtree" in error.verify_message
            return False
    return client.version() is not None


@pytest.mark.parametrize(
    ("host", "accepted"),
    [
        ("api.anthropic.com", True),
        ("mine.openai.azure.com", True),
        ("bedrock-runtime.us-east-1.amazonaws.com", True),
        ("bank.example", False),
        ("anthropic.com", False),
        ("storage.googleapis.com", False),
        ("s3.us-east-1.amazonaws.com", False),
        ("192.0.2.1", False),
        ("2001:db8::1", False),
    ],
)
def test_the_key_is_good_for_provider_hosts_only(tmp_path, host, accepted):
    keyring = Keyring(tmp_path, PROVIDER_HOSTS)
    assert accepts(keyring, keyring.authorities[0], host, tmp_path) == accepted
    assert (keyring.signer_for(host) is not None) == accepted


@pytest.mark.parametrize("host", ["llm.example.com", "192.0.2.1", "2001:db8::1"])
def test_an_added_host_gets_its_own_authority_and_the_first_stays(tmp_path, host):
    first = Keyring(tmp_path, PROVIDER_HOSTS).certificates
    Keyring(tmp_path, PROVIDER_HOSTS, [host])
    keyring = Keyring(tmp_path, PROVIDER_HOSTS)
    assert keyring.certificates.startswith(first)
    assert accepts(keyring, keyring.signer_for(host), host, tmp_path)
    assert not accepts(keyring, keyring.signer_for(host), "bank.example", tmp_path)
    assert not accepts(keyring, keyring.signer_for(host), "192.0.2.2", tmp_path)


@pytest.mark.skipif(system.IS_WINDOWS, reason="there the data folder keeps them private")
def test_keys_are_private_and_the_certificate_file_has_none(tmp_path):
    keyring = Keyring(tmp_path, PROVIDER_HOSTS, ["llm.example.com"])
    public = keyring.certificate_file().read_bytes()
    keys = [path for path in tmp_path.rglob("*") if path.is_file() and b"PRIVATE KEY" in path.read_bytes()]
    assert [path.stat().st_mode & 0o777 for path in keys] == [0o600, 0o600]
    assert b"PRIVATE KEY" not in public
    for certificate in x509.load_pem_x509_certificates(public):
        assert certificate.extensions.get_extension_for_class(x509.NameConstraints).critical


def test_racing_first_uses_agree_on_one_authority(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(lambda _: Keyring(tmp_path, PROVIDER_HOSTS).certificates, range(8)))) == 1


def test_a_damaged_authority_is_named_and_kept(tmp_path):
    path = Keyring(tmp_path, PROVIDER_HOSTS).folder / "mitmproxy-ca.pem"
    path.write_bytes(path.read_bytes()[:300])
    with pytest.raises(AuthorityError, match=r"mitmproxy-ca\.pem is damaged"):
        Keyring(tmp_path, PROVIDER_HOSTS)
    assert len(path.read_bytes()) == 300


def test_an_older_authority_stays_and_newer_providers_share_one_more(tmp_path):
    older = Keyring(tmp_path, [host for host in PROVIDER_HOSTS if not host.endswith((".aws", "claude.googleapis.com"))])
    keyring = Keyring(tmp_path, PROVIDER_HOSTS)
    assert [each.fingerprint for each in keyring.authorities][:-1] == [older.authorities[0].fingerprint]
    assert keyring.signer_for("jp.api.openai.com") == keyring.authorities[0]
    assert accepts(keyring, keyring.authorities[1], "bedrock-mantle.us-east-1.api.aws", tmp_path)
    assert not accepts(keyring, keyring.authorities[1], "lambda.us-east-1.api.aws", tmp_path)
    assert Keyring(tmp_path, PROVIDER_HOSTS).certificates == keyring.certificates
