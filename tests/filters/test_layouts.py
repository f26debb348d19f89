import json
import re
import subprocess
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.pipelines import compressed, sent
from tersewire.engines.blocks import Block, Call
from tersewire.engines.contract import Context
from tersewire.engines.pipeline import Step, compress
from tersewire.filters.builtin import built_ins
from tersewire.filters.layouts import (
    builds,
    commits,
    diagnostics,
    hits,
    json_text,
    long_listing,
    repeats,
    reports,
    tables,
    trees,
)
from tersewire.filters.lines import framed

names = st.text("abc_", min_size=1, max_size=6)
folders = st.sampled_from(["", "src/", "src/api/", "a-folder-with/a-very-long-name/inside-it/", "docs/v-2-1/"])
paths = st.builds("{}{}.py".format, folders, names)
code = st.sampled_from(
    [
        "",
        "},",
        "    return total  ",
        "\tif a {",
        "x = 'a.py:3:b'",
        "12: twelve",
        "--",
        "a line that many hits share",
        " a | 3 ++",
    ]
)


def hits_in(text):
    """Reads grouped hits as a person would."""
    root, heading, found = "", None, []
    for line in text.split("\n"):
        if said := re.fullmatch(r"\[hits under (.*)\]", line):
            root = said[1]
        elif same := re.fullmatch(r"\[the same text at lines (.*)\]", line):
            found += [(found[-1][0], int(number), found[-1][2]) for number in same[1].split()]
        elif not line:
            heading = None
        elif heading:
            number, hit = line.split(":", 1)
            found.append((root + heading, int(number), hit))
        elif ":" in line:
            path, number, hit = line.split(":", 2)
            found.append((root + path, int(number), hit))
        else:
            heading = line
    return found


@given(st.dictionaries(paths, st.lists(st.tuples(code, st.integers(1, 5)), min_size=1, max_size=4), min_size=1))
def test_each_hit_keeps_its_file_number_and_text(files):
    found = [
        (path, 10 * at + n + 1, text)
        for path, runs in files.items()
        for at, (text, times) in enumerate(runs)
        for n in range(times)
    ]
    assert hits_in(sent("".join("{}:{}:{}\n".format(*hit) for hit in found), "grep -rn x .")) == found


def unlisted(line):
    if listed := re.fullmatch(r"(.*)\{(.* .*)\}(.*)", line):
        return [listed[1] + item + listed[3] for item in listed[2].split(", " if ", " in listed[2] else " ")]
    return [line]


def unfolded(text, indent=""):
    start, left, lines = "", 0, []
    for line in text.splitlines():
        if said := re.fullmatch(r'\[the next (\d+) lines start with "(.*)"\]', line):
            left, start = int(said[1]), said[2]
        else:
            lines.append(start + line.removeprefix(indent) if left > 0 else line)
            left -= 1
    return lines


def paths_in(text):
    return [path for line in unfolded(text, " ") for path in unlisted(line)]


@given(
    st.lists(
        st.builds("{}{}{}".format, folders, st.sampled_from(["", "x/", "y/", "z/", "w w/", "1:2/"]), paths),
        unique=True,
        max_size=60,
    )
)
def test_a_listing_keeps_every_path(listed):
    text = "".join(f"{path}\n" for path in listed)
    assert paths_in(sent(text, "find . -type f")) == listed
    assert paths_in(sent(text, "ls -t $(cat names)")) == listed


def test_a_long_listing_keeps_every_name_even_with_cuts():
    files = [f"module_{n}.py" for n in range(300)] + ["two words.txt", "latest -> module_1.py"]
    text = "".join(f"-rw-r--r-- 1 dev dev {n:6} May  9  2026 {name}\n" for n, name in enumerate(files))
    for mode in ("stacked", "rtk"):
        result = sent(text, "ls -la", mode)
        assert len(result) < len(text) / 2
        assert [name for name in files if name not in result] == []


def test_a_log_that_names_its_source_lines_keeps_its_order():
    text = "".join(
        f"main.go:{line}: {what} the long-running job\n" for line, what in [(9, "starting"), (20, "stopping")] * 4
    )
    assert sent(text) == sent(text, "make run") == text


def test_a_diagnostic_keeps_file_and_line_together():
    places = [f"src/billing/{name}.py:{line}" for name in ("tax", "cart") for line in range(1, 30)]
    result = sent("".join(f"{place}: error: Missing return  [return]\n" for place in places), "mypy src")
    assert result.count("Missing return") == 1
    assert re.findall(r"src/\S+?:\d+", result) == places


def git(folder, *arguments, **options):
    settings = ("-c", "core.autocrlf=false", "-c", "diff.noprefix=false", "-c", "color.ui=never")
    return subprocess.run(["git", *settings, *arguments], cwd=folder, check=True, capture_output=True, **options).stdout


