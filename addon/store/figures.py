"""The analytics' tables: single calls, their captured text, and the totals that every report reads.

A total is kept by the hour and by the day, for each principal and for everyone. So a period is a few hours and then
whole days, and old hours are simply deleted. Writers only ever add to a total, so any number of them can share it.
"""

import secrets
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, NamedTuple

from tersewire.addon.store.amounts import DAY, HOUR, NAMES, SPEND, Figures, Tallies, Tally, values_of
from tersewire.addon.store.database import Database, Rows, Session, marks
from tersewire.addon.store.levels import MERGING, Level, merged
from tersewire.addon.wire import json_text

EVERYONE = ""  # in place of a principal
MAX_CALLS = 100_000
MAX_LABEL_CHARS = 200
HOURS_KEPT_SECONDS = 32 * DAY
LABELS = (
    "principal",
    "project",
    "conversation",
    "provider",
    "model",
    "wire",
    "mode",
    "source",
    "combo_id",
    "skip_reason",
)

_MOST_OPENINGS = 1000
_WRITERS_KEPT_SECONDS = 30 * DAY
_TOPIC = "figures"
_ROWS_PER_TRANSACTION = 200  # calls wait for SQLite's write lock, so no transaction may be long
_CALL_COLUMNS = ("at", *LABELS, "subscription", "status", "miss_cause", "engines", "context", "details")
_BUCKET = ("principal", "span", "start", "kind", "name")
_DIMENSIONS = ("mode", "combo_id", "provider", "model", "principal", "project")
_SUMS = ", ".join(f"sum({name})" for name in NAMES)
_TALLY = ("count", "tokens", "cost", "last_at", "detail", "plan")
_tally_values = attrgetter(*_TALLY)
_PAID_FOR = {kind: f"spend_{kind}" for kind in SPEND} | {"rebases": "rebase_cost", "retrievals": "retrieval_cost"}
_SEARCHED = " || ' ' || ".join(
    [*(name for name in LABELS if name not in ("wire", "source")), "engines", "'http ' || CAST(status AS TEXT)"]
)
_SORTS = {
    "cost": "bill_before - saved + flat_before - flat_saved",  # a subscription's calls go by their worth
    "saved": "saved",
    "tokens": "tokens_after",
    "misses": "miss_tokens",
    "count": "calls",
}

type Columns = dict[str, Any]
type _Bucket = tuple[int, str, str, str]  # an hour, a principal, a kind of tally or a dimension of totals, and a name


class HourOfCalls(NamedTuple):
    """A conversation's calls in one hour."""

    conversation: str
    start: int
    principal: str
    project: str
    model: str
    first_at: float
    last_at: float
    figures: Figures

    def after(self, earlier: "HourOfCalls | None") -> "HourOfCalls":
        """Both as one."""
        return self._replace(first_at=earlier.first_at, figures=earlier.figures + self.figures) if earlier else self


