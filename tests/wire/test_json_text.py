import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tersewire.addon.wire import json_text

NUMBERS = st.one_of(
    st.floats().map(json.dumps),
    st.integers(-(10**30), 10**30).map(str),
    st.sampled_from(["1.10", "1e999", "1E5", "0.0001", "0.00001", "1000000000000000.0", "-0.0"]),
)
STRINGS = st.lists(st.one_of(st.characters(), st.sampled_from('\ud83d"\\\n'))).map("".join)


@pytest.mark.parametrize("ascii_only", [False, True])
@given(numbers=st.lists(NUMBERS), string=STRINGS)
def test_each_value_comes_back_as_it_was_spelled_and_hashes_as_python_reads_it(ascii_only, numbers, string):
    spelled = f"[{','.join(numbers)}]"
    text = f'{{"n":{spelled},"s":{json.dumps(string)}}}'
    value = json_text.loads(text.encode())
    written = json_text.dumps(value, ascii_only).decode("ascii" if ascii_only else "utf-8")
    assert written.startswith(f'{{"n":{spelled},')
    assert json.loads(written)["s"] == json.loads(text)["s"]
    assert json_text.canonical(value) == json.dumps(json.loads(text), sort_keys=True)


_VALUES = st.recursive(st.sampled_from([1, "a", "messages", "\ud83d"]), lambda inner: st.lists(inner, max_size=3))
_FIELDS = st.dictionaries(st.sampled_from(["messages", "other", "last"]), _VALUES)


@settings(max_examples=400)
@given(_FIELDS, _FIELDS, st.sampled_from([None, 1]), st.booleans())
def test_splitting_loses_nothing_whatever_looks_like_the_messages(inner, outer, indent, uneven):
    body = {"metadata": inner, **outer}
    text = json.dumps(body, indent=indent)
    text = text.replace(", ", ",", 2) if uneven else text
    assert json.loads(json_text.dumps(json_text.split(text.encode(), "messages"))) == body
