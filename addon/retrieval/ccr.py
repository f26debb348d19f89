"""CCR, the service that gives back what was cut. Its results are in the shapes of the MCP tools."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

from pydantic.alias_generators import to_camel

from tersewire.addon.retrieval import accounts
from tersewire.addon.retrieval.memory_tier import MemoryTier
from tersewire.addon.retrieval.selection import Retrieval, page, select
from tersewire.addon.settings import LiveSettings, SettingsError
from tersewire.addon.settings.errors import quote, validate
from tersewire.addon.store import Store, StoreError
from tersewire.addon.store.cuts import Cut, Occupancy, count_lines, now_ms, to_bytes

type Json = dict[str, Any]


class Ccr:
    """Methods block, and raise StoreError unless they say otherwise."""

    def __init__(self, store: Store, settings: LiveSettings) -> None:
        self._cuts, self._storage, self._settings = store.cuts, store.database.kind, settings
        self._ledger, self._memory = store.ledger, MemoryTier()
        self._evicted: Counter[str] = Counter()  # both by principal, since this process began
        self._rejected: Counter[str] = Counter()

    def put(self, principal: str, text: str, content_type: str = "text/plain", ttl_seconds: int | None = None) -> Json:
        limits, size = self._settings.current().ccr_store, len(to_bytes(text))
        expires_at = now_ms() + 1000 * min(ttl_seconds or limits.default_ttl_seconds, limits.max_ttl_seconds)

        def refusal(others: Occupancy) -> str:
            if size > limits.max_block_bytes:
                return "block_too_large"
            if others.own_bytes + size > limits.max_principal_bytes:
                return "principal_budget_exceeded"
            if others.bytes + size > limits.max_global_bytes or others.entries >= limits.max_entries:
                return "global_budget_exceeded"
            return ""

        outcome = self._cuts.put(principal, text, content_type, expires_at, refusal)
        if isinstance(outcome, Cut):
            return {"stored": True, **_entry(outcome)}
        self._rejected[principal] += 1
        return {"stored": False, "reason": outcome}

    def remember(self, principal: str, texts: Mapping[str, str | None]) -> None:
        """Cuts that the store has not taken yet, by their hashes, so that their markers hold while it is away."""
        for digest, text in texts.items():
            if text is not None:
                self._memory.put((principal, digest), to_bytes(text), self._settings.current().ccr_store)

    def text(self, principal: str, digest: str) -> str | None:
        """The whole original. This does not count as a retrieval."""
        return self._fetch(principal, digest)[1]

    def retrieve(self, principal: str, wanted: Retrieval, numbered: bool = False, counts: bool = True) -> Json:
        """`counts` is false where a person looks, since the count steers what is cut for the model."""
        cut, text = self._fetch(principal, wanted.hash)
        if text is None:
            return {"found": False, "error": not_found(wanted.hash)}
        if cut and counts and wanted.mode != "stats" and not wanted.offset:
            cut = replace(cut, retrieval_count=cut.retrieval_count + 1, last_accessed_at=now_ms())
            with suppress(StoreError):
                self._cuts.count_retrieval(principal, wanted.hash)
        result: Json = {"found": True, "metadata": _metadata(cut) if cut else None}
        limit = self._settings.current().ccr_store.max_mcp_full_bytes
        selected = select(text, wanted, numbered)
        content, next_offset = page(selected.text, wanted.offset or 0, limit)
        if next_offset and wanted.mode == "full" and wanted.offset is None:
            advice = (
                f"The block has {count_lines(text)} lines and {len(text)} characters, over the {limit} bytes of one "
                "answer. Ask for a part: mode grep with a pattern, lines with start and end, or head or tail with n. "
                "To page through all of it, give offset 0."
            )
            modes = ["head", "tail", "lines", "grep", "stats"]
            return result | {"tooLargeForFull": True, "suggestedModes": modes, "error": advice}
        result["content"] = content
        if counts:
            accounts.note_fetch(self._ledger, principal, wanted.hash, len(content))
        if next_offset:
            left = len(selected.text) - next_offset
            note = f"{left} more characters follow: repeat this call with offset {next_offset}."
            return result | {"nextOffset": next_offset, "note": note}
        if wanted.offset and not content:
            return result | {"note": f"The answer has only {len(selected.text)} characters."}
        return result | {"note": selected.note} if selected.note else result

    def answer(self, principal: str, arguments: object) -> str:
        """What the model gets for a call of the retrieve tool. Never empty, and never raises."""
        if isinstance(arguments, dict):  # a round costs too much to refuse it for an invented argument
            arguments = {key: value for key, value in arguments.items() if key in Retrieval.model_fields}
        try:
            result = self.retrieve(principal, validate(Retrieval, arguments), numbered=True)
        except SettingsError as error:
            return f"Error: correct the arguments and call again. {error}"
        except StoreError:
            return "Error: the stored text can't be read just now. Get it from its source, by the original call."
        if "error" in result:
            return f"Error: {result['error']}"
        if "note" in result:
            return "\n".join(filter(None, (result["content"], f"[{result['note']}]")))
        return str(result["content"]) if result["content"].strip() else "[These lines are blank.]"

    def retrievals(self, principal: str, digest: str) -> int:
        """How often the model has fetched a block. Never raises."""
        with suppress(StoreError):
            if cut := self._cuts.find(principal, digest):
                return cut.retrieval_count
        return 0

    def inspect(self, principal: str, digest: str) -> Json:
        cut = self._cuts.find(principal, digest)
        return {"found": True, **_entry(cut)} if cut else {"found": False}

    def entries(self, principal: str, offset: int = 0, limit: int = 25) -> Json:
        """The newest first."""
        total, _ = self._cuts.totals(principal)
        entries = [_entry(cut) for cut in self._cuts.newest(principal, offset, limit)]
        return {"entries": entries, "total": total, "offset": offset, "limit": limit, "hasMore": offset + limit < total}

    def delete(self, principal: str, digest: str) -> Json:
        if self._cuts.find(principal, digest) is None:
            return {"deleted": False}
        if not self._cuts.delete(principal, digest):
            note = "A conversation holds this block's marker. `tersewire purge` deletes both."
            return {"deleted": False, "reason": "cited", "note": note}
        self._memory.drop((principal, digest))
        return {"deleted": True}

    def stats(self, principal: str) -> Json:
        entries, size = self._cuts.totals(principal)
        return {
            "storage": self._storage,
            "entries": entries,
            "bytes": size,
            "limits": self._settings.current().ccr_store.model_dump(),
            "lifecycle": {
                "expiredEvictions": self._cuts.expired[principal],
                "capacityEvictions": self._evicted[principal],
                "rejectedStores": self._rejected[principal],
            },
        }

    def _fetch(self, principal: str, digest: str) -> tuple[Cut | None, str | None]:
        key, cut = (principal, digest), None
        content = self._memory.get(key)
        try:
            # The store says whether the cut still lives: another process may have deleted it.
            if (cut := self._cuts.find(*key)) is None:
                self._memory.drop(key)
                content = None
            elif content is None and (content := self._cuts.content(*key)) is not None:
                evicted = self._memory.put(key, content, self._settings.current().ccr_store)
                self._evicted.update(owner for owner, _ in evicted)
        except StoreError:
            if content is None:
                raise
        return cut, None if content is None else content.decode("utf-8", "surrogatepass")


def not_found(digest: str) -> str:
    return (
        f"No block has the hash {quote(digest)}. Copy all 24 hex digits from a [CCR retrieve hash=...] marker; a "
        "[dedup:ref] note is not one, and points at earlier text. If the hash is right, the block has expired: repeat "
        "the original call to get the text."
    )


def _metadata(cut: Cut) -> Json:
    values = {to_camel(name): value for name, value in asdict(cut).items() if name != "cited"}
    return values | {"expiresAt": None} if cut.cited else values


def _entry(cut: Cut) -> Json:
    marker = f"[CCR retrieve hash={cut.hash} chars={cut.chars}]"
    return {"reference": {"hash": cut.hash, "uri": f"ccr://{cut.hash}", "marker": marker}, "metadata": _metadata(cut)}