@dataclass(slots=True)
class Batch:
    """Calls added up, so that writing them takes a few statements however many came."""

    calls: list[tuple[Columns, Figures, bytes | None]] = field(default_factory=list)  # each with its captured text
    totals: dict[_Bucket, Figures] = field(default_factory=dict)
    tallies: dict[_Bucket, Tally] = field(default_factory=dict)
    stretches: dict[tuple[str, int], HourOfCalls] = field(default_factory=dict)
    levels: list[Level] = field(default_factory=list)
    id: bytes = field(default_factory=lambda: secrets.token_bytes(16))

    def __bool__(self) -> bool:
        return bool(self.totals or self.tallies)

    def add_totals(self, at: float, labels: Columns, figures: Figures, by_engine: Mapping[str, Figures]) -> None:
        hour, principal = _hour_of(at), labels["principal"]
        _add(self.totals, (hour, principal, "all", ""), figures)
        for dimension in _DIMENSIONS:
            if labels[dimension] or dimension == "project":
                _add(self.totals, (hour, principal, dimension, labels[dimension]), figures)
        for engine, part in by_engine.items():
            _add(self.totals, (hour, principal, "engine", engine), part)

    def add_tally(self, principal: str, kind: str, name: str, tally: Tally) -> None:
        _add(self.tallies, (_hour_of(tally.last_at), principal, kind, name[:MAX_LABEL_CHARS]), tally)

    def add_call(self, row: Columns, figures: Figures, texts: bytes | None) -> None:
        self.calls.append((row, figures, texts))
        if row["conversation"]:
            whose = row["conversation"], _hour_of(row["at"]), row["principal"], row["project"], row["model"]
            self._add_stretch(HourOfCalls(*whose, row["at"], row["at"], figures))

    def absorb(self, later: "Batch") -> None:
        self.calls += later.calls
        self.levels = merged([*self.levels, *later.levels])
        for bucket, figures in later.totals.items():
            _add(self.totals, bucket, figures)
        for bucket, tally in later.tallies.items():
            _add(self.tallies, bucket, tally)
        for stretch in later.stretches.values():
            self._add_stretch(stretch)

    def lighten(self, max_calls: int) -> None:
        """Bounds a batch that could not be written. Its totals stay whole."""
        self.calls = [(row, figures, None) for row, figures, _ in self.calls[-max_calls:]]

    def total(self) -> Figures:
        return sum((figures for (_, _, kind, _), figures in self.totals.items() if kind == "all"), Figures())

    def by_kind(self) -> Tallies:
        found: Tallies = defaultdict(dict)
        for (_, _, kind, name), tally in self.tallies.items():
            _add(found[kind], name, tally)
        return found

    def _add_stretch(self, later: HourOfCalls) -> None:
        self.stretches[later[:2]] = later.after(self.stretches.get(later[:2]))


class Word(NamedTuple):
    """A word of a search. It is found in a call's labels, or else in the words that a page shows for these."""

    text: str
    conversations: Sequence[str] = ()
    miss_causes: Sequence[str] = ()


@dataclass(frozen=True, slots=True)
class Criteria:
    """Which calls, or which conversations. A conversation matches if one of its calls does."""

    principal: str = EVERYONE
    start: float = 0
    until: float | None = None
    equal: Mapping[str, str | int] = field(default_factory=dict)  # by `id`, `miss_cause` or one of LABELS
    before: int | None = None  # an id
    search: Sequence[Word] = ()
    missed: bool = False
    failed: bool = False
    spend: str = ""  # one of SPEND, or `rebases` or `retrievals`
    lever: str = ""
    engine: str = ""
    context: str = ""
    advice: str = ""
    sort: str = "at"
    descending: bool = True
    limit: int = 50
    offset: int = 0


