import re
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.pipelines import only, sent
from tersewire.engines.blocks import Block, Call
from tersewire.engines.contract import Context
from tersewire.engines.pipeline import compress

SNAPSHOT = Call("mcp__playwright__browser_snapshot")
CONTROLS = ("button", "link", "textbox", "checkbox")
roles = st.sampled_from([*CONTROLS, "generic", "listitem", "paragraph", "code", "row", "cell", "text", "option"])
# A node is its role, whether it has a name, how often it repeats, and its children.
nodes = st.recursive(
    st.tuples(roles, st.booleans(), st.sampled_from([1, 1, 4]), st.just([])),
    lambda inner: st.tuples(roles, st.booleans(), st.sampled_from([1, 1, 3]), st.lists(inner, max_size=3)),
    max_leaves=6,
)


def page(tree, is_devtools):
    """The text, and each node's role, ref and name."""
    lines, facts, numbers = [], [], count(1)

    def write(node, depth):
        role, has_name, times, children = node
        for _ in range(times):
            number = next(numbers)
            name = f"name{number}x" if has_name or role == "text" else ""
            ref = f"1_{number}" if is_devtools else "" if role == "text" else f"e{number}"
            facts.append((role, ref, name))
            quoted = f' "{name}"' if name else ""
            if is_devtools:
                lines.append(f"{'  ' * depth}uid={ref} {'StaticText' if role == 'text' else role}{quoted}")
            elif role == "text":
                lines.append(f"{'  ' * depth}- text: {name}")
            else:
                lines.append(f"{'  ' * depth}- {role}{quoted} [ref={ref}]{':' if children else ''}")
            for child in children if role != "text" else ():
                write(child, depth + 1)

    write(tree, 0)
    return "\n".join(lines), facts


@given(st.lists(nodes, min_size=1, max_size=3), st.sampled_from([2, 35]), st.booleans(), st.booleans())
def test_no_ref_is_lost_and_names_stay_beside_their_refs(children, times, is_devtools, cut):
    text, facts = page(("main", True, 1, [("listitem", False, times, children)]), is_devtools)
    result = sent(text, SNAPSHOT, only("accessibility", cut=cut, minLengthToProcess=0, maxTextChars=10**7))
    assert set(re.findall(r"\be\d+\b|\b1_\d+\b", result)) == {ref for _, ref, _ in facts if ref}
    beside = {*re.findall(r'([\w]+)(?:=| \w+ | )"(name\d+x)"', result)}
    beside |= {(ref, name) for name, ref in re.findall(r'"(name\d+x)" \[ref=(\w+)', result)}
    assert {(ref, name) for role, ref, name in facts if name and role in CONTROLS} <= beside
    if not cut:
        assert re.findall(r"name\d+x", result) == [name for _, _, name in facts if name]


def orders(rows=100):
    row = '  - row [ref=e{0}0]:\n    - cell "{1}" [ref=e{0}1]\n'
    row += '    - cell "Placed by customer {0} last week" [ref=e{0}2]\n'
    row += '    - button "Refund order {0}" [ref=e{0}3]\n'
    body = "".join(row.format(n, "Chargeback" if n == 60 else "Paid") for n in range(1, rows + 1))
    return f"### Snapshot\n```yaml\n- table [ref=e1]:\n{body}```\n### Console\n- TypeError: total is undefined"


def test_the_default_folds_like_siblings_into_rows():
    result = sent(orders(), SNAPSHOT)
    assert '| e500 e501="Paid" e502="Placed by customer 50 last week" e503="Refund order 50"' in result
    assert result.endswith("```\n### Console\n- TypeError: total is undefined")


def test_cuts_keep_the_head_the_tail_the_odd_one_and_every_control():
    result = sent(orders(), SNAPSHOT, "rtk")
    assert re.findall(r"customer (\d+)", result) == [str(n) for n in (*range(1, 11), 60, *range(96, 101))]
    assert '84 similar "row" items omitted' in result and 'e503="Refund order 50"' in result