file_lines = st.lists(code | st.sampled_from(["-- a/x.py", "++ b/x.py", "crlf\r", " 1 file changed"]), max_size=8)


@settings(max_examples=20)
@given(
    st.lists(
        st.lists(st.tuples(st.integers(0, 70), st.integers(0, 3), file_lines), min_size=1, max_size=6),
        min_size=1,
        max_size=3,
    ),
    st.sampled_from(["\n", ""]),
    st.sampled_from(["stacked", "rtk"]),
)
def test_a_diff_still_applies(edits_of_files, ending, mode):
    with tempfile.TemporaryDirectory() as scratch:
        folder, changed = Path(scratch), {}
        git(folder, "init", "-q")
        before = [f"    value_{n} = compute(value_{n - 1}, rate)" for n in range(70)]
        for number, edits in enumerate(edits_of_files):
            after = list(before)
            for at, count, lines in edits:
                after[at : at + count] = lines
            changed[folder / f"f{number}.py"] = ("\n".join(after) + ending).encode()
        for path in changed:
            path.write_text("\n".join(before) + "\n")
        git(folder, "add", ".")
        for path, content in changed.items():
            path.write_bytes(content)
        patch = git(folder, "diff", "--stat", "-p").decode()
        git(folder, "checkout", "-q", ".")
        git(folder, "apply", "--allow-empty", input=sent(patch, "git diff --stat -p", mode).encode())
        assert {path: path.read_bytes() for path in changed} == changed


def test_lines_of_one_file_that_look_like_hits_stay_exact():
    text = "".join(f"config/routes.rb:{n}: a note that someone wrote\n" for n in range(9))
    assert sent(text, "grep routes notes.txt") == sent(text, "cat notes.txt | grep routes") == text


def lines_of(part, least=1):
    return st.lists(part, min_size=least, max_size=14).map("\n".join)


def one_of(*choices):
    return st.sampled_from(choices)


def entry(row):
    return "{} {:2} {} {:6} {} {}".format(*row)


def commit(parts):
    merge, author, day, message = parts
    body = "".join(f"    {line}\n" for line in ("subject (x)", *message))
    return f"commit {'ab12' * 10}{merge}\nAuthor: {author}\nDate:   {day}\n\n{body}"


def stat(rows):
    lines = [f" {path:50} | {plus + minus:2} {'+' * plus}{'-' * minus}" for path, plus, minus in rows]
    return "\n".join([*lines, " 2 files changed"])


def table(rows):
    return "\n".join("".join(cell.ljust(12) for cell in row).rstrip() for row in [("NAME", "STATE", "AGE"), *rows])


def compilations(files):
    lines = []
    for at, messages in enumerate(files):
        lines += [f"cc -c -o f{at}.o f{at}.c", *(f"f{at}.c:{n}:1: warning: unused\n    {n} | int a;" for n in messages)]
    return "\n".join(lines)


