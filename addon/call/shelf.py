"""The Conversations that stay in memory between calls. Each has one owner at a time: the shelf, or a request."""

import threading
from collections.abc import Iterator

from cachetools import FIFOCache
from msgspec import Raw

from tersewire.addon.conversation.conversation import Conversation
from tersewire.addon.conversation.request import Rewrite


class TooMuchUnseenError(Exception):
    """The request has more new bytes than its try allows."""


class Shelf:
    """Safe to use from any thread."""

    def __init__(self, room: int) -> None:
        self._lock = threading.Lock()
        # Each is taken out to be used, so the first in is the least recently used. The newest stays, however large.
        self._kept: FIFOCache[Conversation, int] = FIFOCache(room, lambda size: min(size, room))

    def take(self, rewrite: Rewrite, messages: list[Raw]) -> Conversation:
        """The one that this request extends, or else a new one."""
        request, previous = rewrite.request, rewrite.previous
        resumed = None if previous or request.is_trial else self._resumed(rewrite, messages)
        if sum(map(len, messages[len(resumed.messages) if resumed else 0 :])) > request.deadline.most_unseen_bytes:
            if resumed:
                self.put_back(resumed)
            raise TooMuchUnseenError
        conversation = resumed or Conversation(request.principal, rewrite.wire, previous)
        for earlier in self._newest_first(rewrite) if previous else ():
            is_it = previous and (earlier.chain.tip, earlier.place.opening) == (previous.tip, previous.place.opening)
            if is_it and self._take_out(earlier):
                conversation.inherit(earlier, copied=request.is_trial)
                if request.is_trial:
                    self.put_back(earlier)
                break
        return conversation

    def put_back(self, conversation: Conversation) -> None:
        with self._lock:
            self._kept[conversation] = conversation.size

    def _resumed(self, rewrite: Rewrite, messages: list[Raw]) -> Conversation | None:
        for candidate in self._newest_first(rewrite):
            if candidate.is_resumable and candidate.may_lead_to(messages) and self._take_out(candidate):
                if candidate.resume(messages):
                    return candidate
                self.put_back(candidate)
        return None

    def _newest_first(self, rewrite: Rewrite) -> Iterator[Conversation]:
        owner = rewrite.request.principal, rewrite.wire.name
        with self._lock:
            kept = list(self._kept)
        return (each for each in reversed(kept) if (each.principal, each.wire.name) == owner)

    def _take_out(self, conversation: Conversation) -> bool:
        """False if another request has it."""
        with self._lock:
            return self._kept.pop(conversation, None) is not None
