"""Each parser, with what must hold for any bytes, and some seeds. tests/fuzz/run.py drives them."""

import json
import re
import tempfile
from contextlib import suppress
from functools import cache
from itertools import count
from pathlib import Path

from support import dialects
from support.pipelines import only, sent
from support.samples import BODIES
from support.talk import json_output, source_file
from tersewire.addon.call.exchange import Exchange
from tersewire.addon.call.headers import label
from tersewire.addon.call.rewriter import Rewriter
from tersewire.addon.conversation.request import Request
from tersewire.addon.settings import LiveSettings
from tersewire.addon.store import memory_store
from tersewire.addon.wire import endpoints, json_text
from tersewire.addon.wire.format import MALFORMED
from tersewire.addon.wire.frames import ServerSentEvents
from tersewire.addon.wire.reader import ReplyReader
from tersewire.addon.wire.splicing import splicer_for
from tersewire.engines import headroom
from tersewire.engines.blocks import Call
from tersewire.filters.custom import files
from tersewire.rules import custom

WIRES = endpoints.ANTHROPIC, endpoints.CHAT, endpoints.RESPONSES, endpoints.GEMINI, endpoints.CONVERSE
DIALECTS = dialects.Anthropic(), dialects.Chat(), dialects.Responses(), dialects.Gemini()
_numbers = count()


@cache
def _folder():
    return tempfile.TemporaryDirectory()


@cache
def _rewriter():
    store = memory_store(Path(_folder().name))
    return Rewriter(store, LiveSettings(store))


def _request(data):
    choice = data[0] if data else 0
    endpoint = endpoints.Endpoint(WIRES[choice % len(WIRES)], "localhost")
    return Request(endpoint, data[1:], "local", header="rtk" if choice & 64 else "", dry_run=True)


def requests(data):
    rewrite = _rewriter().rewrite(_request(data))
    assert not rewrite.changed or isinstance(json_text.loads(rewrite.body), dict)
    label(rewrite).encode("ascii")


def streams(data):
    request = _request(data)
    wire = request.endpoint.wire
    reader = ReplyReader(wire, "application/vnd.amazon.eventstream" if data[:1] > b"\x7f" else "", "")
    with suppress(*MALFORMED):  # which the hooks count as a fault, and pass the reply on
        for piece in (data[1:40], data[40:], b""):
            reader.feed(piece)
        rewrite = _rewriter().rewrite(_request(data[:1] + json.dumps(BODIES[wire.name]).encode()))
        exchange = Exchange(_rewriter(), rewrite)
        if entry := exchange.remember([reader.reply()]):
            exchange.save(entry)
    frames = ServerSentEvents()
    found = [*frames.feed(data[:40]), *frames.feed(data[40:]), *frames.feed(b"")]
    assert b"".join(frame.raw for frame in found) == data
    with suppress(*MALFORMED):
        splicer = splicer_for(wire, ["hidden"])
        for frame in filter(lambda frame: frame.event, found):
            splicer.split(frame.event)


def commands(data):
    command, _, output = data.decode(errors="replace").partition("\0")
    for intensity in ("lossless", "aggressive"):
        sent(output, command, only("lite") + only("rtk", intensity=intensity, enableRenderers=True), redeemable=True)
    sent(output, Call("exec", {"input": command}), only("rtk"), redeemable=True)


def snapshots(data):
    text = data.decode(errors="replace")
    for cut in (False, True):
        shown = sent(
            text, Call("browser_snapshot"), only("accessibility", cut=cut, minLengthToProcess=0), redeemable=True
        )
        if not (cut and "uid=" in text):  # a DevTools URL, which is cut, may run over lines that look like nodes
            assert all(ref in shown for ref in re.findall(r"^ *- \w+ \[ref=(e\d+)\]:?$", text, re.MULTILINE))


def tables(data):
    text = data.decode(errors="replace")
    table = sent(text, "curl localhost", only("headroom", minRows=2), redeemable=True)
    sent(text, "curl localhost", only("ionizer"), redeemable=True)
    with suppress(ValueError):
        headroom.decode(text)
    exactly = {"parse_float": lambda number: (number,), "parse_int": lambda number: (number,), "parse_constant": tuple}
    try:
        value = json.loads(text, **exactly)
    except (ValueError, RecursionError):
        return
    assert table == text or json.loads(headroom.decode(table), **exactly) == value


def user_files(data):
    with tempfile.TemporaryDirectory(dir=_folder().name, prefix=str(next(_numbers))) as name:
        (pack := Path(name, "rules", "en", "pack.json")).parent.mkdir(parents=True)
        for path in (pack, Path(name, "filters.json"), Path(name, "filters.toml")):
            path.write_bytes(data)
            found = custom.packs(Path(name)) if path is pack else files.read(path)
            assert found


def _stream(dialect):
    turn = dialects.Turn("id", "model", "Hello", [("a", "hidden", {"n": 1}), ("b", "bash", {})], "signature", 9, 1)
    return "".join(f"data: {json.dumps(event)}\n\n" for event in dialect.events(turn))


def _examples():
    from tersewire.filters.builtin import built_ins

    return [f"{each.command}\0{each.input}" for built_in in built_ins().values() for each in built_in.examples()]


_ROW = '  - listitem [ref=e{0}]:\n    - link "Item {0}" [ref=e{0}1] [cursor=pointer]:\n      - /url: /{0}\n'
_RULE = {"name": "a", "pattern": r"\b(very) (?=x)", "flags": "gi", "replacementMap": {"very": "$1"}, "context": "all"}
_FILTER = {"id": "a", "label": "A", "match": {"commands": ["^a"]}, "rules": {"dropPatterns": ["^b"], "maxLines": 3}}

# Each target, and a function that gives its seeds.
TARGETS = {
    requests: lambda: [chr(n + k) + json.dumps(BODIES[wire.name]) for n, wire in enumerate(WIRES) for k in (0, 65)],
    streams: lambda: [chr(n) + _stream(dialect) for n, dialect in enumerate(DIALECTS)],
    commands: lambda: [
        *_examples(),
        f"cd a && X=1 uv run bash -lc 'nl -ba \"a.py\" | sed -n 1,9p' <<EOF 2>&1\0{source_file(functions=2)}",
        'text(await tools.exec_command({"cmd": "ls"}));\0{"chunk_id":"a","exit_code":0,"output":"a\\nb"}',
        "ls\0<untrusted_context>\nOutput: a\nExit Code: 3\nProcess Group PGID: 1\n</untrusted_context>",
    ],
    snapshots: lambda: [
        "- Page Snapshot:\n```yaml\n- list [ref=e0]:\n" + "".join(map(_ROW.format, range(1, 40))) + "```",
        'uid=1_0 RootWebArea "A"\n' + "".join(f'  uid=1_{n} link "B {n}" url="/b"\n' for n in range(1, 40)),
    ],
    tables: lambda: [
        json_output(rows=3),
        json.dumps(
            [{"a": {"b": [{"c": n}, {"c": None}]}, "d e": "x y", "f": 1.5, "g": ""} for n in range(3)], indent=1
        ),
    ],
    user_files: lambda: [
        json.dumps({"language": "en", "category": "filler", "rules": [_RULE]}),
        json.dumps([_FILTER]),
        'schema_version = 1\n[filters.a]\nmatch_command = "^a"\nstrip_lines_matching = ["^b"]\nmax_lines = 3\n',
    ],
}
