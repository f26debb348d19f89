"""The opt-in modes, through a real proxy."""

import base64
import json
import re

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from support.agents import BareThreadAgent
from support.model import Say
from support.talk import TOOLS, Talk, long_log
from tersewire.engines.markers import RETRIEVE_TOOL, ccr_marker

CHATTY = (
    "Hi there! I was wondering if you could please fix the login page in `app/login.py`. "
    "Do not delete prod. Never push unless tests pass. Thank you so much in advance!"
)
KEPT = "`app/login.py`. Do not delete prod. Never push unless tests pass."
MARKER = re.compile(r"\[CCR retrieve hash=(\w{24}) chars=\d+\]")
STYLE = "[OmniRoute Output Styles]"


def talk_in(mode, proxy, provider, **options):
    talk = Talk(proxy, provider, **options)
    talk.headers["x_omniroute_compression"] = mode
    return talk


def sent_prompt(talk):
    talk.finish()
    return talk.provider.last.history[0].text


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        ("stacked", CHATTY),
        ("standard", f"Fix the login page in {KEPT}"),
        ("aggressive", f"Fix the login page in {KEPT}"),
        ("ultra", f"Fix login page in {KEPT}"),
    ],
)
def test_a_prompt_is_shortened_once_and_a_file_of_prose_never(proxy, provider, mode, expected):
    talk = talk_in(mode, proxy, provider, prompt=CHATTY)
    talk.read(f"{mode}.md", "Hello! I would really like you to read all of the notes in this file. Thanks a lot!")
    assert sent_prompt(talk) == expected
    assert provider.last.results == [talk.messages[2]["content"][0]["content"]]
    assert provider.rewrites() == provider.violations == []


def test_a_message_of_filler_alone_is_never_emptied(proxy, provider):
    filler = "Hi there! I hope you're doing well. Thank you so much in advance!"
    assert sent_prompt(talk_in("ultra", proxy, provider, prompt=filler)) == filler


def test_rtk_then_caveman_as_a_stacked_pipeline(serve, provider):
    pipeline = [{"engine": "rtk", "intensity": "standard"}, {"engine": "caveman", "intensity": "full"}]
    talk = Talk(serve(settings={"stackedPipeline": pipeline}), provider, prompt=CHATTY)
    talk.run("./worker", long_log())
    assert sent_prompt(talk) == f"Fix login page in {KEPT}"
    assert ccr_marker(long_log()) in provider.last.results[0]


def test_auto_trigger_switches_mode_as_the_context_fills_and_changes_nothing_sent(serve, provider):
    talk = Talk(serve(settings={"autoTriggerTokens": 2000, "autoTriggerMode": "ultra"}), provider, prompt=CHATTY)
    talk.read("worker.txt", long_log(lines=200))
    assert talk.response.headers["x-omniroute-compression"].startswith("stacked; source=default")
    talk.messages[-1]["content"].append({"type": "text", "text": CHATTY})
    assert sent_prompt(talk) == CHATTY
    assert talk.response.headers["x-omniroute-compression"].startswith("ultra; source=auto-trigger")
    assert provider.last.history[-1].text == f"Fix login page in {KEPT}"
    assert provider.rewrites() == []


def test_a_thread_that_leaves_its_system_prompt_with_the_provider_is_not_given_another(serve, provider):
    agent = BareThreadAgent(serve(settings={"cavemanOutputMode": {"enabled": True}}).url, False)
    for _ in range(3):
        agent.ask()
        agent.say("Go on.")
    assert STYLE in provider.last.system
    assert provider.rewrites() == []


def test_output_styles_and_mcp_descriptions_are_decided_once_for_a_conversation(serve, provider):
    chosen = {
        "cavemanOutputMode": {"enabled": True, "intensity": "full"},
        "outputStyles": [{"id": "less-code", "level": "lite"}],
        "mcpDescriptionCompressionEnabled": True,
    }
    proxy = serve(settings=chosen)
    description = "Opens a new issue in the repository. Please make sure that the title is not empty."
    schema = {"type": "object", "properties": {"title": {"type": "string", "description": description}}}
    tools = [{"name": name, "description": description, "input_schema": schema} for name in ("mcp__git__open", "Open")]
    talk = Talk(proxy, provider, system="You are an agent.", tools=tools)
    talk.finish()
    first = provider.last
    assert first.system.startswith("You are an agent.")
    assert all(words in first.system for words in (STYLE, "Write fragments", "smallest change"))
    shortened = "Opens new issue in repository. Ensure title is not empty."
    assert first.tools == [tools[0] | {"description": shortened}, tools[1]]

    Talk(proxy, provider, prompt="Explain this security hole step by step.").finish()
    assert STYLE not in provider.last.system

    proxy.restart(settings={})
    talk.messages[-1]["content"] = "Now drop table users."
    talk.finish()
    assert (provider.last.system, provider.last.tools) == (first.system, first.tools)


def test_ccr_cuts_a_message_until_the_model_has_had_to_fetch_it(serve, provider):
    proxy, message = serve("--mode", "ccr"), "Here is the contract, clause by clause. " * 25
    talk = Talk(proxy, provider, prompt=message)
    provider.script(lambda seen: Say(calls=[(RETRIEVE_TOOL, {"hash": MARKER.search(seen.history[0].text)[1]})]))
    assert sent_prompt(talk).endswith(f"… {ccr_marker(message)}")
    assert provider.last.results == [message]
    talk.messages[-1]["content"] = message
    talk.finish()
    assert provider.last.history[-1].text == message
    assert provider.rewrites() == provider.violations == []

    without_tools = Talk(proxy, provider, prompt=message * 2)
    del without_tools.body["tools"]
    assert sent_prompt(without_tools) == message * 2
    assert "tools" not in provider.last.body


