"""Reads a settings file: YAML, or the JSON that OmniRoute's route gives."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

import yaml

from tersewire.addon.settings.errors import Place, SettingsError, quote, validate
from tersewire.addon.settings.model import Settings
from tersewire.addon.settings.sections import Json

MAX_FILE_BYTES = 1024**2
_MAX_NODES = 100_000
_BOOL = "tag:yaml.org,2002:bool"
_ADVICE = {
    "alias": "; a pattern that starts with * needs quotes",
    r"'\t'": "; YAML takes spaces, not tabs",
    "<document start>": "; the first key is indented more than this one",
    "mapping values": "; on this line or the one above, check the indent and the plain space after the colon",
}


class _Loader(yaml.SafeLoader):
    """Reads `off` as the name of a mode. Where a switch is wanted, validation still takes it for false."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        first: [
            (tag, re.compile(r"(?i:true|false)$") if tag == _BOOL else pattern)
            for tag, pattern in resolvers
            if not tag.endswith(":timestamp")
        ]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }


def read_file(path: Path) -> Json:
    """The keys that the file gives. Raises SettingsError."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise SettingsError(f"{path}: {error.strerror}") from None
    if len(content) > MAX_FILE_BYTES:
        raise SettingsError(f"{path}: a settings file may hold 1 MiB at most")
    try:
        data, root = _parse(content)
    except yaml.MarkedYAMLError as error:
        line = f":{error.problem_mark.line + 1}" if error.problem_mark else ""
        problem = ", ".join(filter(None, (error.context, error.problem)))
        advice = next((advice for sign, advice in _ADVICE.items() if sign in problem), "")
        raise SettingsError(f"{path}{line}: {problem}{advice}") from None
    except yaml.YAMLError:
        raise SettingsError(f"{path}: this is not text in UTF-8 or UTF-16") from None
    except RecursionError:
        raise SettingsError(f"{path}: the values are nested too deeply") from None
    except ValueError as error:
        raise SettingsError(f"{path}: {error}") from None
    if isinstance(data, dict):  # a key with nothing under it, as when its lines are commented out
        data = {key: value for key, value in data.items() if value is not None or key == "activeComboId"}
    return validate(Settings, data, lambda place: f"{path}{_line_of(root, place)}: ").given()


def _parse(content: bytes) -> tuple[object, yaml.Node | None]:
    try:
        loader = _Loader(content)
        root = loader.get_single_node()
    except yaml.YAMLError:
        with suppress(ValueError):  # JSON that is indented with tabs is not YAML
            return json.loads(content), None
        raise
    if root is None:
        return {}, None
    _check(root)
    data = loader.construct_document(root)
    return {} if data is None else data, root


def _check(root: yaml.Node) -> None:
    """Refuses a repeated key, of which YAML would silently take the last, and aliases that multiply."""
    waiting, count = [root], 1
    while waiting:
        node, children = waiting.pop(), []
        if isinstance(node, yaml.SequenceNode):
            children = node.value
        elif isinstance(node, yaml.MappingNode):
            seen = set()
            for key, value in node.value:
                if not isinstance(key, yaml.ScalarNode):
                    raise yaml.MarkedYAMLError(problem="a key must be a name", problem_mark=key.start_mark)
                if key.value in seen:
                    raise yaml.MarkedYAMLError(
                        problem=f"{quote(key.value)} is given twice", problem_mark=key.start_mark
                    )
                seen.add(key.value)
                children.append(value)
        if (count := count + len(children)) > _MAX_NODES:
            raise ValueError(f"a settings file may hold {_MAX_NODES:,} values at most")
        waiting += children


def _line_of(node: yaml.Node | None, place: Place) -> str:
    line = ""
    for part in place:
        if isinstance(node, yaml.MappingNode):
            found = next(((key, value) for key, value in node.value if key.value == part), None)
        elif isinstance(node, yaml.SequenceNode) and isinstance(part, int):
            found = node.value[part], node.value[part]
        else:
            found = None
        if found is None:
            break
        line, node = f":{found[0].start_mark.line + 1}", found[1]
    return line
