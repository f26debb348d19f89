import hashlib
import json

import pytest

from support.pipelines import only, sent
from support.proxy import tersewire
from tersewire.engines.contract import Context
from tersewire.engines.rtk.library import TRUST_VARIABLE, diagnostics
from tersewire.filters.custom.schema import from_json
from tersewire.filters.custom.trust import grant
from tersewire.filters.job import Intensity, Job

NESTED = {
    "id": "deploy",
    "label": "Deploy",
    "category": "infra",
    "match": {"commands": ["^deploy\\b"]},
    "rules": {"dropPatterns": ["^TICK"]},
    "tests": [{"name": "ticks go", "input": "tick 1\ndone\n", "expected": "done"}],
}
FLAT = {"id": "deploy", "name": "Deploy", "category": "infra", "commandTypes": ["unknown"], "stripPatterns": ["^TICK"]}
TOML = """schema_version = 1
[filters.deploy]
match_command = '^deploy\\b'
strip_lines_matching = ['^tick']
[[tests.deploy]]
name = "ticks go"
input = "tick 1\\ndone"
expected = "done"
"""
OUTPUT = "".join(f"tick {word} of the deployment\n" for word in ("one", "two", "three", "four")) + "done\n"
FILTERED = "done\n[4 lines omitted by the filter deploy]"


def write(folder, content, name="filters.json"):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return folder / name


def run(folder, text=OUTPUT, command="cd app && deploy --now", **config):
    context = Context(data_dir=folder / "data", project_dir=folder)
    return sent(text, command, only("rtk", **config), context=context)


def alone(text, intensity=Intensity.STANDARD, preserve=None, **rules):
    (custom,) = from_json(NESTED | {"rules": rules, "preserve": preserve or {}})
    return custom.apply(text, Job(intensity))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("filters.json", NESTED),
        ("filters.json", [FLAT]),
        ("filters.json", json.dumps([NESTED], indent=1).replace("\n", "\r\n").encode("utf-8-sig")),
        ("filters.json", json.dumps(NESTED | {"category": " Infra", "id": "deploy "}).encode("utf-16")),
        ("filters.toml", TOML.encode()),
        ("filters.toml", TOML.replace("\n", "\r\n").encode("utf-8-sig")),
    ],
)
def test_a_global_file_of_each_format_needs_no_trust(tmp_path, name, content):
    write(tmp_path / "data/rtk", content, name)
    assert run(tmp_path) == run(tmp_path, intensity="lossless") == FILTERED
    assert FILTERED not in (run(tmp_path, customFiltersEnabled=False), run(tmp_path, disabledFilters=["deploy"]))


def test_a_projects_file_runs_only_while_its_path_and_hash_are_trusted(tmp_path):
    path, data = write(tmp_path / ".rtk", NESTED), tmp_path / "data"
    digest = hashlib.sha256(path.read_bytes()).hexdigest()
    write(path.parent, {"filtersSha256": digest, "trustedFiltersSha256": digest}, "trust.json")
    assert "tick one" in run(tmp_path)
    assert "it is not trusted" in diagnostics(data, tmp_path)[0]
    grant(path, digest, data)
    assert (run(tmp_path), diagnostics(data, tmp_path)) == (FILTERED, [])

    write(tmp_path / "copy/.rtk", NESTED)
    (tmp_path / "linked").mkdir()
    (tmp_path / "linked/.rtk").symlink_to(path.parent)
    assert all("it is not trusted" in diagnostics(data, tmp_path / other)[0] for other in ("copy", "linked"))

    write(path.parent, NESTED | {"priority": 51})
    assert "tick one" in run(tmp_path)
    assert "it has changed" in diagnostics(data, tmp_path)[0]


def test_a_skipped_file_is_reported_once(tmp_path, caplog):
    write(tmp_path / ".rtk", NESTED)
    assert run(tmp_path) == run(tmp_path)
    assert caplog.text.count("run `tersewire filters trust`") == 1


def test_a_setting_or_a_variable_trusts_all_projects(tmp_path, monkeypatch):
    write(tmp_path / ".rtk", NESTED)
    assert run(tmp_path, trustProjectFilters=True) == FILTERED
    monkeypatch.setenv(TRUST_VARIABLE, "1")
    assert run(tmp_path) == FILTERED


