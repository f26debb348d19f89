import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.pipelines import bash
from tersewire.engines.blocks import Block, Call, Kind
from tersewire.engines.classify import classify

COMMANDS = {
    Kind.FILE: [
        *("cat a.py", "sed -n '1,5p' a.py", "nl -ba a.go | sed -n 3,9p", "git show main:a.py", "git blame a.py"),
        *("pytest && cat a.py", "docker exec web cat /etc/a.conf", "ssh web 'cat a.py'", "jq . a.json", "cat<a.py"),
        *("find . -name '*.py' -exec cat {} +", "ls | xargs cat", 'echo "$(cat a.py)"', "for f in *; do cat $f; done"),
        *(
            "python -c \"print(open('a.py').read())\"",
            "bash <<'END'\ncat a.py\nEND",
            "Get-Content a.ps1",
            "grep -A 3 x a.yaml",
            "cat a.py | grep x",
            "grep -rh x .",
        ),
    ],
    Kind.LOG_FILE: ["cat worker.log", "grep -n ERROR worker.log", "tail -n 50 /var/log/syslog"],
    Kind.SEARCH: [
        "rg -n x",
        "git grep x | head",
        "cat a.py | grep -n x",
        "grep x a.py b.py",
        "grep -H x a.py",
        "find . | xargs grep x",
    ],
    Kind.LISTING: ["ls -la", "rg --files | sort", "grep -rl x .", "git ls-files"],
    Kind.DIFF: ["diff a b"],
    Kind.OUTPUT: [
        "pytest | tail -5",
        "make 2>&1 | grep error",
        "cat > a.py <<'END'\ncat b.py\nEND\npython a.py",
        "sed -i s/a/b/ a; make",
    ],
}


def classified(call, text="one\ntwo"):
    return classify(Block("tool", text, bash(call) if isinstance(call, str) else call))[0]


@pytest.mark.parametrize(
    ("kind", "command"), [(kind, each) for kind, commands in COMMANDS.items() for each in commands]
)
def test_the_command_decides_the_kind(kind, command):
    assert classified(command).kind is kind


@pytest.mark.parametrize(
    ("call", "kind"),
    [
        (Call("Read", {"file_path": "a.py"}), Kind.FILE),
        (Call("mcp__fs__read_text_file", {"path": "a.json"}), Kind.FILE),
        (Call("str_replace_editor", {"command": "view", "path": "a.py"}), Kind.FILE),
        (Call("Grep", {"pattern": "x", "output_mode": "content"}), Kind.SEARCH),
        (Call("Glob", {"pattern": "*"}), Kind.LISTING),
        (Call("Task"), Kind.PROSE),
        (Call("mcp__tersewire__omniroute_ccr_retrieve"), Kind.RETRIEVED),
        (Call("exec", {"input": "tools.exec_command({cmd: `cat ${name}`})"}), Kind.FILE),
        (Call("weather", {"site": "example.com", "url": "https://example.com/a.json"}), Kind.OTHER),
        (Call("lookup", {"key": "ci/last-run.txt"}), Kind.FILE),
        (Call("lookup", {"inputFile": "notes"}), Kind.FILE),
    ],
)
def test_the_tool_decides_the_kind(call, kind):
    assert classified(call).kind is kind


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (json.dumps([{"a": 1}] * 8), Kind.JSON),
        (json.dumps({"name": "shop", "scripts": {"test": "jest"}}, indent=2), Kind.FILE),
        ("diff --git a/a b/a\n@@ -1 +1 @@\n-a\n+b", Kind.DIFF),
        ('- button "Go" [ref=e1]\n- link "Up" [ref=e2]', Kind.SNAPSHOT),
        ("import os\ndef main():\n    return 1", Kind.FILE),
        ("kind: Pod\nspec:\n  containers:\n  - name: web\n    image: shop", Kind.FILE),
        ("error: no price\nwarning: slow\nnote: see above", Kind.OUTPUT),
    ],
)
def test_the_text_decides_where_the_call_does_not(text, kind):
    assert classified("./show.sh", text).kind is kind


@pytest.mark.parametrize(
    "command",
    ["cd x && A=1 uv run --with y pytest -q", "timeout 9 .venv/bin/python -m pytest -q", "bash -lc 'sudo pytest -q'"],
)
def test_launchers_are_seen_through(command):
    assert classified(command).programs == ("pytest -q",)


def test_a_leading_number_is_a_gutter_only_where_the_command_adds_one():
    assert [classified(command, "12\ta").numbered for command in ("cat -n a", "cat a", "du")] == [True, False, False]


pieces = st.sampled_from(
    [
        "Exit code 1\n",
        "<untrusted_context>\n",
        "\n</untrusted_context>",
        "\n<system-reminder>a</system-reminder>",
        "\n",
        "é",
    ]
)


@given(st.lists(pieces | st.text(max_size=5)).map("".join), st.sampled_from([None, True, False]))
def test_a_wrapper_goes_back_exactly(text, ascii_only):
    if ascii_only is not None:
        text = json.dumps({"output": text, "metadata": {"exit_code": 0}}, ensure_ascii=ascii_only)
    block, wrapper = classify(Block("tool", text, bash("make")))
    assert wrapper.wrap(block.text) == text


@given(
    st.lists(
        st.sampled_from(
            [*"'\"`\\|&;()<>$\n ", "<<", "cat", "git", "bash -c", "-m", "python", "find -exec", "xargs", "jq"]
        )
    )
)
def test_any_command_line_is_classified(words):
    assert classified(" ".join(words)).kind in Kind
