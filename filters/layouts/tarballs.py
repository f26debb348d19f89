"""An npm tarball's address names its package twice: `HOST/qs/-/qs-6.5.5.tgz` becomes `HOST/ tarball of qs-6.5.5`.

A line about the cache names it a third time, before the address.
"""

import re

from tersewire.filters.layouts import Layout
from tersewire.filters.reversible import Decoder

_SCOPE, _VERSION = r"(?P<scope>@[^/\s]++/)?", r"(?P<version>-\d+\.\d+\.\d[^/\s]*)"
_ADDRESS = re.compile(rf"(?<=/){_SCOPE}(?P<name>[^/\s]++)/-/(?P=name){_VERSION}\.tgz(?= \d+ms)")
_WORDS = re.compile(rf"(?<=/) tarball of {_SCOPE}(?P<name>[^/\s]+?){_VERSION}(?= \d+ms)")
_WITH_KEY = re.compile(r"(\nnpm http cache )(@?[^@\s]++)@(\S++ tarball of \2-\d+\.)")
_WITHOUT_KEY = re.compile(r"(\nnpm http cache )(https?://\S++ tarball of (\S+?)-\d+\.)")


def _encode(text: str) -> str:
    return _WITH_KEY.sub(r"\1\3", _ADDRESS.sub(r" tarball of \g<scope>\g<name>\g<version>", text))


def _decode(text: str) -> str:
    return _WORDS.sub(r"\g<scope>\g<name>/-/\g<name>\g<version>.tgz", _WITHOUT_KEY.sub(r"\1\3@\2", text))


NAMED_ONCE = Layout(_encode, Decoder(_decode))
