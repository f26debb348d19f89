from hypothesis import given, settings
from hypothesis import strategies as st

from tersewire.addon.control.comparison import compare

TEXTS = st.text("ab \r\n\ud83d", max_size=60)


def marked(original, sent, **options):
    """The changed lines of each side, with their changed pieces in brackets."""
    changed = [hunk for hunk in compare(original, sent, **options)["hunks"] if not {"same", "clipped"} & hunk.keys()]
    return [
        "".join(f"[{text}]" if n % 2 and text else text for hunk in changed for n, text in enumerate(hunk[side]))
        for side in ("removed", "added")
    ]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(TEXTS, TEXTS)
def test_the_hunks_give_back_both_texts_and_what_is_unmarked_is_equal(original, sent):
    found = compare(original, sent)["hunks"]
    for side, text in (("removed", original), ("added", sent)):
        assert "".join(hunk.get("same") or "".join(hunk[side]) for hunk in found) == text
    assert all(hunk["removed"][::2] == hunk["added"][::2] for hunk in found if "same" not in hunk)


def test_padding_and_line_ends_are_marked():
    assert marked("a  \nb\r\nc\n", "a\nb\nc\n") == ["a[  ]\nb[\r]\n", "a\nb\n"]


def test_of_repeating_lines_only_the_changed_ones_are_marked():
    lines = ["retrying\n"] * 17
    changed = [*lines[:3], "failed\n", *lines[4:12], "failed\n", *lines[13:]]
    assert marked("".join(lines), "".join(changed))[0].count("\n") == 2


def test_a_long_text_is_compared_whole_and_a_clipped_one_marks_no_false_end():
    lines = [f"line {n} of a long result\n" for n in range(20_000)]
    original, sent = "".join(lines), "".join(lines[:10] + lines[90:])
    assert marked(original, sent) == [f"[{''.join(lines[10:90])}]", ""]
    assert marked(original[:100_000], sent[:100_000], clipped=True) == marked(original, sent)


def test_the_cut_of_a_clipped_text_is_shown():
    original = "".join(f"line {n}\n" for n in range(9000))
    last = compare(original[:50_000], "line 0\n[8998 lines omitted]\nline 8999\n", clipped=True)["hunks"][-1]
    assert last["clipped"] and "".join(last["added"]) == "[8998 lines omitted]\nline 8999\n"


def test_it_says_when_its_time_ran_out(monkeypatch):
    assert not compare("a\nb\n", "b\na\n")["timedOut"]
    monkeypatch.setattr("tersewire.addon.control.comparison._SECONDS", 0)
    assert compare("a\nb\n", "b\na\n")["timedOut"]
