"""A user's authorities, in the `ca` folder of their data folder.

The first is made for the provider hosts and never changes, so that a copy in a trust store stays good. The providers
that a later version adds share one more authority, and each host that the user adds gets one of its own.
"""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from tersewire.certs.authority import Authority, AuthorityError
from tersewire.certs.files import write_whole

_REMAKE_SHARED = "Make one with `tersewire cert create`."


class Keyring:
    def __init__(
        self, data_dir: Path, provider_hosts: Sequence[str], added_hosts: Sequence[str] = (), shared: Path | None = None
    ) -> None:
        """With `shared`, the one authority in that file signs, as it does on every replica."""
        self.folder, self.is_shared = data_dir / "ca", shared is not None
        # Under this name mitmproxy takes it for its own, and doesn't make an unconstrained one beside it.
        self.authorities = [Authority.open(self.folder / "mitmproxy-ca.pem", provider_hosts)]
        if shared:
            self.authorities = [Authority.read(shared, _REMAKE_SHARED)]
            if unsigned := self._unsigned(added_hosts):
                raise AuthorityError(f"The CA in {shared} can't sign for {unsigned[0]}. {_REMAKE_SHARED[:-1]} --host.")
            return
        self.authorities += [Authority.read(path) for path in sorted(self.folder.glob("hosts/*.pem"))]
        if newer := self._unsigned(provider_hosts):
            self._add(f"providers-{hashlib.sha256(' '.join(newer).encode()).hexdigest()[:8]}", newer)
        for host in added_hosts:
            if not self.signer_for(host):
                self._add(host.replace("*", "_").replace(":", "_"), [host])

    def signer_for(self, host: str) -> Authority | None:
        return next((authority for authority in self.authorities if authority.can_sign(host)), None)

    @property
    def certificates(self) -> bytes:
        return b"".join(authority.certificate_pem for authority in self.authorities)

    def certificate_file(self) -> Path:
        """A file at a fixed path with every certificate, and no key."""
        path = self.folder / "tersewire-ca.crt"
        write_whole(path, self.certificates)
        return path

    def _unsigned(self, hosts: Sequence[str]) -> list[str]:
        return [host for host in hosts if not self.signer_for(host)]

    def _add(self, name: str, hosts: Sequence[str]) -> None:
        self.authorities.append(Authority.open(self.folder / "hosts" / f"{name}.pem", hosts))
