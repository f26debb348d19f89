"""Reduces one file to the sizes of its calls. This is what a worker does."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import structs

from tersewire.addon.bill.measures import Measure, Measurer
from tersewire.addon.bill.records import CacheReport, CallRecord, News
from tersewire.addon.bill.tokens import CHARS_PER_TOKEN
from tersewire.addon.replay import misses, sources
from tersewire.addon.replay.recordings import CAPTURES, CLAUDE_CODE, CODEX, Facts, Recording, Turn, UnreadableError
from tersewire.addon.replay.records import Records
from tersewire.addon.settings import LiveSettings
from tersewire.addon.settings.plan import Plan, Target
from tersewire.addon.store import open_store
from tersewire.addon.wire.cache_rules import rules_for, why_no_refresh
from tersewire.addon.wire.format import MALFORMED
from tersewire.addon.wire.usage import Usage

if TYPE_CHECKING:
    from tersewire.addon.replay.offline import Rehearsal

AS_RECORDED, DEFAULT = "off", ""
_MEDIA = re.compile(rb"[A-Za-z0-9+/]{1000,}")  # base64, whose length says nothing of its tokens
_UNDER_FIRST_MARK = 0.5  # of a head that we can't see: agents mark it before the part that varies


@dataclass(frozen=True, slots=True)
class Job:
    """What is asked of every file."""

    data_dir: Path
    config: Path | None
    since: float = 0
    project: str = ""
    mode: str = AS_RECORDED


@dataclass(slots=True)
class Call:
    """One that was paid for. Its measure has the recorded usage, and no text."""

    measure: Measure
    id: str  # the same in every file that repeats it
    follows: str | None
    client: str
    on_plan: bool
    head: int  # tokens that it shares with the person's other conversations
    lifetime: float | None  # of the client's marks: 0 if it sets none, None if they state none
    session: str = ""
    is_estimate: bool = False
    is_helper: bool = False
    awaits_tool: bool = False
    may_refresh: bool = False

    @property
    def at(self) -> float:
        return self.measure.call.at

    @property
    def usage(self) -> Usage:
        return self.measure.call.usages[0]


@dataclass(slots=True)
class Reading:
    facts: Facts = field(default_factory=lambda: Facts(""))
    calls: list[Call] = field(default_factory=list)
    problem: str = ""  # why the file was not used
    is_elsewhere: bool = False  # in another period or project


def read(job: Job, name: str, size: int) -> Reading:
    try:
        recording = sources.read(Path(name), size)
        if job.project and not sources.is_in_project(recording.facts.folder, job.project):
            return Reading(is_elsewhere=True)
        calls = list((_of_transcript if recording.turns else _of_capture)(job, recording, name))
    except (UnreadableError, OSError) as error:
        return Reading(problem=getattr(error, "strerror", None) or str(error))
    except MALFORMED as error:
        return Reading(problem=f"it holds something that we can't read ({type(error).__name__})")
    if not calls and recording.facts.noted["damaged_captures"]:
        return Reading(problem="it is damaged")
    wanted = [call for call in calls if call.at >= job.since]
    booked = {id(call.measure) for call in wanted}
    for previous in (call.measure.previous for call in wanted):
        if previous and id(previous) not in booked:
            previous.previous = None  # a long chain of them could not be pickled
    return Reading(is_elsewhere=True) if calls and not wanted else Reading(recording.facts, wanted)


def plan_of(settings: LiveSettings, mode: str) -> Plan:
    """Raises SettingsError."""
    return settings.state().planner.plan_named(mode) if mode else settings.plan(Target())


def is_only_watched(client: str, on_plan: bool, plan: Plan) -> bool:
    """Claude Code stamps a login's requests, which the proxy changes only if it is asked to."""
    return client == CLAUDE_CODE and on_plan and not plan.is_chosen


@cache
def _settings(data_dir: Path, config: Path | None) -> LiveSettings:
    return LiveSettings(open_store(data_dir), config)


def _rehearsal(job: Job) -> "Rehearsal":
    from tersewire.addon.replay.offline import Rehearsal  # the first sum of a transcript needs none

    settings = _settings(job.data_dir, job.config)
    return Rehearsal(settings, plan_of(settings, job.mode) if job.mode else None)


def _records(job: Job, recording: Recording) -> Iterator[CallRecord]:
    if job.mode == AS_RECORDED:
        yield from Records(recording).as_written()
        return
    settings = _settings(job.data_dir, job.config)
    plan, current = plan_of(settings, job.mode), settings.current()
    if all(is_only_watched(recording.facts.client, bool(turn.on_plan), plan) for turn in recording.turns):
        return
    changes_head = plan.instruction or plan.rewrite_system or current.hidden_tools or current.tools_on_demand
    varies = plan.cuts or changes_head or (current.auto_trigger_tokens and not job.mode)
    with _rehearsal(job) as rehearsal:
        yield from (Records.one_by_one if varies else Records.shortened)(Records(recording), rehearsal)


