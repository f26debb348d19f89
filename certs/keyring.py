"""A user's authorities, in the `ca` folder of their data folder.

The first is made for the provider hosts and never changes, so that a copy in a trust store stays good. Each host that
it can't sign for gets an authority of its own.
"""

from collections.abc import Sequence
from pathlib import Path

from tersewire.certs.authority import Authority
from tersewire.certs.files import write_whole


class Keyring:
    def __init__(self, data_dir: Path, provider_hosts: Sequence[str], added_hosts: Sequence[str] = ()) -> None:
        self.folder = data_dir / "ca"
        # Under this name mitmproxy takes it for its own, and doesn't make an unconstrained one beside it.
        self.authorities = [Authority.open(self.folder / "mitmproxy-ca.pem", provider_hosts)]
        self.authorities += [Authority.read(path) for path in sorted(self.folder.glob("hosts/*.pem"))]
        for host in (*provider_hosts, *added_hosts):
            if not self.signer_for(host):
                name = host.replace("*", "_").replace(":", "_")
                self.authorities.append(Authority.open(self.folder / "hosts" / f"{name}.pem", [host]))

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
