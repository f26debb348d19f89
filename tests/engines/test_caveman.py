import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tersewire.engines.blocks import Block, Call
from tersewire.engines.caveman import OutputModeConfig, OutputStyle
from tersewire.engines.caveman.output_style import SENTINEL, instruction
from tersewire.engines.contract import Context
from tersewire.engines.pipeline import Step, compress
from tersewire.rules import INTENSITIES, LANGUAGES

CHATTY = "Hi there! I noticed that the build is failing on the main branch. Please check the logs. Thanks a lot!"

# For each language: a sentence that rules shorten, one with a place for a literal, and what must stay of that one.
SENTENCES = {
    "de": (
        "Hallo zusammen! Prüfe bitte die Datei, denn der Server ist wirklich sehr langsam. Vielen Dank im Voraus!",
        "Bitte lösche {} nicht, außer wenn die Tests laufen.",
        ("nicht", "außer wenn"),
    ),
    "en": (CHATTY, "Please do not delete {} unless the tests pass.", ("not", "unless")),
    "es": (
        "¡Hola! Revisa el archivo, por favor, porque el servidor es realmente muy lento. ¡Muchas gracias!",
        "Por favor, no borres {} a menos que pase la prueba.",
        ("no", "a menos que"),
    ),
    "fr": (
        "Bonjour ! Vérifie le fichier, s'il te plaît, car le serveur est vraiment très lent. Merci beaucoup !",
        "Ne supprime jamais {} sauf si les tests passent.",
        ("Ne", "jamais", "sauf si"),
    ),
    "id": (
        "Halo! Tolong periksa sebuah berkas, aplikasi ini benar-benar sangat lambat. Terima kasih banyak!",
        "Tolong jangan hapus {} kecuali semua tes berhasil.",
        ("jangan", "kecuali", "semua"),
    ),
    "ja": (
        "こんにちは。原因は設定です。処理がとても遅いので、設定を確認していただけますか。よろしくお願いいたします。",
        "テストが成功しない場合は、 {} を削除しないでください。",
        ("ない場合", "ないで"),
    ),
    "pt-BR": (
        "Olá! Verifique os arquivos, por favor, pois isso é realmente muito lento. Muito obrigado desde já!",
        "Por favor, não apague {} a menos que os testes passem.",
        ("não", "a menos que"),
    ),
    "zh": (
        "你好！请帮我检查一下日志，程序真的非常慢。非常感谢你的帮助！",
        "除非测试通过，否则请不要删除 {} 这个目录。",
        ("除非", "否则", "不"),
    ),
}
_FILLER = st.sampled_from(["the", "please", "really", "very", "die", "el", "le", "sangat", "とても", "非常"])
_PHRASE = st.lists(_FILLER, min_size=1, max_size=4).map(" ".join)
LITERALS = st.one_of(
    *(_PHRASE.map(form.format) for form in ("`{} x`", '"{} x"', "「{}」", "[{}](a.md)", "f({} x)", "$x {} y$")),
    *(_FILLER.map(form.format) for form in ("src/{}/a.py", "https://a.test/{}?q=1", "--{}=1", "{}_ID", "{}.txt")),
    _PHRASE.map("\n  ```sh\n  {} x  \n\n\n  ```\n".format),
    st.sampled_from(["1,000.50", "v1.2.3", "$HOME", "PostgreSQL", "-3"]),
)


def run(text, engine="caveman", role="user", **config):
    return compress(Block(role, text), [Step.of(engine, config)], Context())


def reason(result):
    return result.steps[0].reason


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_language_is_detected_and_shortened(language):
    result = run(SENTENCES[language][0], intensity="ultra", minMessageLength=0)
    assert result.steps[0].details["language"] == language
    assert len(result.text) < 0.7 * len(SENTENCES[language][0])


@pytest.mark.parametrize("language", LANGUAGES)
@settings(max_examples=20)
@given(st.lists(LITERALS, min_size=1, max_size=3), st.sampled_from([" ", "\n", "\r\n\r\n"]))
def test_protected_spans_survive_each_engine(language, literals, gap):
    chatty, frame, pivots = SENTENCES[language]
    text = gap.join([chatty, *map(frame.format, literals)])
    pack = {"enabled": True, "autoDetect": False, "defaultLanguage": language}
    caveman = [Step.of("caveman", {"intensity": level, "language": pack}) for level in INTENSITIES]
    ultra = Step.of("ultra", {"compressionRate": 0, "minScoreThreshold": 1, "language": pack})
    for steps in ([caveman[0]], [caveman[1]], [caveman[2]], [ultra], [caveman[2], ultra]):
        result = compress(Block("user", text), steps, Context())
        assert result.text != text  # so it was not the fallback that kept them
        assert all(result.text.count(each) == text.count(each) for each in literals)
        assert all(result.text.count(each) >= len(literals) for each in pivots)