class FigureStore:
    """Methods raise StoreError."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._writer_id, self._has_written = secrets.token_bytes(16), False

    def add(self, added: Batch, text_seconds: float = DAY) -> None:
        """All or nothing, and once: after an error, give it the same batch again before any other."""
        totals = [(*bucket, *values_of(figures)) for bucket, figures in _spread(added.totals).items()]
        tallies = [(*bucket, *_tally_values(tally)) for bucket, tally in _spread(added.tallies).items()]
        sealed = {packed: self._database.key.seal(packed) for _, _, packed in added.calls if packed}
        with self._database.write(_TOPIC) as db:
            if not self._is_new(db, added.id):
                return
            # Ids never come round again, so an old link can't lead to another call.
            ((last,),) = db.execute("UPDATE call_ids SET last = last + ? RETURNING last", (len(added.calls),))
            numbered = list(enumerate(added.calls, last - len(added.calls) + 1))
            calls = ((id_, *map(row.get, _CALL_COLUMNS), *values_of(figures)) for id_, (row, figures, _) in numbered)
            _insert(db, "calls", ("id", *_CALL_COLUMNS, *NAMES), calls)
            kept = ((id_, row["at"], packed) for id_, (row, _, packed) in numbered if packed)
            texts = ((id_, at, len(packed), sealed[packed], at + text_seconds) for id_, at, packed in kept)
            _insert(db, "call_texts", ("call_id", "at", "bytes", "blocks", "expires_at"), texts)
            _insert(db, "totals", (*_BUCKET, *NAMES), totals, _merging("totals", _BUCKET, NAMES))
            merging = _merging("tallies", _BUCKET, ("count", "tokens", "cost", "plan"), latest="detail")
            _insert(db, "tallies", (*_BUCKET, *_TALLY), tallies, merging)
            stretches = ((*stretch[:-1], *values_of(stretch.figures)) for stretch in added.stretches.values())
            merging = _merging("stretches", HourOfCalls._fields[:2], NAMES, latest="model")
            _insert(db, "stretches", (*HourOfCalls._fields[:-1], *NAMES), stretches, merging)
            _insert(db, "plan_levels", Level._fields, merged(added.levels), MERGING)

    def totals(self, principal: str, start: int, dimensions: Sequence[str] = ()) -> dict[str, dict[str, Figures]]:
        """By dimension, then by name, with the largest saving first. The one name of `all` is ""."""
        rows, parameters = _period("totals", principal, start)
        wanted = f"WHERE kind IN ({marks(len(dimensions))})" if dimensions else ""
        sql = f"""SELECT kind, name, {_SUMS} FROM {rows} {wanted} GROUP BY kind, name
            ORDER BY sum(saved) DESC, sum(tokens_before - tokens_after) DESC, name"""
        found: dict[str, dict[str, Figures]] = defaultdict(dict, all={"": Figures()})
        for dimension, name, *sums in self._read(sql, *parameters, *dimensions):
            found[dimension][name] = Figures(*sums)
        return found

    def series(self, principal: str, start: int, span: int) -> dict[int, Figures]:
        """By the start of each HOUR or DAY."""
        rows, parameters = _period("totals", principal, start, whole_days=span == DAY)
        sql = f"SELECT start / {span} * {span}, {_SUMS} FROM {rows} WHERE kind = 'all' GROUP BY 1 ORDER BY 1"
        return {at: Figures(*sums) for at, *sums in self._read(sql, *parameters)}

    def by_day_and_project(self, principal: str, start: int) -> list[tuple[int, str, str, Figures]]:
        """The day, the principal, the project and their figures."""
        rows, parameters = _period("totals", principal or None, start)
        sql = f"""SELECT start / {DAY} * {DAY}, principal, name, {_SUMS} FROM {rows} WHERE kind = 'project'
            GROUP BY 1, 2, 3 ORDER BY 1, 2, 3"""
        return [(day, whose, name, Figures(*sums)) for day, whose, name, *sums in self._read(sql, *parameters)]

    def tallies(self, principal: str, start: int) -> Tallies:
        """The commonest of each kind first."""
        rows, parameters = _period("tallies", principal, start)
        sql = f"""SELECT kind, name, sum(count), sum(tokens), sum(cost), max(last_at), sum(plan) FROM {rows}
            GROUP BY kind, name ORDER BY 3 DESC, name"""
        found: Tallies = defaultdict(dict)
        for kind, name, count, tokens, cost, last_at, plan in self._read(sql, *parameters):
            found[kind][name] = Tally(count, tokens, cost, last_at, plan=plan)
        if found["fault"]:
            sql = f"SELECT name, detail FROM {rows} WHERE kind = 'fault' ORDER BY last_at"
            for name, detail in self._read(sql, *parameters):
                found["fault"].get(name, Tally()).detail = detail
        return found

    def levels(self, principal: str, now: float, history: int = 0) -> list[Level]:
        """Of each window that has yet to reset: its rows, and as many of its earlier ones as make `history` in all."""
        where, parameters = _where(Criteria(principal), "last_at")
        columns, windows = ", ".join(Level._fields), "principal, account, limit_name"
        sql = f"SELECT {columns} FROM plan_levels WHERE resets_at > ? AND {where}"
        found = [Level(*row) for row in self._read(sql, int(now), *parameters)]
        for window, count in Counter(level[:3] for level in found).items():
            sql = f"SELECT {columns} FROM plan_levels WHERE ({windows}) = (?, ?, ?) AND resets_at <= ?"
            if count < history:
                earlier = self._read(f"{sql} ORDER BY resets_at DESC LIMIT {history - count:d}", *window, int(now))
                found += (Level(*row) for row in earlier)
        return found

    def calls(self, criteria: Criteria) -> tuple[list[tuple[Columns, Figures]], int]:
        """A page of them, and how many there are in all."""
        where, parameters = _where(criteria, "at")
        names, order = ("id", *_CALL_COLUMNS), _order(criteria, _SORTS.get(criteria.sort, "at"), "id")
        sql = f"SELECT {', '.join((*names, *NAMES))} FROM calls WHERE {where} {order}"
        rows = self._read(sql, *parameters)
        total = self._read(f"SELECT count(*) FROM calls WHERE {where}", *parameters)
        page = [(dict(zip(names, row, strict=False)), Figures(*row[len(names) :])) for row in rows]
        return page, total[0][0] if total else 0

    def conversations(self, criteria: Criteria) -> tuple[list[HourOfCalls], int]:
        """A page of them, each as one stretch over the period, and how many there are in all."""
        whose = Criteria(criteria.principal, criteria.start, criteria.until)
        where, parameters = within = _where(whose, "start")
        if (calls := _where(criteria, "at"))[1] != parameters:
            where += f" AND conversation IN (SELECT conversation FROM calls WHERE {calls[0]})"
            parameters = [*parameters, *calls[1]]
        key = f"sum({_SORTS[criteria.sort]})" if criteria.sort in _SORTS else "max(last_at)"
        sql = f"SELECT conversation FROM stretches WHERE {where} GROUP BY conversation"
        ids = [id_ for (id_,) in self._read(f"{sql} {_order(criteria, key, 'conversation')}", *parameters)]
        total = self._read(f"SELECT count(DISTINCT conversation) FROM stretches WHERE {where}", *parameters)
        return self._joined(ids, *within), total[0][0] if total else 0

    def latest_conversations(self, principal: str, start: int, limit: int) -> list[HourOfCalls]:
        where, parameters = _where(Criteria(principal, start), "last_at")
        sql = f"SELECT conversation FROM stretches WHERE {where} ORDER BY last_at DESC LIMIT {50 * limit}"
        ids = list(dict.fromkeys(id_ for (id_,) in self._read(sql, *parameters)))
        return self._joined(ids[:limit], where, parameters)

    def conversation(self, id_: str, principal: str) -> HourOfCalls | None:
        return next(iter(self._joined([id_], *_where(Criteria(principal), "start"))), None)

    def last_call_id(self) -> int:
        return max((last for (last,) in self._read("SELECT last FROM call_ids")), default=0)

    def openings(self, principal: str, conversations: Sequence[str] | None = None) -> dict[str, int]:
        """The first call of these conversations, or of the latest ones, where its text is kept."""
        among = "" if conversations is None else f"AND conversation IN ({marks(len(conversations))})"
        sql = f"""SELECT conversation, id FROM call_texts JOIN calls AS opening ON id = call_id
            WHERE principal = ? AND conversation <> '' {among} AND NOT EXISTS (
                SELECT 1 FROM calls WHERE conversation = opening.conversation AND at < opening.at)
            ORDER BY id DESC LIMIT {_MOST_OPENINGS}"""
        return dict(self._read(sql, principal, *conversations or ())) if conversations != [] else {}

    def texts(self, call_ids: Sequence[int]) -> dict[int, bytes]:
        sql = f"SELECT call_id, blocks FROM call_texts WHERE call_id IN ({marks(len(call_ids))})"
        rows = self._read(sql, *call_ids) if call_ids else ()
        return {id_: packed for id_, sealed in rows if (packed := self._database.key.unseal(sealed))}

    def kept_texts(self, principal: str = EVERYONE) -> tuple[int, int]:
        """Of how many calls, and in how many bytes."""
        where, parameters = _texts_of(principal, "")
        rows = self._read(f"SELECT count(*), sum(bytes) FROM call_texts WHERE {where}", *parameters)
        return (rows[0][0], rows[0][1] or 0) if rows else (0, 0)

    def purge_texts(self, principal: str = EVERYONE, conversation: str = "") -> int:
        """Deletes the captured text, and says of how many calls."""
        where, parameters = _texts_of(principal, conversation)
        return self._delete("call_texts", "call_id", where, *parameters)

    def purge(self) -> int:
        """Deletes all analytics, and says how many calls' rows there were."""
        self.purge_texts()
        for table in ("stretches", "totals", "tallies"):
            self._delete(table, "start", "1 = 1")
        self._delete("plan_levels", "resets_at", "1 = 1")
        return self._delete("calls", "id", "1 = 1")

    def tidy(self, now: float, oldest_call: float, oldest_text: float, text_bytes: float) -> None:
        newest = self._read("SELECT last FROM call_ids")
        if not newest:
            return
        last_to_go = newest[0][0] - MAX_CALLS
        sql = """SELECT max(call_id) FROM (SELECT call_id, sum(bytes) OVER (ORDER BY call_id DESC) AS held
            FROM call_texts) AS newest_first WHERE held > ?"""
        last_text_to_go = max(self._read(sql, int(text_bytes))[0][0] or 0, last_to_go)
        self._delete("call_texts", "call_id", "at < ? OR call_id <= ?", oldest_text, last_text_to_go)
        self._delete("calls", "id", "id <= ?", last_to_go)
        self._delete("calls", "id", "at < ?", oldest_call)
        self._delete("plan_levels", "resets_at", "resets_at < ?", int(oldest_call))
        self._delete("stretches", "last_at", "last_at < ?", self._read("SELECT min(at) FROM calls")[0][0] or now)
        for table in ("totals", "tallies"):
            hours = f"principal = ? AND span = {HOUR} AND start < ?"
            before = int(now - HOURS_KEPT_SECONDS)
            if self._read(f"SELECT 1 FROM {table} WHERE {hours} LIMIT 1", EVERYONE, before):
                self._delete(table, "start", f"span = {HOUR} AND start < ?", before)

    def _is_new(self, db: Session, batch: bytes) -> bool:
        """Sums must be added once. But when the answer to a COMMIT is lost, their writer can only try again."""
        if not self._has_written:
            self._has_written = True
            db.execute("DELETE FROM writers WHERE at < ?", (time.time() - _WRITERS_KEPT_SECONDS,))
        sql = """INSERT INTO writers VALUES (?, ?, ?) ON CONFLICT (id) DO UPDATE
            SET batch = excluded.batch, at = excluded.at WHERE writers.batch != excluded.batch RETURNING id"""
        return bool(db.execute(sql, (self._writer_id, batch, time.time())))

    def _joined(self, ids: list[str], where: str, parameters: Sequence[Any]) -> list[HourOfCalls]:
        sql = f"""SELECT {", ".join((*HourOfCalls._fields[:-1], *NAMES))} FROM stretches
            WHERE conversation IN ({marks(len(ids))}) AND {where} ORDER BY conversation, start"""
        found: dict[str, HourOfCalls] = {}
        for row in self._read(sql, *ids, *parameters) if ids else ():
            stretch = HourOfCalls._make((*row[: -len(NAMES)], Figures(*row[-len(NAMES) :])))
            found[stretch.conversation] = stretch.after(found.get(stretch.conversation))
        return [found[id_] for id_ in ids if id_ in found]

    def _read(self, sql: str, *parameters: Any) -> Rows:
        if not self._database.exists():
            return []
        with self._database.read() as db:
            return db.execute(sql, parameters)

    def _delete(self, table: str, key: str, where: str, *parameters: Any) -> int:
        """Says how many values of `key` went."""
        keys = [value for (value,) in self._read(f"SELECT DISTINCT {key} FROM {table} WHERE {where}", *parameters)]
        for start in range(0, len(keys), _ROWS_PER_TRANSACTION):
            some = keys[start : start + _ROWS_PER_TRANSACTION]
            with self._database.write(_TOPIC) as db:
                db.execute(
                    f"DELETE FROM {table} WHERE {key} IN ({marks(len(some))}) AND ({where})", [*some, *parameters]
                )
        return len(keys)


