"""The demo's story again, with follow-up questions after breaks. The clock is set forward, so no socket is used."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from tersewire.addon.cache.simulated import SimulatedCache
from tersewire.addon.cli.demo.conversation import FOLLOW_UPS, requests
from tersewire.addon.cli.demo.stand_in import MINIMUM_CACHED, tokens_of
from tersewire.addon.replay.offline import Rehearsal, request_of
from tersewire.addon.settings import LiveSettings
from tersewire.addon.store import memory_store
from tersewire.addon.wire import json_text
from tersewire.addon.wire.endpoints import ANTHROPIC
from tersewire.addon.wire.json_text import Json
from tersewire.addon.wire.transcript import Reply
from tersewire.addon.wire.usage import Usage

_CALL_SECONDS = 10


@dataclass(frozen=True, slots=True)
class Pause:
    """The call after a break."""

    minutes: int
    without: Usage
    with_us: Usage


def pauses(mode: str | None) -> list[Pause]:
    direct, proxied = (SimulatedCache(tokens_of, MINIMUM_CACHED) for _ in range(2))
    found, at, store = [], 0.0, memory_store()
    with Rehearsal(LiveSettings(store, mode=mode)) as rehearsal:
        for minutes, body in _calls():
            at += 60 * minutes or _CALL_SECONDS
            rewrite = rehearsal.rewrite(replace(request_of(body, ANTHROPIC), at=at))
            without, with_us = direct.usage(body, at), proxied.usage(json_text.loads(rewrite.body), at)
            rehearsal.note_reply(rewrite, Reply(usage=with_us))
            found += [Pause(minutes, without, with_us)] if minutes else []
    store.close()
    return found


def _calls() -> Iterator[tuple[int, Json]]:
    """Each with the minutes of the break before it."""
    for body in requests():
        yield 0, body
    for minutes, answer, question in FOLLOW_UPS:
        body["messages"] += [
            {"role": role, "content": [{"type": "text", "text": text}]}
            for role, text in (("assistant", answer), ("user", question))
        ]
        yield minutes, body