odd_names = one_of("a.py", "two words", "12 May 2020 x", "3", " lead", "l -> t", "{x}", "a,b", "ü.txt")
cells = one_of("", "up", "2 hours", "-")
bodies = one_of("", "\n    7 | int a;\n      |     ^", "\n  symbol: class A", "\nhelp: remove it")
SHAPES = {
    "long listing": (
        long_listing.USUAL_ONCE,
        lines_of(
            st.tuples(
                one_of("-rw-r--r--", "drwxr-xr-x@"),
                st.integers(1, 2),
                one_of("dev  staff", "1000 1000"),
                st.integers(0, 5000),
                one_of("May  9  2026", " 9 May 10:00", "2026-05-09 10:00"),
                odd_names,
            ).map(entry),
            5,
        ),
    ),
    "tree": (trees.INDENTED, lines_of(st.builds("{}├── {}".format, one_of("", "│   ", "│       "), odd_names), 5)),
    "commits": (
        commits.HEADINGS,
        lines_of(
            st.tuples(
                one_of("", " (HEAD -> main, tag: v1)", "\nMerge: 1234567 89abcde"),
                one_of("A <a@b>", "B, 2026 +0000 <b@c>"),
                one_of("Sat Dec 26 09:12:54 2026 +0000", "Wed Jan 1 00:00:00 2025 -0800"),
                st.lists(code, max_size=3),
            ).map(commit)
        ),
    ),
    "stat": (commits.STATS, st.lists(st.tuples(paths, st.integers(0, 9), st.integers(0, 9)), min_size=1).map(stat)),
    "table": (tables.UNPADDED, st.lists(st.tuples(names, cells, cells), min_size=3).map(table)),
    "diagnostics": (
        diagnostics.BY_MESSAGE,
        lines_of(
            st.builds("{}:{}:1: error: {}{}".format, paths, st.integers(1, 3), one_of("no  x", "at y"), bodies)
            | st.builds("{0}: In function 'f':\n{0}:1:1: warning: unused".format, paths)
            | one_of("", "In file included from a.h:1:", "make: Leaving directory")
        ),
    ),
    "compilations": (builds.COMMANDS_FIRST, st.lists(st.lists(st.integers(1, 9), max_size=2)).map(compilations)),
    "reports": (
        reports.ONCE,
        lines_of(
            st.builds(
                "____ {} ____\n\ndb = <Db at 0x{}>\n{}".format,
                one_of("test_a", "test_b", "test_c"),
                st.integers(1, 2),
                one_of("E   no table\n" * 12, "E   no file\n" * 12, "E   short"),
            )
        ),
    ),
    "rules": (
        reports.SHORT_RULES,
        lines_of(
            st.builds(str.center, names.map(" x{} ".format), one_of(80, 40), one_of(*"=_-"))
            | one_of("a.py:7: \n" + "_ " * 40)
        ),
    ),
    "hits": (
        hits.BY_FILE,
        lines_of(
            st.builds("{0}{1}7{1}{2}".format, one_of("a.py", "b c.md", "d:e.py", "Makefile"), one_of(*":-"), code)
        ),
    ),
    "hits of one text": (
        hits.SAME_TEXT,
        lines_of(st.builds("{}:{}".format, st.integers(0, 9), one_of("x" * 30, "y")), 4),
    ),
    "hits with context from the root": (
        hits.ONE_FORM_OF_PATH,
        lines_of(st.builds("/home/dev/{0}-1-{1}\n{0}:2:{1}".format, paths, code)),
    ),
    "hits without numbers": (hits.BY_FILE, lines_of(st.builds("{}: {}".format, one_of("src/a.py", "src/b.md"), names))),
    "log": (repeats.LOG, lines_of(st.builds("2026-05-09T10:00:0{}Z web-server {}".format, st.integers(0, 1), code), 6)),
    "equal lines": (repeats.equal_lines(3), lines_of(one_of("waiting for the database to come up", ""), 6)),
    "json": (
        json_text.MINIFIED,
        st.dictionaries(st.text(), st.lists(st.text() | st.integers())).map(lambda value: json.dumps(value, indent=2)),
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_layout_decodes_to_what_it_was_given(shape):
    layout, texts = SHAPES[shape]
    changed = []

    @given(texts.map(framed))
    def check(text):
        after = layout.encode(text)
        changed.append(after != text)
        assert layout.decoder.restores(text, after)

    check()
    assert any(changed)


def test_each_list_of_a_filter_reads_back_as_its_lines():
    used = 0
    for each in built_ins().values():
        for step, example in ((s, e) for s in each.parsed_steps if s.action == "list" for e in each.examples()):
            after = step.layout.encode(text := framed(example.input))
            old = set(text.split("\n"))
            read = [own for line in after.split("\n") for own in ([line] if line in old else unlisted(line))]
            assert read == text.split("\n")
            used += after != text
    assert used > 15


@given(lines_of(st.builds("2026-05-09T10:00:0{}Z web-server {}".format, st.integers(0, 9), code)))
def test_a_folded_log_reads_back_as_its_lines(text):
    text = "\n".join(dict.fromkeys(text.split("\n")))
    assert unfolded(sent(text, "docker logs web")) == text.split("\n")


@pytest.mark.parametrize(
    ("layout", "before", "wrong"),
    [
        (diagnostics.BY_MESSAGE, "a.c:1: error: x\na.c:2: error: y", "error: x\n at a.c:1, a.c:2"),
        (tables.UNPADDED, table([("a", "", "1")] * 3), "NAME|STATE|AGE" + "\na|1|" * 3),
        (trees.INDENTED, "├── a\n│   └── b", " {a b}"),
        (json_text.MINIFIED, '{"a": 1.10}', '{"a":1.1}'),
        (commits.STATS, " a | 2 +-\n 1 file changed", " a +2\n 1 file changed"),
    ],
)
def test_a_decoder_that_allows_for_padding_or_order_still_sees_a_changed_fact(layout, before, wrong):
    assert not layout.decoder.restores(framed(before), framed(wrong))


def test_a_layout_that_would_be_misread_is_dropped_and_counted():
    text = "".join(f"billing/{name}.py\n" for name in "abcdefgh")
    assert compressed(text, "find .").text != text
    call = Call("Bash", {"command": "find ."})
    result = compress(Block("tool", odd := text + "{a b c}\n", call), [Step.of("rtk")], Context())
    assert (result.text, result.steps[0].status, result.steps[0].reason) == (odd, "failed", "did_not_decode")
