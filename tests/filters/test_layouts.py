import re
import subprocess
import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from support.pipelines import sent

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
    root, heading, hits = "", None, []
    for line in text.split("\n"):
        if said := re.fullmatch(r"\[hits under (.*)\]", line):
            root = said[1]
        elif same := re.fullmatch(r"\[the same text at lines (.*)\]", line):
            hits += [(hits[-1][0], int(number), hits[-1][2]) for number in same[1].split()]
        elif not line:
            heading = None
        elif heading:
            number, hit = line.split(":", 1)
            hits.append((root + heading, int(number), hit))
        elif ":" in line:
            path, number, hit = line.split(":", 2)
            hits.append((root + path, int(number), hit))
        else:
            heading = line
    return hits


@given(st.dictionaries(paths, st.lists(st.tuples(code, st.integers(1, 5)), min_size=1, max_size=4), min_size=1))
def test_each_hit_keeps_its_file_number_and_text(files):
    hits = [
        (path, 10 * at + n + 1, text)
        for path, runs in files.items()
        for at, (text, times) in enumerate(runs)
        for n in range(times)
    ]
    assert hits_in(sent("".join("{}:{}:{}\n".format(*hit) for hit in hits), "grep -rn x .")) == hits


def paths_in(text):
    root, start, left, found = "", "", 0, []
    for line in text.splitlines():
        if said := re.fullmatch(r"\[under (.*)\]", line):
            root = said[1]
        elif said := re.fullmatch(r'\[the next (\d+) lines start with "(.*)"\]', line):
            left, start = int(said[1]), said[2]
        else:
            folder, _, files = (start + line[1:] if left > 0 else line).rpartition(": ")
            found += [root + folder + name for name in files.split()]
            left -= 1
    return found


@given(
    st.lists(
        st.builds("{}{}{}".format, folders, st.sampled_from(["", "x/", "y/", "z/", "w/"]), paths),
        unique=True,
        max_size=60,
    )
)
def test_a_listing_keeps_every_path(listed):
    text = "".join(f"{path}\n" for path in listed)
    assert sorted(paths_in(sent(text, "find . -type f"))) == sorted(listed)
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
    assert sent(text) == text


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