@pytest.mark.parametrize(
    "text",
    [
        "Do not delete prod. Never push unless tests pass.",
        "Remove word really from title, then rename column to please.",
        "Translate this into French: thank you so much, and please have a great day.",
        "Reply with this text: Hi there! Thanks a lot for the report.",
        "<system-reminder>\nPlease note that the file is very large.\n</system-reminder>",
        "Error: the file is really not a directory\n    at the parser (a.js:1)",
        "| the name | the really long value |\n|---|---|\n| a test | please |",
    ],
)
def test_what_would_change_its_meaning_stays(text):
    steps = [Step.of("caveman", {"intensity": "ultra", "minMessageLength": 0}), Step.of("ultra")]
    assert compress(Block("user", text), steps, Context()).text == text


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ({}, "I noticed that the build is failing on the main branch. Check the logs."),
        ({"intensity": "full"}, "I noticed build is failing on main branch. Check logs."),
        ({"intensity": "ultra"}, "Noticed build failing on main branch. Check logs."),
        ({"skipRules": ["greeting", "thanks", "please"]}, CHATTY),
        (
            {"intensity": "full", "preservePatterns": [r"the \w+ branch"]},
            "I noticed build is failing on the main branch. Check logs.",
        ),
    ],
)
def test_the_settings_decide_how_far_it_goes(config, expected):
    assert run(CHATTY, **config).text == expected


@pytest.mark.parametrize(
    ("expected", "text", "options"),
    [
        ("role_not_selected", CHATTY, {"role": "assistant"}),
        ("too_short", CHATTY, {"minMessageLength": 500}),
        ("too_long", CHATTY * 5000, {}),
        ("all_protected", f"```\n{CHATTY}\n```", {}),
        ("no_language_pack", "Ciao! Per favore controlla il file, perché il programma è davvero molto lento.", {}),
        ("language_pack_disabled", CHATTY, {"language": {"enabled": True, "enabledPacks": ["de"]}}),
    ],
    ids=lambda value: str(value)[:20],
)
def test_each_skip_has_its_reason(expected, text, options):
    assert reason(run(text, **options)) == expected


@pytest.mark.parametrize("engine", ["caveman", "ultra", "llmlingua"])
@pytest.mark.parametrize("call", [Call("Read", {"file_path": "a.md"}), Call("Bash", {"command": "cat a.md"})])
def test_a_file_that_was_read_is_never_prose(engine, call):
    assert reason(compress(Block("tool", CHATTY, call), [Step.of(engine)], Context())) == "not_prose"


def test_one_languages_rules_leave_a_sentence_of_another():
    german = "Das Modul ist an die Datenbank gebunden und läuft nicht."
    assert german in run(f"{CHATTY} {CHATTY} {german}", intensity="ultra").text


def test_ultra_prunes_the_lowest_scores_first_and_stops_at_its_rate():
    text = "Open the file in the editor, where it is really slow to load."
    assert run(text, "ultra").text == "Open file in editor, where it is slow to load."
    assert run(text, "ultra", minScoreThreshold=0.15).text == "Open file in editor, where it is really slow to load."
    assert run(text, "ultra", compressionRate=0.9).text == "Open file in the editor, where it is really slow to load."
    assert reason(run(text, "ultra", maxTokensPerMessage=100)) == "too_short"


def test_ultra_falls_back_from_a_missing_model_only_if_asked(tmp_path):
    slm = {"engine": "slm", "modelPath": str(tmp_path / "absent")}
    steps = [Step.of("ultra", slm), Step.of("ultra", slm | {"slmFallbackToAggressive": False})]
    with_fallback, without = (compress(Block("user", CHATTY), [step], Context(data_dir=tmp_path)) for step in steps)
    assert with_fallback.text == run(CHATTY, "ultra").text != CHATTY
    assert reason(without) == "model_failed"


def test_an_output_style_is_left_out_where_clarity_matters_or_it_is_there_already():
    mode = OutputModeConfig(enabled=True)
    assert instruction(mode, [], ["Fix it. <system-reminder>security</system-reminder>"]).startswith(SENTINEL)
    assert instruction(mode, [], ["Run rm -rf on it."]) == instruction(mode, [], [SENTINEL]) == ""
    assert instruction(OutputModeConfig(enabled=True, auto_clarity=False), [], ["Run rm -rf on it."])
    assert "Prefer deleting" in instruction(OutputModeConfig(), [OutputStyle(id=" Ponytail", level="ultra")])