def _hour_of(moment: float) -> int:
    return int(moment // HOUR * HOUR)


def _add[Key, Sum: (Figures, Tally)](sums: dict[Key, Sum], key: Key, more: Sum) -> None:
    sums[key] = sums[key] + more if key in sums else more


def _spread[Sum: (Figures, Tally)](sums: dict[_Bucket, Sum]) -> dict[tuple[str | int, ...], Sum]:
    """Over the rows that hold each: by the hour and by the day, for its principal and for everyone."""
    rows: dict[tuple[str | int, ...], Sum] = {}
    for (hour, principal, kind, name), each in sums.items():
        for whose in {principal, EVERYONE}:
            _add(rows, (whose, HOUR, hour, kind, name), each)
            _add(rows, (whose, DAY, hour - hour % DAY, kind, name), each)
    return rows


def _insert(db: Session, table: str, columns: Sequence[str], rows: Iterable[Sequence[Any]], merging: str = "") -> None:
    db.executemany(f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({marks(len(columns))}) {merging}", rows)


def _merging(table: str, key: Sequence[str], summed: Sequence[str], latest: str = "") -> str:
    changes = [f"{name} = {table}.{name} + excluded.{name}" for name in summed]
    if latest:
        is_later = f"excluded.last_at >= {table}.last_at"
        changes += (
            f"{name} = CASE WHEN {is_later} THEN excluded.{name} ELSE {table}.{name} END"
            for name in (latest, "last_at")
        )
    return f"ON CONFLICT ({', '.join(key)}) DO UPDATE SET {', '.join(changes)}"


def _period(table: str, principal: str | None, start: int, whole_days: bool = True) -> tuple[str, list[Any]]:
    """The hours up to the first midnight, and the days from there on. None stands for each single principal."""
    rows = f"SELECT * FROM {table} WHERE principal {'<>' if principal is None else '='} ? AND span ="
    whose, midnight = principal or EVERYONE, start + -start % DAY
    if not whole_days:
        return f"({rows} {HOUR} AND start >= ?) AS hours", [whose, start]
    both = f"({rows} {HOUR} AND start >= ? AND start < ? UNION ALL {rows} {DAY} AND start >= ?) AS hours_and_days"
    return both, [whose, start, midnight, whose, midnight]


def _where(criteria: Criteria, moment: str) -> tuple[str, list[Any]]:
    def holding_key(column: str, name: str) -> tuple[str, str | None]:
        # LIKE would ignore letter case on SQLite.
        return f"replace({column}, ?, '') <> {column}", f"{json_text.dumps(name).decode()}:" if name else None

    conditions = [
        (f"{moment} >= ?", criteria.start or None),
        (f"{moment} < ?", criteria.until),
        ("principal = ?", criteria.principal or None),
        ("id < ?", criteria.before),
        *((f"{name} = ?", value) for name, value in criteria.equal.items() if name in ("id", *_CALL_COLUMNS)),
        holding_key("engines", criteria.engine),
        holding_key("context", criteria.context),
        holding_key("details", criteria.advice),
        holding_key("details", criteria.lever and f"lever:{criteria.lever}"),
        ("misses > ?", 0 if criteria.missed else None),
        ("(status = 0 OR status >= ?) AND own_calls = 0", 400 if criteria.failed else None),
        (f"{_PAID_FOR.get(criteria.spend)} <> ?", 0 if criteria.spend else None),
    ]
    given = [(sql, [value]) for sql, value in conditions if value is not None] + list(map(_finding, criteria.search))
    return " AND ".join(sql for sql, _ in given) or "1 = 1", [value for _, values in given for value in values]


def _finding(word: Word) -> tuple[str, list[Any]]:
    among = {"conversation": word.conversations, "miss_cause": word.miss_causes}
    others = "".join(f" OR {column} IN ({marks(len(values))})" for column, values in among.items() if values)
    pattern = "%" + word.text.replace("!", "!!").replace("%", "!%").replace("_", "!_") + "%"
    return f"(folded({_SEARCHED}) LIKE folded(?) ESCAPE '!'{others})", [pattern, *word.conversations, *word.miss_causes]


def _order(criteria: Criteria, *keys: str) -> str:
    ordered = ", ".join(f"{key} {'DESC' if criteria.descending else 'ASC'}" for key in keys)
    return f"ORDER BY {ordered} LIMIT {criteria.limit:d} OFFSET {criteria.offset:d}"


def _texts_of(principal: str, conversation: str) -> tuple[str, list[Any]]:
    where, parameters = _where(Criteria(principal, equal={"conversation": conversation} if conversation else {}), "at")
    return f"call_id IN (SELECT id FROM calls WHERE {where})" if parameters else where, parameters
