"""What `install` and `uninstall` would change. Nothing is written until a plan is carried out."""

import hashlib
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from tersewire.addon.launch.install import places, wrappers
from tersewire.addon.launch.install.edits import Line, Setting, UneditableError, codec_of
from tersewire.addon.launch.install.places import Place, Uncovered
from tersewire.certs.files import write_whole

_RECORD = "installed.json"


class Edit(msgspec.Struct):
    """What was added to a file. It holds none of the file's own text, which may have secrets."""

    at: int
    length: int
    digest: str  # of the file afterwards
    made: list[str]  # the file and its folders, as far as they did not exist


class Record(msgspec.Struct):
    options: list[str] = []
    edits: dict[str, Edit] = {}  # by the file's real path

    @staticmethod
    def path() -> Path:
        return places.folder() / _RECORD

    @classmethod
    def read(cls) -> "Record":
        with suppress(OSError, msgspec.DecodeError):
            return msgspec.json.decode(cls.path().read_bytes(), type=cls)
        return cls()


@dataclass
class Change:
    place: Place
    content: bytes
    made: Sequence[str] = ()  # to delete, if nothing is left in them


@dataclass
class Installation:
    record: Record
    agents: dict[str, str]
    covered: list[Place] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    by_hand: list[tuple[Place, str]] = field(default_factory=list)  # each with the cause
    uncovered: list[Uncovered] = field(default_factory=list)
    files: dict[Path, bytes] = field(default_factory=dict)  # ours, as far as they are not yet as they should be
    stale: list[Path] = field(default_factory=list)  # wrappers of agents that are gone

    def carry_out(self) -> None:
        """Our files come first, since the user's will point at them."""
        for path, content in (self.files | {Record.path(): msgspec.json.encode(self.record)}).items():
            write_whole(path, content)
            path.chmod(0o700 if content.startswith(b"#!") else 0o600)
        for path in self.stale:
            path.unlink()
        for change in self.changes:
            _overwrite(change.place.path, change.content)


@dataclass
class Removal:
    changes: list[Change] = field(default_factory=list)
    by_hand: list[tuple[Place, str]] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)

    def carry_out(self) -> None:
        for change in self.changes:
            _overwrite(change.place.path, change.content)
            if change.made and not change.content:
                Path(change.made[0]).unlink()
                _remove_if_empty(*map(Path, change.made[1:]))
        for path in self.files:
            path.unlink()
        _remove_if_empty(places.folder() / "bin", places.folder() / "editors", places.folder())


def installation(options: Sequence[str] | None) -> Installation:
    """With None for `run`'s options, those of the last installation stay."""
    record, folder, recipes = Record.read(), places.folder(), places.wrappable()
    plan = Installation(Record(record.options if options is None else list(options), record.edits), places.agents())
    for place in (*(places.shells() if plan.agents else ()), *places.editors()):
        if isinstance(place, Uncovered):
            plan.uncovered.append(place)
            continue
        try:
            _add(plan, place)
            plan.covered.append(place)
        except (UneditableError, OSError) as error:
            plan.by_hand.append((place, _cause(error)))
    in_editors = (folder / wrappers.EDITORS_WRAPPER).exists() or any(
        isinstance(place.addition, Setting) for place in (*plan.covered, *(place for place, _ in plan.by_hand))
    )
    if plan.agents or in_editors:
        found = {name: recipes[name] for name in plan.agents}
        wanted = wrappers.files(folder, found, recipes["claude"] if in_editors else None, plan.record.options)
        plan.files = {path: content for path, content in wanted.items() if not _holds(path, content)}
        plan.stale = [path for path in _our_files() if path.parent.name == "bin" and path not in wanted]
    return plan


def removal() -> Removal:
    record, plan = Record.read(), Removal(files=_our_files())
    # The record knows the files of shells that are gone. The search finds lines that came with shared start-up files.
    found = {
        str(each.path.resolve()): each for each in (*places.shells(), *places.editors()) if isinstance(each, Place)
    }
    for name in dict.fromkeys((*found, *record.edits)):
        addition = places.editors_setting() if name.endswith(".json") else Line("…")
        place = found.get(name) or Place("", Path(name), addition)
        try:
            _take_out(plan, place, record.edits.get(name))
        except (UneditableError, OSError) as error:
            plan.by_hand.append((place, _cause(error)))
            if isinstance(place.addition, Setting):  # without its wrapper, the editor could not start the agent
                plan.files = [path for path in plan.files if path.parent.name != "editors" and path.name != _RECORD]
    return plan


def _add(plan: Installation, place: Place) -> None:
    real = place.path.resolve()  # so a link stays a link
    if any(change.place.path.resolve() == real for change in plan.changes):
        return
    content = real.read_bytes() if real.exists() else b""
    text = content.decode(*(codec := codec_of(content)))
    if insertion := place.addition.insertion(text):
        _require_writable(real)
        changed = (text[: insertion.at] + insertion.text + text[insertion.at :]).encode(*codec)
        made = [str(path) for path in (real, *real.parents) if not path.exists()]
        plan.record.edits[str(real)] = Edit(insertion.at, len(insertion.text), _digest(changed), made)
        plan.changes.append(Change(place, changed))


def _take_out(plan: Removal, place: Place, edit: Edit | None) -> None:
    if not place.path.exists():
        return
    content = place.path.read_bytes()
    try:
        text = content.decode(*(codec := codec_of(content)))
    except UneditableError:
        if edit:
            raise
        return
    if edit and edit.digest == _digest(content):
        left = text[: edit.at] + text[edit.at + edit.length :]
    else:
        left = place.addition.removed_from(text)
    if left != text:
        _require_writable(place.path)
        plan.changes.append(Change(place, left.encode(*codec), edit.made if edit else ()))


def _our_files() -> list[Path]:
    """By name, since someone may have chosen this folder for their data too."""
    wrapped = (f"bin/{name}{ending}" for name in places.wrappable() for ending in ("", ".ps1"))
    names = *wrapped, wrappers.EDITORS_WRAPPER, *wrappers.INIT_FILES.values(), "start.py", _RECORD
    return [path for name in names if (path := places.folder() / name).exists()]


def _require_writable(path: Path) -> None:
    nearest = next(each for each in (path, *path.parents) if each.exists())
    if not (os.access(nearest, os.W_OK) and nearest.stat().st_mode & 0o222):  # root, too, respects the mode
        raise UneditableError("it is read-only")


def _overwrite(path: Path, content: bytes) -> None:
    """In place, which keeps the file's owner, mode and links. A full disk leaves it as it was."""
    (real := path.resolve()).parent.mkdir(parents=True, exist_ok=True)
    real.touch()
    with real.open("r+b", buffering=0) as file:
        size = file.seek(0, os.SEEK_END)
        try:
            more = content[size:]
            while more:
                more = more[file.write(more) :]
        except OSError:
            file.truncate(size)
            raise
        file.seek(0)
        file.write(content)
        file.truncate(len(content))


def _remove_if_empty(*folders: Path) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()


def _holds(path: Path, content: bytes) -> bool:
    is_runnable = os.access(path, os.X_OK) or not content.startswith(b"#!")
    return path.is_file() and path.read_bytes() == content and is_runnable


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _cause(error: Exception) -> str:
    return (error.strerror or "").lower() if isinstance(error, OSError) else str(error)
