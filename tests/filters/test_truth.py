"""Outputs that are easy to make false. Noise goes only from one known program's own whole output."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.pipelines import only, sent
from tersewire.filters.builtin import built_ins, command_that_printed

LOSSLESS = only("rtk", intensity="lossless")
LINES = sorted({line for each in built_ins().values() for e in each.examples() for line in e.input.split("\n")})
STATUS = (
    'On branch main\nChanges to be committed:\n  (use "git restore --staged <file>..." to unstage)\n'
    "\tnew file:   a.py\n"
)


def pytest_run(passed, reports=""):
    lines = "".join(f"tests/test_a.py::test_{n} PASSED [ 50%]\n" for n in range(passed))
    return f"===== test session starts =====\n{lines}{reports}===== {passed} passed in 0.10s =====\n"


def jest_run(ticks, passed):
    return "PASS a.test.js\n" + "  ✓ adds one more item\n" * ticks + f"\nTests:       {passed} passed, {passed} total\n"


@given(
    st.lists(st.tuples(st.sampled_from([line for line in LINES if "\x1b" not in line]), st.integers(1, 8))),
    st.sampled_from(["./report", "vcs file show a.txt", "python a.py; ls", "ls | python a.py", "curl -s a; ls"]),
)
def test_an_unknown_programs_text_stays_exact(runs, command):
    text = "\n".join(["first", *(line for line, times in runs for _ in range(times))])
    assert sent(text, command, LOSSLESS) == text


@pytest.mark.parametrize("command", ["pytest -v; git stash -q; pytest -v", "for n in 1 2; do pytest -v; done", "make"])
def test_each_run_of_a_chain_has_its_own_count(command):
    counts = [line for line in sent(pytest_run(3) + pytest_run(5), command).split("\n") if "test_a.py" in line]
    assert counts == ["tests/test_a.py: 3 passed", "tests/test_a.py: 5 passed"]


@pytest.mark.parametrize(
    ("command", "is_counted"),
    [
        ("pytest -v | tee out.txt", True),
        ("pytest -v 2>&1 | tail -n 40", True),
        ("docker compose exec -T web pytest -v", True),
        ("./check.sh", True),
        ("pytest -v | grep -v slow", False),
        ("./check.sh | grep -v slow", False),
        ("bash -c 'pytest -v; pwd' | sort -s", False),
        ("vcs show last-run.txt", False),
    ],
)
def test_a_count_needs_the_whole_run(command, is_counted):
    assert ("test_a.py: 9 passed" in sent(pytest_run(9), command)) == is_counted


@pytest.mark.parametrize(
    "notice",
    [
        "... [900 characters truncated] ...",
        "[Output Truncated]",
        f"[{'.' * 120} truncated]",
        "[... omitted 9 of 40 lines ...]",
        "<response clipped>",
        "Preview (first 2KB):",
        "[Showing last 50 lines]",
    ],
)
def test_a_run_that_the_client_cut_is_not_counted(notice):
    text = pytest_run(9).replace("tests/test_a.py::test_4", f"{notice}\ntests/b.py::test_4")
    assert "test_0" in sent(text, "pytest -v")


@pytest.mark.parametrize(
    "frame",
    [
        "Output too large to read at once (24.3 KB). Saved to: /tmp/1.txt\n\nPreview (first 500 chars):\n{}",
        "{}\n\n[Showing lines 90-2000 of 2000 (50.0KB limit). Full output: /tmp/1.log]",
    ],
    ids=["Copilot", "pi"],
)
def test_a_run_of_which_the_client_shows_one_end_is_not_counted(frame):
    assert "test_4" in sent(frame.format("\n".join(pytest_run(9).splitlines()[1:-1])), "pytest -v")


def test_a_count_must_agree_with_the_programs_total():
    assert "✓ 6 passed" in sent(jest_run(6, 6), "jest")
    assert sent(jest_run(6, 4), "jest") == jest_run(6, 4)


def test_what_another_program_prints_after_a_run_stays():
    ticks = "".join(f"  ✓ seeded table {name}\n" for name in "abcd")
    assert sent(jest_run(6, 6) + ticks, "npm test && node seed.js").endswith(f"6 total\n{ticks}")


def test_a_label_shows_where_an_output_starts_and_ends():
    result = sent(f"{STATUS}--- script\n{STATUS}", "git status; echo '--- script'; ./script.sh | sort")
    assert result.count("to unstage") == 1 and result.endswith(f"--- script\n{STATUS}")
    assert sent(STATUS * 2, "git status; ./script.sh") == STATUS * 2


def test_npm_names_the_program_that_its_script_runs():
    text = "\n> shop@1.0.0 test\n> {}\n\n" + "    ✔ adds one more item\n" * 5 + "\n  5 passing (2ms)\n"
    assert "✔ 5 passed" in sent(text.format("mocha"), "npm test")
    assert sent(text.format("cat last.txt"), "npm test") == text.format("cat last.txt")


@pytest.mark.parametrize("mode", ["stacked", "rtk"])
def test_what_pytest_quotes_stays(mode):
    quoted = "E   - Upload [ 75%]\nE   + Upload [ 50%]  \n--- Captured stdout call ---\ncachedir: .pytest_cache\n"
    summary = "=== short test summary info ===\nFAILED a.py::test_b - KeyError: 'DATABASE_URL is miss...\n"
    result = sent(pytest_run(9, f"=== FAILURES ===\n___ test_a ___\n{quoted}{summary}"), "pytest -v", mode)
    assert "9 passed\n" in result and quoted + summary in result


def test_a_go_test_that_never_ends_keeps_its_lines():
    passes = "".join(f"=== RUN   Test{name}\n--- PASS: Test{name} (0.00s)\n" for name in "ABCDE")
    hung = "=== RUN   TestHang\n=== PAUSE TestHang\n=== RUN   TestF\n--- PASS: TestF (0.00s)\nFAIL\tshop\t90s\n"
    result = sent(f"{passes}ok  \tshop/a\t0.1s\n{passes}{hung}", "go test -v ./...")
    assert result.startswith("--- PASS: 5 tests\nok") and result.endswith(hung)


def test_nothing_moves_past_a_heading():
    part = "make[1]: Entering directory '/{0}'\n{1}make[1]: Leaving directory '/{0}'\n".format
    compiled = "".join(f"cc -O2 -Wall -Wextra -c -o {{0}}{n}.o {{0}}{n}.c\n" for n in range(4)).format
    client, server = sent(part("c", compiled("c")) + part("s", compiled("s")), "make").split("Entering directory '/s'")
    assert client.count("cc -O2") == server.count("cc -O2") == 1
    assert "c3.c" in client and "s0.c" in server and "s0.c" not in client


def test_a_diagnostic_stays_beside_the_lines_that_may_be_its_own():
    places = "".join(f"a.h:{n}:1: error: {'no such member' if n % 2 else 'bad call'} here\n" for n in range(1, 10))
    result = sent(f"In file included from a.c:1:\n{places}candidates are: f(int)\n", "gcc a.c")
    assert result.startswith("In file included from a.c:1:\nerror: no such member here\n at a.h:1:1\nerror")
    assert result.endswith("error: no such member here\n at a.h:9:1\ncandidates are: f(int)\n")


def test_a_terminals_line_ends_stay():
    assert sent(pytest_run(9).replace("\n", "\r\n"), "pytest", LOSSLESS) == sent(pytest_run(9), "pytest").replace(
        "\n", "\r\n"
    )


@pytest.mark.parametrize(
    ("text", "command"),
    [
        (pytest_run(3), "pytest"),
        ("\x1b[1m" + jest_run(2, 2).replace("\n", "\r\n"), "jest"),
        (STATUS, "git status"),
        (f"Here is the log:\n{pytest_run(3)}", ""),
        (f"{pytest_run(3)}Why?", ""),
        (pytest_run(3) + jest_run(2, 2), ""),
        ("", ""),
    ],
)
def test_only_a_whole_output_is_known_by_its_text(text, command):
    assert command_that_printed(text) == command


@pytest.mark.parametrize(
    ("command", "text"),
    [
        ("grep -rn key .", "".join(f"./src/deep/x:1:y.txt:{n}:key\n" for n in range(9))),
        ("grep -r key .", "".join(f"./src/deep/b:c.php:key {n}\n" for n in range(9))),
        ("rg o: Makefile", "build/objects/a.o: a.c\n" * 9),
        ("rg o: rules", "long-name-of-object.o: a.c\n" * 9),
        ("make show", "".join(f"src/a.c:{n}:1: error: a line that a test expects\n" for n in range(9))),
        ("./list.sh", "".join(f"src/billing/invoices/{n}.py\n" for n in range(9))),
        ("pytest -vs", "a.py::test_print a.py::test_printed_by_it PASSED [ 10%]\n" + "_ " * 40 + "\n"),
        ("git diff | tail -n 9", "+src/billing/invoices/a.py\n" * 9),
        ("curl -s localhost/a.py", "".join(f"def step_{n}():\n    return {n}\n" for n in range(200))),
    ],
    ids=lambda value: value[:20],
)
@pytest.mark.parametrize("mode", ["stacked", "rtk"])
def test_text_that_only_looks_like_a_known_shape_stays_exact(command, text, mode):
    assert sent(text, command, mode) == text


@pytest.mark.parametrize(
    "table",
    [
        "  PID STAT CMD\n18612 Ss   sh\n18614 S     \\_ bash b\n18619 S         \\_ sleep 4\n18620 S     \\_ sh\n",
        "COMMAND        PID\nbash         18612\n  bash       18614\n    sleep    18621\n  sleep      18622\n",
    ],
)
def test_a_table_that_draws_a_tree_keeps_its_indentation(table):
    assert sent(table, "ps -H") == table


@pytest.mark.parametrize(
    "line",
    [
        '    Received: "\x1b[31mdeclined\x1b[39m"',
        "E       assert 'a' == '\x1b[31ma\x1b[39m'",
        "    + \x1b[31mdeclined\x1b[39m",
        "    label_test.go:9: got \x1b[31ma\x1b[39m, want a",
        '{"level": "\x1b[31merror\x1b[39m"}',
        '{"size": "5\\" wide", "level": "\x1b[31merror\x1b[39m"}',
        pytest.param(f'{{"pad": "{"x" * 2000}", "level": "\x1b[31merror\x1b[39m"}}', id="long"),
        "AssertionError: the banner is \x1b[31mred\x1b[39m",
    ],
)
def test_colour_stays_where_it_is_the_data(line):
    banner = '\x1b[1m\x1b[31mFAIL\x1b[39m\x1b[22m isn\'t "\x1b[1mgood\x1b[22m"\n'
    assert sent(f"{banner * 2}{line}\n", "npm test") == 'FAIL isn\'t "good"\n' * 2 + f"{line}\n"


DIFF = "diff --git a/a b/a\nindex e8823e1766638e70..a86ab4f32d64b7df 100644\n--- a/a\n+++ b/a\n@@ -1 +1 @@\n-a\n+b\n"


@pytest.mark.parametrize(
    ("command", "asking", "output"),
    [
        ("git diff", "git diff --full-index", DIFF),
        ("git show | tail -n 99", "git show --abbrev=16 | tail -n 99", DIFF),
        ("git status", "git status -v", STATUS),
        ("uv sync", "uv sync --verbose", "Downloading numpy (15.9MiB)\n Downloaded numpy\nPrepared 1 package in 1s\n"),
    ],
)
def test_what_a_flag_asked_for_is_no_noise(command, asking, output):
    assert sent(output, asking) == output != sent(output, command)


@pytest.mark.parametrize(
    ("command", "frames", "last"),
    [
        ("git clone a", "Receiving objects:  9% (1/11)\r" * 3, "Receiving objects: 100% (11/11), done."),
        ("webpack", "<s> [webpack.Progress] 10% building\n" * 3, "<s> [webpack.Progress] 92% sealing"),
        ("composer install", "  1/9 [==>-----]  11%\n" * 3, "  4/9 [====>---]  44%"),
        ("mvn package", "Progress (1): 4.1/99 kB\n" * 3, "Progress (1): 57/99 kB"),
    ],
)
def test_the_last_line_of_progress_stays(command, frames, last):
    assert sent(f"Starting\n{frames}{last}\n", command) == f"Starting\n{last}\n"


@pytest.mark.parametrize(
    ("command", "early", "last", "rest"),
    [
        ("pytest -q", "", "." * 72 + " [ 72%]\n", "....."),
        (
            "terraform apply",
            "db.main: Still creating... [10s elapsed]\n",
            "db.main: Still creating... [20s elapsed]\n",
            "web.a: Creation complete after 21s\n",
        ),
        (
            "docker build .",
            f"#5 sha256:{'a' * 64} 1MB / 50MB 0.1s\n",
            f"#5 sha256:{'a' * 64} 12MB / 50MB 9.1s\n",
            "#6 [web 2/2] RUN make\n",
        ),
    ],
)
def test_work_that_never_ended_shows_how_far_it_got(command, early, last, rest):
    assert sent(early + last + rest, command) == last + rest


def test_what_npm_fetched_is_named_once():
    packages = [("qs", "6.5.5"), ("@babel/core", "7.0.0-beta.1"), ("utf-8", "1.0.0")]
    addresses = {name: f"https://r.example/{name}/-/{name.split('/')[-1]}-{at}.tgz" for name, at in packages}
    text = "".join(f"npm http cache {name}@{address} 9ms (cache hit)\n" for name, address in addresses.items())
    text += "".join(f"npm http fetch GET 200 {address} 9ms (cache miss)\n" for address in addresses.values())
    listed = "https://r.example/ tarball of {qs-6.5.5 9ms, @babel/core-7.0.0-beta.1 9ms, utf-8-1.0.0 9ms}"
    expected = f"npm http cache {listed} (cache hit)\nnpm http fetch GET 200 {listed} (cache miss)\n"
    assert sent(text, "npm install --loglevel http") == expected
