"""The three formats of a filter file: OmniRoute's JSON, its older flat JSON, and RTK's TOML."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainValidator, StringConstraints, ValidationError
from pydantic.alias_generators import to_camel

from tersewire.filters.custom.filter import Custom, Shortcut
from tersewire.filters.custom.patterns import Pattern
from tersewire.filters.example import Example

MAX_FILTERS = 500
_MAX_PROBLEMS = 5
_PLAIN_WORDS = {
    "extra_forbidden": "unknown key",
    "missing": "this is required",
    "model_type": "should be keys with values",
    "dict_type": "should be keys with values",
}


def _compiler(flags: str) -> Callable[[object], Pattern]:
    def compiled(source: object) -> Pattern:
        if not isinstance(source, str):
            raise ValueError("a pattern should be a string")
        return Pattern(source, flags)

    return compiled


type _Exact = Annotated[Pattern, PlainValidator(_compiler(""))]
type _AnyCase = Annotated[Pattern, PlainValidator(_compiler("i"))]
type _AnyLine = Annotated[Pattern, PlainValidator(_compiler("im"))]
type _Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
type _Count = Annotated[int, Field(ge=0)]
type _Category = Annotated[
    Literal["git", "test", "build", "shell", "docker", "package", "infra", "cloud", "generic"],
    BeforeValidator(lambda word: word.strip().lower() if isinstance(word, str) else word),
]


class _Toml(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


class _Json(_Toml):
    model_config = ConfigDict(alias_generator=to_camel)


class _Test(_Json):
    name: str
    input: str
    expected: str
    command: str = ""


class _Replacement(_Json):
    pattern: _Exact
    replacement: str


class _Shortcut(_Json):
    pattern: _AnyLine
    message: str
    unless: _AnyLine | None = None


class _Identity(_Json):
    id: _Name
    category: _Category
    description: str = ""
    priority: int = Field(50, ge=0, le=100)
    tests: list[_Test] = []


class _SharedRules(_Json):
    strip_ansi: bool = False
    filter_stderr: bool = False
    replace: list[_Replacement] = []
    match_output: list[_Shortcut] = []
    collapse_patterns: list[_AnyCase] = []
    truncate_line_at: _Count = 0
    max_lines: _Count = 0
    on_empty: str = ""


class _Rules(_SharedRules):
    drop_patterns: list[_AnyCase] = []
    include_patterns: list[_AnyCase] = []
    deduplicate: bool = False
    head_lines: _Count = 20
    tail_lines: _Count = 20


class _Match(_Json):
    output_types: list[_Name] = []
    commands: list[_AnyLine] = []
    patterns: list[_AnyLine] = []


class _Preserve(_Json):
    error_patterns: list[_AnyCase] = []
    summary_patterns: list[_AnyCase] = []


class _Nested(_Identity):
    label: _Name
    match: _Match
    rules: _Rules = Field(default_factory=lambda: _Rules())
    preserve: _Preserve = Field(default_factory=lambda: _Preserve())

    def filter(self) -> Custom:
        rules = self.rules
        return Custom(
            **_shared(self, rules),
            label=self.label,
            output_types=self.match.output_types,
            commands=self.match.commands,
            patterns=self.match.patterns,
            drop=rules.drop_patterns,
            include=rules.include_patterns,
            deduplicate=rules.deduplicate,
            limits=[(rules.max_lines, rules.head_lines, rules.tail_lines)] if rules.max_lines else [],
            preserve=[*self.preserve.error_patterns, *self.preserve.summary_patterns],
        )


class _Flat(_Identity, _SharedRules):
    name: _Name
    command_types: list[_Name]
    strip_patterns: list[_AnyCase] = []
    keep_patterns: list[_AnyCase] = []
    priority_patterns: list[_AnyCase] = []
    preserve_head: _Count = 20
    preserve_tail: _Count = 20

    def filter(self) -> Custom:
        return Custom(
            **_shared(self, self),
            label=self.name,
            output_types=self.command_types,
            drop=self.strip_patterns,
            include=self.keep_patterns,
            deduplicate=bool(self.collapse_patterns),
            limits=[(self.max_lines, self.preserve_head, self.preserve_tail)] if self.max_lines else [],
            preserve=self.priority_patterns,
        )


def _shared(identity: _Identity, rules: _SharedRules) -> dict[str, Any]:
    return {
        **{key: getattr(identity, key) for key in ("id", "category", "description", "priority")},
        **{key: getattr(rules, key) for key in ("strip_ansi", "filter_stderr", "truncate_line_at", "on_empty")},
        "replace": [(each.pattern, each.replacement) for each in rules.replace],
        "shortcuts": [Shortcut(each.pattern, each.message, each.unless) for each in rules.match_output],
        "collapse": rules.collapse_patterns,
        "tests": [Example(**test.model_dump()) for test in identity.tests],
    }


class _TomlShortcut(_Toml):
    pattern: _Exact
    message: str
    unless: _Exact | None = None


class _TomlFilter(_Toml):
    match_command: _Exact
    description: str = ""
    strip_ansi: bool = False
    filter_stderr: bool = False
    replace: list[_Replacement] = []
    match_output: list[_TomlShortcut] = []
    strip_lines_matching: list[_Exact] = []
    keep_lines_matching: list[_Exact] = []
    truncate_lines_at: _Count = 0
    head_lines: _Count = 0
    tail_lines: _Count = 0
    max_lines: _Count = 0
    on_empty: str = ""

    def filter(self, name: str, tests: list[_Test]) -> Custom:
        ends = [(0, self.head_lines, self.tail_lines)] if self.head_lines or self.tail_lines else []
        return Custom(
            id=name,
            label=name,
            description=self.description,
            commands=[self.match_command],
            strip_ansi=self.strip_ansi,
            filter_stderr=self.filter_stderr,
            replace=[(each.pattern, each.replacement) for each in self.replace],
            shortcuts=[Shortcut(each.pattern, each.message, each.unless) for each in self.match_output],
            drop=self.strip_lines_matching,
            include=self.keep_lines_matching,
            truncate_line_at=self.truncate_lines_at,
            limits=ends + ([(self.max_lines, self.max_lines, 0)] if self.max_lines else []),
            on_empty=self.on_empty,
            tests=[Example(**test.model_dump()) for test in tests],
        )


class _TomlFile(_Toml):
    schema_version: Literal[1] = 1
    filters: dict[_Name, _TomlFilter] = Field({}, max_length=MAX_FILTERS)
    tests: dict[_Name, list[_Test]] = {}


def from_json(document: object) -> list[Custom]:
    """Raises ValueError with a message that names the field."""
    entries = document if isinstance(document, list) else [document]
    if len(entries) > MAX_FILTERS:
        raise ValueError(f"a file may hold at most {MAX_FILTERS} filters")
    filters: dict[str, Custom] = {}
    for at, entry in enumerate(entries):
        place = f"[{at}]" if entries is document else ""
        is_flat = isinstance(entry, dict) and "match" not in entry and ("commandTypes" in entry or "name" in entry)
        found = (_validated(_Flat, entry, place) if is_flat else _validated(_Nested, entry, place)).filter()
        if filters.setdefault(found.id, found) is not found:
            raise ValueError(f"{place}.id: {found.id!r} is used twice")
    return list(filters.values())


def from_toml(document: object) -> list[Custom]:
    file = _validated(_TomlFile, document, "")
    if strays := sorted(file.tests.keys() - file.filters.keys()):
        raise ValueError(f"tests.{strays[0]}: there is no filter of this name")
    return [each.filter(name, file.tests.get(name, [])) for name, each in file.filters.items()]


def _validated[M: BaseModel](model: type[M], data: object, place: str) -> M:
    try:
        return model.model_validate(data)
    except ValidationError as invalid:
        problems = []
        for error in invalid.errors()[:_MAX_PROBLEMS]:
            field = place + "".join(f"[{part}]" if isinstance(part, int) else f".{part[:80]}" for part in error["loc"])
            reason = _PLAIN_WORDS.get(error["type"], error["msg"].removeprefix("Value error, ").removeprefix("Input "))
            problems.append(f"{field.removeprefix('.') or 'the file'}: {reason}")
        raise ValueError("; ".join(problems)) from None