def test_a_projects_filter_beats_a_global_one_and_priority_decides_among_its_own(tmp_path):
    write(tmp_path / "data/rtk", NESTED | {"id": "global", "priority": 100})
    write(tmp_path / ".rtk", [NESTED | {"id": "a", "priority": 1}, NESTED])
    assert run(tmp_path, trustProjectFilters=True) == FILTERED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ([NESTED, NESTED | {"rules": {"dropPattern": []}}], "[1].rules.dropPattern: unknown key"),
        (NESTED | {"rules": {"dropPatterns": ["a", "(?<=x)y"]}}, "rules.dropPatterns[1]: re2 cannot compile"),
        (NESTED | {"match": {"commands": ["("]}}, "match.commands[0]: re2 cannot compile"),
        (NESTED | {"match": {"commands": [3]}}, "match.commands[0]: a pattern should be a string"),
        (NESTED | {"priority": 101}, "priority: should be less than or equal to 100"),
        ({"id": "x"}, "label: this is required"),
        ([NESTED, NESTED], "[1].id: 'deploy' is used twice"),
        (7, "should be keys with values"),
        (b'{"id": "a",\n}', "line 1 column 11"),
        (b'{"id": "a", "id": "b"}', "id: this key is given twice"),
        (b'{"id": "caf\xe9"}', "not UTF-8"),
        (b"[" * 100_000, "nested too deeply"),
        (b" " * 2**21, "larger than 1 MiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_skipped_with_its_name_and_field(tmp_path, content, message):
    path = write(tmp_path / "data/rtk", content)
    (said,) = diagnostics(tmp_path / "data", tmp_path)
    assert said.startswith(f"{path}: skipped") and message in said
    assert "tick one" in run(tmp_path)


@pytest.mark.parametrize(
    ("rules", "text", "expected"),
    [
        ({"stripAnsi": True}, "\x1b[31mred\x1b[0m", "red"),
        ({"filterStderr": True}, "stderr | oops", "oops"),
        (
            {"replace": [{"pattern": r"(\d+)(?<unit>ms)", "replacement": "$1 $<unit> $$ [$&]"}]},
            "é 5ms",
            "é 5 ms $ [5ms]",
        ),
        ({"replace": [{"pattern": r"\u2713", "replacement": "ok"}]}, "✓ a ✓", "ok a ok"),
        ({"matchOutput": [{"pattern": "^done", "message": "fine"}]}, "a\nDONE", "fine"),
        ({"matchOutput": [{"pattern": "^done", "message": "fine", "unless": "err"}]}, "err\ndone", "err\ndone"),
        ({"includePatterns": ["b"]}, "a\nb", "b"),
        ({"includePatterns": ["z"]}, "a\nb", "a\nb"),
        ({"collapsePatterns": ["a"]}, "a\nb\na\nb", "a\nb\nb"),
        ({"truncateLineAt": 6}, "abcdefgh", "abc..."),
        ({"deduplicate": True}, "a\na\na\nb", "a\n[line repeated 3x]\nb"),
        ({"maxLines": 3, "headLines": 1, "tailLines": 1}, "a\nb\nERR\nc\nd", "a\n[rtk:truncated 2 lines]\nERR\nd"),
        ({"dropPatterns": ["."], "onEmpty": "nothing"}, "a", "nothing"),
        ({"dropPatterns": ["^(a+)+$"]}, "a" * 100 + "!", "a" * 100 + "!"),
    ],
)
def test_each_stage(rules, text, expected):
    assert alone(text, preserve={"errorPatterns": ["err"]}, **rules) == expected


def test_the_default_holds_back_the_stages_that_cut():
    rules = {"includePatterns": ["b"], "truncateLineAt": 4, "maxLines": 1, "headLines": 1, "tailLines": 0}
    assert (
        alone("aaaaaa\nb\nb", Intensity.LOSSLESS, matchOutput=[{"pattern": "", "message": ""}], **rules)
        == "aaaaaa\nb\nb"
    )


def test_a_users_filter_never_changes_a_line_of_a_file(tmp_path):
    rules = {"replace": [{"pattern": "deployment", "replacement": ""}]}
    write(tmp_path / "data/rtk", NESTED | {"match": {"commands": ["."]}, "rules": rules})
    assert "deployment" not in run(tmp_path)
    assert [run(tmp_path, command=command) for command in ("cat a.py", "cat a.log", "grep -n tick a.py")] == [
        OUTPUT
    ] * 3


def test_the_commands_from_a_new_file_to_its_use(tmp_path):
    def filters(*arguments, **options):
        return tersewire("filters", *arguments, cwd=tmp_path, env={"TERSEWIRE_DATA_DIR": tmp_path / "data"}, **options)

    write(tmp_path / ".rtk", TOML.encode(), "filters.toml")
    wrong = write(tmp_path, NESTED | {"rules": {}}, "draft.json")
    failed = filters("verify", wrong)
    assert failed.returncode == 1 and "FAILED deploy: ticks go" in failed.stdout and "+tick 1" in failed.stdout
    verified = filters("verify")
    assert verified.returncode == 0 and "filters.toml: filters 1, tests passed 1, failed 0" in verified.stdout
    listed = filters("list")
    assert "test-pytest" in listed.stdout and "deploy" not in listed.stdout and "not trusted" in listed.stderr
    assert filters("trust").returncode == 0
    assert filters("test", "--command", "deploy", input=OUTPUT).stdout == f"{FILTERED}\n"
