"""What a call says of its result, before the text is looked at."""

import re

from msgspec import Struct

from tersewire.engines.blocks import Kind

_LOG_PATH = re.compile(r"\.(?:log|out|err|output)(?:\.\d+)?(?:\.gz)?$|^/var/log/|(?:^|[/_-])log\.txt$", re.IGNORECASE)


class Origin(Struct, frozen=True):
    kind: Kind
    path: str = ""
    numbered: bool = False
    command: str = ""
    programs: tuple[str, ...] = ()
    reports: bool = False  # a test run, build or check: source that it quotes is part of its report
    fetches: bool = False  # its JSON is data, but any other text of it may be a file


def read_of(paths: list[str], numbered: bool = False) -> Origin:
    kind = Kind.LOG_FILE if paths and all(map(_LOG_PATH.search, paths)) else Kind.FILE
    single = len(paths) == 1 and not re.search(r"[*?${]", paths[0])
    return Origin(kind, paths[0] if single else "", numbered)
