"""What may be deleted, shown with the harshest model there can be: one that wants every word gone."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tersewire.engines import protected
from tersewire.engines.llmlingua import pruning, words

PLAIN = {
    "en": "so the build is really quite slow , well . Then we wait",
    "de": "der Bau ist wirklich sehr langsam , also . Dann warten wir",
    "es": "la compilación es muy lenta , bueno . Luego esperamos",
    "fr": "la compilation est très lente , bon . Ensuite l'équipe attend",
    "id": "proses ini sangat lambat , ya . Lalu kita menunggu",
    "pt-BR": "a compilação está muito lenta , bom . Então esperamos",
    "ja": "実は 処理が とても 遅くなっています 、 。 今日は",
    "zh": "其实 这个 服务器 非常 缓慢 ， 。 我们 等待",
}
EXACT = [
    "not",
    "nicht",
    "nunca",
    "pas",
    "tidak",
    "não",
    "ない",
    "不",
    "unless",
    "42",
    "v1.2.3",
    "src/app.py",
    "--force",
]
EXACT += ["`rm -rf x`", '"the very text"', "https://example.com/a?b=1", "MAX_SIZE", "\n```\n  the  code\n```\n", "API"]


def pruned(text, wants_gone=lambda _word: True):
    spans = protected.spans(text)
    pieces = words.pieces(text, spans)
    margins = [-1.0 if wants_gone(text[start:end]) else 1.0 for start, end in pieces]
    return pruning.without(text, pruning.unneeded_words(text, spans, pieces, margins), spans)


@pytest.mark.parametrize(
    "text",
    [
        "Do not delete prod. Never push unless tests pass.",
        "if the tests pass then merge",
        "请不要删除生产数据库。",
        "本番は削除しないでください。",
        "  ```\n  the  very  code\n  ```",
        "API和SDK",
    ],
)
def test_negations_conditions_and_code_keep_every_word(text):
    assert pruned(text) == text


@pytest.mark.parametrize(
    ("text", "gone", "expected"),
    [
        ("it is really very slow", "really very", "it is slow"),
        ("well, it is slow, really.", "well really", "it is slow."),
        ("it is slow. well. it works", "well", "it is slow. it works"),
        ("it is, well, slow", "well", "it is, slow"),
        ("it is slow really\r\n- very slow", "really very", "it is slow\r\n- slow"),
        ("wait 30 seconds or so", "seconds so", "wait 30 seconds or"),
        ("Alice said so", "Alice so", "Alice said"),
        ("The cat saw the dog", "The the", "cat saw dog"),
        ("a well-known fact", "well", "a well-known fact"),
        ("it is **very** slow (really)", "very really", "it is **very** slow (really)"),
        ("这个服务器非常缓慢。", "非 常 务", "这个服务器缓慢。"),
        ("サーバーがとても遅い。", "サーバーがとても", "サーバーがとても遅い。"),
    ],
)
def test_whole_words_go_and_leave_tidy_text(text, gone, expected):
    assert pruned(text, lambda word: word in gone.split()) == expected


def test_words_that_were_not_scored_stay():
    text = "so very slow and very late"
    assert pruning.unneeded_words(text, [], words.pieces(text, []), [-1.0, -1.0]) == [(0, 2), (3, 7)]


def test_the_model_is_spared_long_code():
    text = "run this\n```\n" + "x = 1\n" * 100 + "```\nand wait"
    assert [text[start:end] for start, end in words.pieces(text, protected.spans(text))] == [
        "run",
        "this",
        "and",
        "wait",
    ]


@pytest.mark.parametrize("language", PLAIN)
@settings(max_examples=40)
@given(data=st.data())
def test_protected_spans_survive_and_nothing_is_added(language, data):
    plain = st.sampled_from(PLAIN[language].split())
    chosen = data.draw(st.lists(st.one_of(plain, plain, st.sampled_from([*EXACT, "\r\n", "\ud83d"])), max_size=30))
    text = ("" if language in ("ja", "zh") else " ").join(chosen).replace(" ,", ",").replace(" .", ".")
    random = data.draw(st.randoms(use_true_random=True))
    result = pruned(text, lambda _word: random.random() < 0.8)
    assert protected.intact(text, result)
    remaining = iter(text)
    assert all(character in remaining for character in result)
    assert result.count("\n") == text.count("\n")
