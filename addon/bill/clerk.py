"""Keeps the books in a child process while calls come fast, where that work holds up none of them.

A child takes 50 MB, and as long to start as 500 calls take to price. So between such spells the books are kept here.
"""

import logging
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import NamedTuple

from tersewire.addon.bill.books import Books
from tersewire.addon.bill.prices import Tariffs
from tersewire.addon.bill.records import CallRecord
from tersewire.addon.store.amounts import Figures
from tersewire.addon.store.figures import Batch
from tersewire.child_process import ChildProcess

BUSY_CALLS, BUSY_SECONDS = 20, 5
IDLE_SECONDS = 30
_ANSWER_SECONDS = 60
_NICENESS = 5

type Calls = Sequence[tuple[CallRecord, Tariffs]]

logger = logging.getLogger(__name__)

_held: list[Books] = []  # by the child


class Posted(NamedTuple):
    batch: Batch
    figures: list[Figures]  # of each call
    errors: list[str]


class Clerk:
    """For one thread, but for `hurry`."""

    def __init__(self, on_loss: Callable[[str], None]) -> None:
        """`on_loss` is told if the child took with it what the books knew of earlier calls."""
        self._on_loss = on_loss
        self._books: Books | None = Books()  # None while the child has them
        self._child, self._may_use_child = ChildProcess(_NICENESS, idle_seconds=86_400), True
        self._latest: deque[float] = deque(maxlen=BUSY_CALLS)
        self._busy_at = 0.0
        self._started: Future[None] | None = None  # no call waits for the child to start

    def post(self, calls: Calls, captures: bool) -> Posted:
        now = time.monotonic()
        self._latest.extend([now] * len(calls))
        if len(self._latest) == BUSY_CALLS and now < self._latest[0] + BUSY_SECONDS and self._may_use_child:
            self._busy_at, self._started = now, self._started or self._child.submit(_start)
        if self._books is None or (self._started and self._started.done() and self._may_use_child):
            try:
                posted = self._child.submit(_post_in_child, self._books, calls, captures).result(_ANSWER_SECONDS)
            except OSError as error:
                self._give_up(error)
            else:
                self._books = None
                return posted
        assert self._books
        return _post(self._books, calls, captures)

    def rest(self) -> None:
        """Takes the books back and ends the child, if the spell is over."""
        if self._started and time.monotonic() > self._busy_at + IDLE_SECONDS:
            try:
                self._books = self._books or self._child.submit(_hand_back).result(_ANSWER_SECONDS)
            except OSError as error:
                self._give_up(error)
            self._started = None
            self._child.stop()

    def hurry(self, at_any_cost: bool = False) -> None:
        """For the exit: no child is started any more or, `at_any_cost`, waited for."""
        self._may_use_child = False
        if at_any_cost:
            self._child.stop()

    def _give_up(self, error: OSError) -> None:
        self.hurry(at_any_cost=True)
        self._books = self._books or Books()
        self._on_loss(str(error) or "a child process gave no answer")


def _post(books: Books, calls: Calls, captures: bool) -> Posted:
    figures, errors = [], []
    for call, tariffs in calls:
        try:
            figures.append(books.add(call, tariffs, captures).figures)
        except Exception as error:
            logger.exception("A call was not recorded")
            figures.append(Figures())
            errors.append(type(error).__name__)  # its message may quote a text, and this is stored
    return Posted(books.take(), figures, errors)


def _start() -> None:
    """Asking for it loads this module."""


def _post_in_child(books: Books | None, calls: Calls, captures: bool) -> Posted:
    if books:
        _held.append(books)
    return _post(_held[-1], calls, captures)


def _hand_back() -> Books:
    return _held.pop()