@pytest.mark.parametrize(
    ("config", "whole_rows"),
    [
        ({"collapseThreshold": 101}, 100),
        ({"collapseKeepHead": 2, "collapseKeepTail": 1}, 4),
        ({"cut": False, "maxTextChars": 500}, 100),
    ],
)
def test_the_settings_are_honoured(config, whole_rows):
    assert sent(orders(), SNAPSHOT, only("accessibility", **{"cut": True} | config)).count("Placed by") == whole_rows


@pytest.mark.parametrize("config", [{"enabled": False}, {"minLengthToProcess": 10**6}])
def test_it_can_be_held_back(config):
    assert sent(orders(), SNAPSHOT, only("accessibility", **config)) == orders()


def test_past_the_limit_it_ends_at_a_line_and_says_how_to_go_on():
    steps = only("accessibility", cut=True, maxTextChars=1500)
    result = sent(orders(), SNAPSHOT, steps)
    assert len(result) <= 1500 and "CCR" not in result and result.endswith("total is undefined")
    assert re.search(r'"\n\.\.\. \[snapshot cut: \d+ more lines .* To go on, take a snapshot', result)
    assert "To go on, retrieve [CCR retrieve" in sent(orders(), SNAPSHOT, steps, redeemable=True)


def test_a_tree_that_is_too_deep_is_left_alone():
    text = "".join(f"{'  ' * n}- generic [ref=e{n}]:\n" for n in range(400))
    assert sent(text, SNAPSHOT) == text


def test_a_state_stays_with_a_node_that_has_no_name_or_ref():
    item = '  - listitem:\n    - link "Task {0}" [ref=e{0}]\n    - checkbox{1}\n'
    text = "- list [ref=e100]:\n" + "".join(item.format(n, " [checked]" * (n % 2)) for n in range(1, 60))
    assert '\n| "" e1="Task 1" "" [checked]\n| "" e2="Task 2" ""\n' in sent(text, SNAPSHOT)


def test_an_address_in_a_frame_stays_whole():
    links = "".join(f'    uid=1_{n} link "Pay {n}" url="https://bank.test/pay/{n}"\n' for n in range(2, 50))
    text = f'uid=1_0 RootWebArea url="https://shop.test/"\n  uid=1_1 RootWebArea url="https://bank.test/"\n{links}'
    assert '1_9="Pay 9" https://bank.test/pay/9' in sent(text, SNAPSHOT)


def test_a_field_with_a_label_and_one_without_look_different():
    field = '  - generic [ref=e{0}0]:\n{1}    - textbox "Field {0}" [ref=e{0}1]\n'
    text = "- main [ref=e1]:\n" + "".join(field.format(n, f"    - text: Field {n}\n" * (n != 7)) for n in range(1, 40))
    shown = sent(text, SNAPSHOT)
    assert shown != text and (shown.count('"Field 6"'), shown.count('"Field 7"')) == (2, 1)


def test_a_button_that_lacks_the_usual_pointer_says_so():
    button = '  - button "Buy {0}" [ref=e{0}]{1}\n'
    text = "- main [ref=e99]:\n" + "".join(button.format(n, " [cursor=pointer]" * (n != 7)) for n in range(1, 60))
    shown = sent(text, SNAPSHOT)
    assert "; button: cursor=pointer]" in shown and '\n| e6="Buy 6"\n| e7="Buy 7" [no pointer]\n' in shown


def test_a_collapsed_snapshot_is_decoded_too(monkeypatch):
    monkeypatch.setattr("tersewire.filters.accessibility.notation.row", lambda *_: 'e1="a" e2="b" e3="c" e4="d"')
    result = compress(Block("tool", orders(), SNAPSHOT), only("accessibility", cut=True), Context())
    assert (result.text, result.steps[0].reason) == (orders(), "did_not_decode")