def _of_transcript(job: Job, recording: Recording, name: str) -> Iterator[Call]:
    facts, news, measurer = recording.facts, News(), Measurer()
    made: dict[Turn | None, Call] = {}
    for number, (turn, record) in enumerate(zip(recording.turns, _records(job, recording), strict=False)):
        before, usage = made.get(turn.parent), turn.usage or Usage()
        rules = rules_for(record.wire, record.provider, record.model)
        lifetime = before.lifetime if before else None
        miss = misses.miss_of(turn, rules, lifetime or rules.short, before.head if before else 0)
        if usage.cache_write or usage.cache_write_1h:
            lifetime = rules.long if usage.cache_write_1h and not usage.cache_write else None
        pause = max(turn.at - turn.parent.at, 0) if turn.parent else 0
        record.cache = CacheReport(miss=miss, pause_seconds=pause, lifetime_seconds=lifetime or rules.short)
        record.client = "codex" if facts.client == CODEX else "claude-cli"
        measure = _measured(news.of(record), usage, measurer)
        is_whole = bool(turn.head.tools) or not rules.needs_marks
        head = before.head if before and before.head else _head_of(measure, usage, is_whole)
        follows = before.id if before and not (turn.parent and turn.parent.is_copy) else None
        call = Call(measure, turn.id or f"{name} {number}", follows, facts.client, bool(turn.on_plan), head, lifetime)
        call.session, call.is_estimate, call.is_helper = facts.session, turn.is_estimate, turn.is_helper
        call.awaits_tool, call.may_refresh = turn.awaits_tool, turn.may_refresh
        made[turn] = call
        if turn.usage and not turn.is_copy:
            yield call
        elif not turn.is_copy and turn.at >= job.since:
            facts.noted["no_usage"] += 1


def _of_capture(job: Job, recording: Recording, name: str) -> Iterator[Call]:
    if not recording.captured:
        return
    news, measurer = News(), Measurer()
    made: dict[bytes, Call] = {}
    with _rehearsal(job) as rehearsal:
        for number, (request, reply) in enumerate(recording.captured):
            rewrite = rehearsal.rewrite(request)
            record, wire, refreshable = rewrite.record, request.endpoint.wire, False
            rules, before = rules_for(record.wire, record.provider, record.model), made.get(record.previous_tip)
            is_unmarked = rules.needs_marks and (wire.mark or b'cache_control"') not in request.content
            counted = reply.usage if reply.usage and reply.usage.prompt else None
            usage = counted or _assumed_usage(record, request.content, before, rules.short, is_unmarked)
            with suppress(*MALFORMED):
                refreshable = not why_no_refresh(wire.name, bool(request.endpoint.model), rewrite.document)
                rehearsal.note_reply(rewrite, replace(reply, usage=usage))
            measure = _measured(news.of(record), usage, measurer)
            is_long = usage.cache_write_1h or (before and before.lifetime and not usage.cache_write)
            lifetime = 0 if is_unmarked else rules.long if is_long else None
            head = before.head if before else _head_of(measure, usage, is_whole=True)
            follows = before.id if before else None
            call = Call(measure, f"{name} {number}", follows, CAPTURES, request.flat_rate, head, lifetime)
            call.is_estimate, call.may_refresh = not counted, refreshable
            made[record.tip] = call
            yield call


def _measured(record: CallRecord, usage: Usage, measurer: Measurer) -> Measure:
    """At API prices, whoever paid."""
    record.status, record.usages, record.subscription = 200, [usage], False
    record.cache = structs.replace(record.cache, without_levers=None, gains={})
    measure = measurer.measure(record)
    measure.drop_texts()
    return measure


def _head_of(measure: Measure, usage: Usage, is_whole: bool) -> int:
    head = max(usage.prompt - sum(measure.filling.history.values()) / CHARS_PER_TOKEN, 0)
    return round(head if is_whole else head * _UNDER_FIRST_MARK)


def _assumed_usage(
    record: CallRecord, content: bytes, before: Call | None, lifetime: float, is_unmarked: bool
) -> Usage:
    """For a reply that was not saved: the cache worked, and there was no output."""
    earlier = before.usage.prompt if before else 0
    prompt = round(len(_MEDIA.sub(b"", content)) / CHARS_PER_TOKEN)
    prompt += earlier * record.is_delta
    read = min(earlier, prompt) if before and record.at - before.at < lifetime else 0
    return Usage(prompt) if is_unmarked else Usage(0, read, prompt - read)
