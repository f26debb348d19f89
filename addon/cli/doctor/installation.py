"""Whether what `tersewire install` set up still holds."""

import os
import re
from collections.abc import Iterator

from tersewire.addon.cli.doctor.finding import Finding
from tersewire.addon.cli.install import short
from tersewire.addon.launch import RUN_VARIABLE
from tersewire.addon.launch.install import places, plans, wrappers
from tersewire.addon.launch.install.edits import Line, Setting, codec_of

_AGAIN = "Run `tersewire install` again."


def findings() -> Iterator[Finding]:
    plan, folder = plans.installation(None), places.folder()
    missing = [change.place for change in plan.changes]
    in_place = [place for place in plan.covered if place not in missing]
    editors_wrapper = folder / wrappers.EDITORS_WRAPPER
    for place in in_place:
        if isinstance(place.addition, Setting) and not os.access(editors_wrapper, os.X_OK):
            fix = "Run `tersewire install` again, or `tersewire uninstall`."
            yield Finding("error", f"{place.title} can't start, since {short(editors_wrapper)} is gone.", fix)
    if not plans.Record.path().exists():
        yield Finding("note", "Agents go through Tersewire only under `run`. `tersewire install` makes that lasting.")
        return
    new = [name for name in plan.agents if not any(folder.glob(f"bin/{name}*"))]
    for name in new:
        yield Finding("warning", f"{name} is installed, but has no wrapper.", _AGAIN)
    if (plan.files or plan.stale) and not new:
        yield Finding("warning", "The wrappers are damaged, or are those of another version or copy.", _AGAIN)
    elif titles := ", ".join(dict.fromkeys(place.title for place in in_place)):
        wrapped = ", ".join(name for name in plan.agents if name not in new) or "no command"
        yield Finding("ok", f"There are wrappers for {wrapped}. They are set up for {titles}.")
    for place in missing:
        yield Finding("warning", f"{short(place.path)} does not send {place.title} through Tersewire.", _AGAIN)
    for place, cause in plan.by_hand:
        yield Finding("warning", f"{short(place.path)} was left alone, since {cause}.", f"It needs: {place.addition}")
    for place in (place for place in in_place if isinstance(place.addition, Line) and place.path.exists()):
        content = place.path.read_bytes()
        for name in plan.agents:
            if re.search(
                rf"(?im)^\s*(?:set-)?alias {name}[= ]['\"]?[^\s'\"]*[/\\]", content.decode(*codec_of(content))
            ):
                text = f"An alias in {short(place.path)} names {name} by its path, and so passes the wrapper by."
                yield Finding("warning", text, f"Have it say plain `{name}`, and put that program's folder on PATH.")
    yield from (Finding("note", f"Not covered: {title}, since {cause}.") for title, cause in plan.uncovered)
    if plan.agents and str(folder / "bin") not in os.get_exec_path() and RUN_VARIABLE not in os.environ:
        yield Finding("warning", "This terminal does not have the wrappers on its PATH.", "Open a new one.")
