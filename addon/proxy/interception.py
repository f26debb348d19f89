"""Decrypts provider hosts with our CA, verifies them, and leaves all other traffic alone."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from cryptography import x509
from mitmproxy import certs, ctx, exceptions, http, tls
from mitmproxy.addonmanager import Loader
from mitmproxy.proxy.mode_specs import ProxyMode, ReverseMode

from tersewire.addon.data_dir import default_data_dir
from tersewire.addon.proxy.hosts import PROVIDER_HOSTS, SERVER_INFO_PATH, host_pattern, parse_host
from tersewire.addon.store.folders import make_private
from tersewire.addon.wire import json_text
from tersewire.certs.authority import Authority, general_name
from tersewire.certs.bundles import provider_roots
from tersewire.certs.keyring import Keyring

_LONGEST_COMMON_NAME = 63
_OPTIONS = {
    "tersewire_ca": "A file from `tersewire cert create`, to sign with in place of the data folder's CA.",
    "tersewire_tls_cert": "The proxy's own certificate chain, in PEM. Every client then needs a key.",
    "tersewire_tls_key": "That certificate's private key, if it is in another file.",
}


class Interception:
    keyring: Keyring  # made once running: while options are still being read, the data folder isn't known

    def __init__(self) -> None:
        self.ca_home: Path | None = None  # in place of the data folder
        self._added_hosts: list[str] = []
        self._pattern = ""
        self._matches = re.compile("(?!)").match
        self._cross_chains: dict[str, list[certs.Cert]] = {}
        self._own: certs.CertStoreEntry | None = None

    def load(self, loader: Loader) -> None:
        loader.add_option("tersewire_hosts", Sequence[str], [], "More provider hosts to decrypt.")
        for name, description in _OPTIONS.items():
            loader.add_option(name, str, "", description)

    def configure(self, updated: set[str]) -> None:
        if "ssl_insecure" in updated and ctx.options.ssl_insecure:
            raise exceptions.OptionsError(
                "Tersewire always verifies the provider. In place of ssl_insecure, name its CA in SSL_CERT_FILE."
            )
        if "tersewire_tls_key" not in ctx.options:  # ours are still being added
            return
        if {"tersewire_tls_cert", "tersewire_tls_key"} & set(updated):
            self._own = _own_certificate(ctx.options.tersewire_tls_cert, ctx.options.tersewire_tls_key)
        if {"tersewire_hosts", "tersewire_ca", "mode"} & set(updated):
            try:
                self._added_hosts = [parse_host(host) for host in ctx.options.tersewire_hosts]
            except ValueError as error:
                raise exceptions.OptionsError(str(error)) from error
            self._allow_only(PROVIDER_HOSTS)
            if hasattr(self, "keyring"):
                self.running()

    def running(self) -> None:
        options = ctx.options
        home = self.ca_home or Path(getattr(options, "tersewire_data_dir", "") or default_data_dir()).expanduser()
        shared = Path(options.tersewire_ca).expanduser() if options.tersewire_ca else None
        self.keyring = Keyring(make_private(home), PROVIDER_HOSTS, self._added_hosts, shared)
        self.keyring.certificate_file()
        if shared:  # It may be older than some of the providers. Those are tunnelled.
            self._allow_only([host for host in PROVIDER_HOSTS if self.keyring.signer_for(host)])
        if not (options.ssl_verify_upstream_trusted_ca or options.ssl_verify_upstream_trusted_confdir):
            options.update(
                ssl_verify_upstream_trusted_ca=str(provider_roots(self.keyring, os.environ)),
                ssl_verify_upstream_trusted_confdir=os.environ.get("SSL_CERT_DIR") or None,
            )

    def is_provider(self, host: str) -> bool:
        return self._matches(host) is not None

    def is_for_provider(self, flow: http.HTTPFlow) -> bool:
        if isinstance(flow.client_conn.proxy_mode, ReverseMode) or self.is_provider(flow.request.host):
            return True
        return self.is_provider(flow.request.pretty_host) or self.is_provider(flow.client_conn.sni or "")

    def tls_clienthello(self, data: tls.ClientHelloData) -> None:
        """Signs for the one name asked for. mitmproxy would add the server's address, which the CA may not sign."""
        address, client = data.context.server.address, data.context.client
        store = ctx.master.addons.get("tlsconfig").certstore
        if self._own and (address is None or isinstance(client.proxy_mode, ReverseMode)):
            store.add_cert(self._own, "*")
            return
        host = data.client_hello.sni or (address[0] if address else "")
        if signer := self.keyring.signer_for(host):
            name = general_name(host)
            # OpenSSL checks a common name against the CA's DNS names, even one that is an address.
            fits = isinstance(name, x509.DNSName) and len(host) <= _LONGEST_COMMON_NAME
            leaf = certs.dummy_cert(signer.key, signer.certificate, host if fits else None, [name])
            store.add_cert(certs.CertStoreEntry(leaf, signer.key, None, self._chain(signer, store)))

    def requestheaders(self, flow: http.HTTPFlow) -> None:
        if flow.response:
            return
        if flow.request.path == SERVER_INFO_PATH:
            flow.request.stream = False
            flow.response = http.Response.make(200, self._info(flow), {"content-type": "application/json"})
        elif not self.is_for_provider(flow):
            flow.request.stream = True  # Plain HTTP is not tunnelled, and mitmproxy would hold its bodies whole.

    def responseheaders(self, flow: http.HTTPFlow) -> None:
        if flow.response and not self.is_for_provider(flow):
            flow.response.stream = flow.response.stream or True

    def _info(self, flow: http.HTTPFlow) -> bytes:
        return json_text.dumps(
            {
                "mode": flow.client_conn.proxy_mode.type_name,
                "person": flow.metadata.get("tersewire_principal", ""),
                "hosts": self._added_hosts,
                "certificates": self.keyring.certificates.decode(),
            }
        )

    def _chain(self, signer: Authority, store: certs.CertStore) -> list[certs.Cert]:
        """Under plain mitmproxy, a client may trust mitmproxy's own CA in place of ours."""
        theirs = store.default_ca.to_cryptography()
        if self.keyring.is_shared or theirs == self.keyring.authorities[0].certificate:
            return [certs.Cert(signer.certificate)]
        if signer.fingerprint not in self._cross_chains:
            bridge = certs.Cert(signer.certified_by(store.default_privatekey, theirs))
            self._cross_chains[signer.fingerprint] = [bridge, *store.default_chain_certs]
        return self._cross_chains[signer.fingerprint]

    def _allow_only(self, providers: Sequence[str]) -> None:
        modes = [ProxyMode.parse(mode) for mode in ctx.options.mode]
        # allow_hosts applies to reverse mode too.
        upstreams = [mode.address[0] for mode in modes if isinstance(mode, ReverseMode)]
        users_own = [pattern for pattern in ctx.options.allow_hosts if pattern != self._pattern]
        self._pattern = host_pattern([*upstreams, *providers, *self._added_hosts])
        self._matches = re.compile(self._pattern).match
        ctx.options.update(allow_hosts=[*users_own, self._pattern], connection_strategy="lazy", upstream_cert=False)


def _own_certificate(chain_file: str, key_file: str) -> certs.CertStoreEntry | None:
    if not chain_file:
        return None
    chain_path, key_path = Path(chain_file).expanduser(), Path(key_file or chain_file).expanduser()
    try:
        chain = [certs.Cert(each) for each in x509.load_pem_x509_certificates(chain_path.read_bytes())]
    except (OSError, ValueError) as error:
        raise exceptions.OptionsError(f"{chain_path} can't be read as a certificate in PEM.") from error
    try:
        key = certs.load_pem_private_key(key_path.read_bytes(), None)
    except (OSError, ValueError, TypeError) as error:
        problem = f"{key_path} holds no private key that can be read without a passphrase. Name one with --tls-key."
        raise exceptions.OptionsError(problem) from error
    if key.public_key() != chain[0].public_key():
        raise exceptions.OptionsError(f"The key in {key_path} is not that of the first certificate in {chain_path}.")
    return certs.CertStoreEntry(chain[0], key, None, chain)
