"""The commands that put our certificates into the system's trust store, and take them out. Nothing here runs them."""

from pathlib import Path

from tersewire import system
from tersewire.certs.authority import Authority
from tersewire.certs.files import write_once
from tersewire.certs.keyring import Keyring

type Command = list[str]

# Debian, Fedora, Arch and SUSE: the folder of added CAs, and what rebuilds the store from it.
_LINUX_STORES = {
    Path("/usr/local/share/ca-certificates"): "update-ca-certificates",
    Path("/etc/pki/ca-trust/source/anchors"): "update-ca-trust",
    Path("/etc/ca-certificates/trust-source/anchors"): "update-ca-trust",
    Path("/etc/pki/trust/anchors"): "update-ca-certificates",
}


class NoTrustStoreError(OSError):
    """The message says what to do by hand."""


def install_commands(keyring: Keyring) -> list[Command]:
    files = [_public_file(keyring, authority) for authority in keyring.authorities]
    if system.IS_MACOS:
        return [["security", "add-trusted-cert", "-p", "ssl", "-k", _keychain(), str(file)] for file in files]
    if system.IS_WINDOWS:
        return [["certutil", "-user", "-addstore", "Root", str(file)] for file in files]
    folder, rebuild = _linux_store(keyring)
    return _as_root(*(["install", "-m", "644", str(file), str(folder)] for file in files), [rebuild])


def uninstall_commands(keyring: Keyring) -> list[Command]:
    """On Linux, for every CA that this user installed, also one whose data folder is gone."""
    if system.IS_MACOS:
        return [["security", "delete-certificate", "-t", "-Z", each.fingerprint] for each in keyring.authorities]
    if system.IS_WINDOWS:
        return [["certutil", "-user", "-delstore", "Root", each.fingerprint] for each in keyring.authorities]
    folder, rebuild = _linux_store(keyring)
    installed = sorted(map(str, folder.glob(_file_name("*"))))
    # Without --fresh, Debian's leaves dangling links behind.
    flags = ["--fresh"] if rebuild == "update-ca-certificates" else []
    return _as_root(["rm", *installed], [rebuild, *flags]) if installed else []


def _public_file(keyring: Keyring, authority: Authority) -> Path:
    path = keyring.folder / "public" / _file_name(authority.fingerprint[:16])
    write_once(path, authority.certificate_pem)
    return path


def _file_name(fingerprint: str) -> str:
    return f"tersewire-{system.this_user()}-{fingerprint}.crt"


def _keychain() -> str:
    return str(Path.home() / "Library/Keychains/login.keychain-db")


def _linux_store(keyring: Keyring) -> tuple[Path, str]:
    for folder, rebuild in _LINUX_STORES.items():
        if folder.is_dir():
            return folder, rebuild
    raise NoTrustStoreError(f"No trust store was found. Add or remove {keyring.certificate_file()} by hand.")


def _as_root(*commands: Command) -> list[Command]:
    return [command if system.this_user() == "0" else ["sudo", *command] for command in commands]