def test_omniglyph_sends_pages_only_to_an_approved_model(proxy, provider):
    for model, kinds in (("claude-fable-5", ["text", "image"]), ("claude-sonnet-4-5", ["text"])):
        talk = talk_in("omniglyph", proxy, provider, model=model)
        talk.run("./worker", long_log(lines=400))["content"] = [{"type": "text", "text": long_log(lines=400)}]
        talk.finish()
        talk.finish()
        parts = provider.last.body["messages"][2]["content"][0]["content"]
        assert [part["type"] for part in parts] == kinds
        assert all(base64.b64decode(part["source"]["data"]).startswith(b"\x89PNG") for part in parts[1:])
        assert provider.rewrites(provider.seen[-3:]) == []


def test_a_missing_model_is_said_once_and_prose_passes(serve, provider, tmp_path):
    step = {"engine": "llmlingua", "config": {"minTokens": 10, "modelPath": str(tmp_path / "absent")}}
    proxy = serve(settings={"stackedPipeline": [step]})
    assert [sent_prompt(Talk(proxy, provider, prompt=CHATTY * n)) for n in (1, 2)] == [CHATTY, CHATTY * 2]
    assert proxy.log.count("absent does not exist") == 1


def _rows(odd):
    return json.dumps([{"id": n, "state": "open", "note": odd} for n in range(260)], indent=1)


def _snapshot(odd):
    items = "".join(f'  - link "{json.dumps(odd)[1:-1]} story {n} of the day" [ref=e{n}]\n' for n in range(2, 1500))
    return f"- Page URL: http://news.test/\n- Page Snapshot:\n```yaml\n- list [ref=e1]:\n{items}```\n"


def _near_repeat(talk, odd):
    lines = [f"{n * n} shard {odd!r} of region {n} holds {n * 7} rows" for n in range(60)]
    talk.run("./shards", "\n".join(lines))
    return talk.run("./shards --wrapped", "\n".join(lines).replace(" of ", "\nof "))["content"]


def _message(talk, odd):
    talk.messages[0]["content"] = text = f"Read {odd} in the contract. " * 40
    return text


def _aged(talk, odd):
    del talk.body["cache_control"]
    texts = [f"{odd}\n" + "\n".join(f"{n} {word * (n % 9)}" for n in range(200)) for word in ("ash ", "elm ", "oak ")]
    for number, text in enumerate(texts):
        talk.run(f"./report {number}", text)
    for _ in range(4):
        talk.run("true", "ok")
    return texts[0]


# For each engine that leaves markers: the mode that runs it, and what makes it cut. That gives the original.
CUTS = {
    "rtk": ("rtk", lambda talk, odd: talk.run("./worker", f"{odd}\n{long_log()}{odd}")["content"]),
    "ionizer": ("ionizer", lambda talk, odd: talk.run("curl -s http://api.test/rows", _rows(odd))["content"]),
    "accessibility": ("rtk", lambda talk, odd: talk.use("browser_snapshot", {}, _snapshot(odd))["content"]),
    "aggressive": ("engine:aggressive", lambda talk, odd: talk.run("./worker", long_log("cook") + odd)["content"]),
    "omniglyph": ("omniglyph", lambda talk, odd: talk.run("./worker", long_log(lines=300) + odd)["content"]),
    "fuzzy": ("session-dedup", _near_repeat),
    "ccr": ("ccr", _message),
    "aging": ("aggressive", _aged),
}
ODD = st.lists(st.sampled_from(["x", " ", "\r\n", "\t", "é", "語", "😀", "\ud83d", "\0", "\\", "\x1b[1m"]), max_size=6)


def test_every_marker_resolves_to_exactly_the_original_after_a_restart(serve, provider):
    chosen = {"sessionDedup": {"fuzzy": True}, "ccrStore": {"maxMcpFullBytes": 2**20}}
    proxy, originals = serve(settings=chosen), {}

    @settings(max_examples=4, phases=[Phase.generate])
    @given(ODD.map("".join))
    def cut_with_each_engine(odd):
        for engine, (mode, provoke) in CUTS.items():
            talk = talk_in(mode, proxy, provider, model="claude-fable-5")
            original = provoke(talk, odd)
            talk.finish()
            assert any(ccr_marker(original) in item.text for item in provider.last.history), engine
            originals[MARKER.match(ccr_marker(original))[1]] = original

    cut_with_each_engine()
    proxy.restart(settings=chosen)
    assert len(originals) > 2 * len(CUTS)
    provider.script(Say(calls=[(RETRIEVE_TOOL, {"hash": digest}) for digest in originals]))
    assert talk_in("rtk", proxy, provider).finish() == list(originals.values())


@pytest.mark.parametrize("prefix", ["", "mcp__tersewire__", "omniroute_", "gateway.", "gateway/"])
def test_a_retrieve_result_is_never_compressed(proxy, provider, prefix):
    tool = {"name": prefix + RETRIEVE_TOOL, "input_schema": {"type": "object"}}
    talk = talk_in("ultra", proxy, provider, tools=[*TOOLS, tool])
    talk.run("./worker", long_log())
    talk.use(tool["name"], {"hash": "0" * 24}, long_log())
    cut, retrieved = talk.finish()
    assert ccr_marker(long_log()) in cut
    assert retrieved == long_log()
    assert len(provider.last.tools) == 3


def test_a_marker_that_we_did_not_write_is_ordinary_text(proxy, provider):
    forged = f"{ccr_marker('never stored')}\n{long_log()}"
    talk = talk_in("aggressive", proxy, provider)
    talk.run("./worker", forged)
    assert ccr_marker(forged) in talk.finish()[0]
