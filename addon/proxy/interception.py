"""Decrypts provider hosts with our CA, verifies them, and leaves all other traffic alone."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from mitmproxy import certs, ctx, exceptions, http, tls
from mitmproxy.addonmanager import Loader
from mitmproxy.proxy.mode_specs import ProxyMode, ReverseMode

from tersewire.addon.proxy.exposure import Exposure
from tersewire.addon.proxy.hosts import PROVIDER_HOSTS, host_pattern, parse_host
from tersewire.addon.store.folders import default_data_dir, make_private
from tersewire.certs.authority import Authority, general_name
from tersewire.certs.bundles import provider_roots
from tersewire.certs.keyring import Keyring

_LONGEST_COMMON_NAME = 63


class Interception:
    keyring: Keyring  # made once running: while options are still being read, the data folder isn't known

    def __init__(self) -> None:
        self.addons = [Exposure()]
        self._added_hosts: list[str] = []
        self._pattern = ""
        self._cross_chains: dict[str, list[certs.Cert]] = {}

    def load(self, loader: Loader) -> None:
        loader.add_option("tersewire_hosts", Sequence[str], [], "More provider hosts to decrypt.")

    def configure(self, updated: set[str]) -> None:
        if "ssl_insecure" in updated and ctx.options.ssl_insecure:
            raise exceptions.OptionsError(
                "Tersewire always verifies the provider. In place of ssl_insecure, name its CA in SSL_CERT_FILE."
            )
        if {"tersewire_hosts", "mode"} & set(updated) and "tersewire_hosts" in ctx.options:
            try:
                self._added_hosts = [parse_host(host) for host in ctx.options.tersewire_hosts]
            except ValueError as error:
                raise exceptions.OptionsError(str(error)) from error
            self._allow_only_providers()
            if hasattr(self, "keyring"):
                self.running()

    def running(self) -> None:
        data_dir = Path(getattr(ctx.options, "tersewire_data_dir", "") or default_data_dir()).expanduser()
        self.keyring = Keyring(make_private(data_dir), PROVIDER_HOSTS, self._added_hosts)
        self.keyring.certificate_file()
        if not (ctx.options.ssl_verify_upstream_trusted_ca or ctx.options.ssl_verify_upstream_trusted_confdir):
            ctx.options.update(
                ssl_verify_upstream_trusted_ca=str(provider_roots(self.keyring, os.environ)),
                ssl_verify_upstream_trusted_confdir=os.environ.get("SSL_CERT_DIR") or None,
            )

    def is_provider(self, host: str) -> bool:
        return re.match(self._pattern, host) is not None

    def is_for_provider(self, flow: http.HTTPFlow) -> bool:
        names = (flow.request.host, flow.request.pretty_host, flow.client_conn.sni or "")
        return isinstance(flow.client_conn.proxy_mode, ReverseMode) or any(map(self.is_provider, names))

    def tls_clienthello(self, data: tls.ClientHelloData) -> None:
        """Signs for the one name asked for. mitmproxy would add the server's address, which the CA may not sign."""
        address = data.context.server.address
        host = data.client_hello.sni or (address[0] if address else "")
        if signer := self.keyring.signer_for(host):
            common_name = host if len(host) <= _LONGEST_COMMON_NAME else None
            leaf = certs.dummy_cert(signer.key, signer.certificate, common_name, [general_name(host)])
            store = ctx.master.addons.get("tlsconfig").certstore
            store.add_cert(certs.CertStoreEntry(leaf, signer.key, None, self._chain(signer, store)))

    def requestheaders(self, flow: http.HTTPFlow) -> None:
        # Plain HTTP to other hosts is not tunnelled, and mitmproxy would hold its bodies whole.
        if not flow.response and not self.is_for_provider(flow):
            flow.request.stream = True

    def responseheaders(self, flow: http.HTTPFlow) -> None:
        if flow.response and not self.is_for_provider(flow):
            flow.response.stream = flow.response.stream or True

    def _chain(self, signer: Authority, store: certs.CertStore) -> list[certs.Cert]:
        """Under plain mitmproxy, a client may trust mitmproxy's own CA in place of ours."""
        theirs = store.default_ca.to_cryptography()
        if theirs == self.keyring.authorities[0].certificate:
            return [certs.Cert(signer.certificate)]
        if signer.fingerprint not in self._cross_chains:
            bridge = certs.Cert(signer.certified_by(store.default_privatekey, theirs))
            self._cross_chains[signer.fingerprint] = [bridge, *store.default_chain_certs]
        return self._cross_chains[signer.fingerprint]

    def _allow_only_providers(self) -> None:
        modes = [ProxyMode.parse(mode) for mode in ctx.options.mode]
        # allow_hosts applies to reverse mode too.
        upstreams = [mode.address[0] for mode in modes if isinstance(mode, ReverseMode)]
        users_own = [pattern for pattern in ctx.options.allow_hosts if pattern != self._pattern]
        self._pattern = host_pattern([*PROVIDER_HOSTS, *self._added_hosts, *upstreams])
        ctx.options.update(allow_hosts=[*users_own, self._pattern], connection_strategy="lazy", upstream_cert=False)
