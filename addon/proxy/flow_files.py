"""Keeps API keys out of the files that `save_stream_file` and `hardump` write, and other users out of those files."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from mitmproxy import certs, ctx, flow, http, io

from tersewire import system
from tersewire.engines.masking import is_secret_header, redact

_SECRET_METADATA = ("outer_proxy", "proxyauth")
_HIDDEN = "hidden"


class _MaskingWriter(io.FilteredFlowWriter):
    def add(self, f: flow.Flow) -> None:
        super().add(_without_secrets(f))


class FlowFiles:
    """mitmproxy has no hook for what it saves, and a live flow must keep its keys. So we wrap two of its methods."""

    def load(self, _loader: object) -> None:
        self._save, har = ctx.master.addons.get("save"), ctx.master.addons.get("savehar")
        self._save.maybe_rotate_to_new_file = self._open_privately
        har.make_har = lambda flows: _har(har, flows)

    def configure(self, updated: set[str]) -> None:
        if "save_stream_file" in updated and self._save.stream:  # under plain mitmproxy, it was opened before we came
            self._open_privately()
        if "hardump" in updated and ctx.options.hardump not in ("", "-"):
            with suppress(OSError), certs.CertStore.umask_secret(), Path(ctx.options.hardump).open("ab") as file:
                _close_to_others(file.name)

    def _open_privately(self) -> None:
        save = self._save
        with certs.CertStore.umask_secret():
            type(save).maybe_rotate_to_new_file(save)
        if not isinstance(save.stream, _MaskingWriter):
            _close_to_others(save.stream.fo.name)
            save.stream = _MaskingWriter(save.stream.fo, save.stream.flt)


def _har(addon: Any, flows: Sequence[flow.Flow]) -> Any:
    return type(addon).make_har(addon, [_without_secrets(each) for each in flows])


def _close_to_others(name: str) -> None:
    if Path(name).is_file():  # not /dev/null or a pipe
        system.close_to_others(Path(name))


def _without_secrets(original: flow.Flow) -> flow.Flow:
    if not isinstance(original, http.HTTPFlow):
        return original
    copy: http.HTTPFlow = original.copy()
    copy.id = original.id
    copy.request.path = redact(copy.request.path, _HIDDEN)
    for message in filter(None, (copy.request, copy.response)):
        for name in [name for name in message.headers if is_secret_header(name)]:
            message.headers[name] = _HIDDEN
    for name in _SECRET_METADATA:
        copy.metadata.pop(name, None)
    return copy
