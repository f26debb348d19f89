"""Decides what the ledger does not know yet of a request. Nothing here is final until it is written."""

from dataclasses import replace

from tersewire.addon.analytics.prices import cache_multiples
from tersewire.addon.analytics.records import Decided
from tersewire.addon.rewrite import rows
from tersewire.addon.rewrite.histories import HistoryCursor
from tersewire.addon.rewrite.request import Reading, TooMuchNewError
from tersewire.addon.rewrite.rows import Rebase, Sent, Setup, sent_for
from tersewire.addon.rewrite.setup import decide_setup, is_redeemable
from tersewire.addon.rewrite.view import View
from tersewire.addon.runtime import Runtime
from tersewire.addon.wire.json_text import Json
from tersewire.addon.wire.transcript import CALL, COMPACTION, MEDIA, Part
from tersewire.engines.blocks import Block, Call
from tersewire.engines.contract import Context, Skipped
from tersewire.engines.pipeline import Compressed, compress

# Anthropic takes 100 images, but past 20 it wants each under 2,000 px, which the client's own may not be.
_MOST_IMAGES, _MOST_IMAGES_BESIDE_THEIRS = 100, 20


class Draft:
    def __init__(self, runtime: Runtime, reading: Reading, view: View, skip_reason: str) -> None:
        self.rows: dict[bytes, Json] = {}
        self.cited: dict[str, str] = {}  # CCR blocks by their hashes
        self.decided: list[Decided] = []
        self.rebased = False
        self.aging_skip_reason = ""
        self.skip_reason = "refused" if view.setup.get("untouched") else skip_reason
        self._runtime, self._reading, self._view = runtime, reading, view
        self._rebase = Rebase()

    def undecided(self) -> list[int]:
        return [index for index, key in self._view.keys.items() if key not in self._view.values]

    def leave_as_sent(self, end: int) -> None:
        """Has the first `end` parts go out as the client wrote them, with nothing added before them."""
        self._add(rows.SETUP, Setup())
        if self._view.differs_before(end):
            self._override(Rebase(verbatimThrough=self._view.chain.hashes[end].hex()))
        for index in self.undecided():
            if index < end:
                self._add(self._view.keys[index], None)

    def leave_alone(self) -> None:
        """The client's bytes, but for text that a signature or the provider's own copy holds us to."""
        reading, view = self._reading, self._view
        if not reading.previous and not reading.signed:
            self.leave_as_sent(len(view.chain.parts))
        elif loose := [key for index, key in view.keys.items() if index >= reading.first_free and view.sent(index)]:
            self._override(Rebase(rows=dict.fromkeys(key.hex() for key in loose)))

    def give_up(self) -> None:
        self.leave_as_sent(len(self._view.chain.parts))
        self._override(Rebase(rows={rows.SETUP.hex(): Setup(untouched=True)}))

    def decide_setup(self, inherited: Setup) -> None:
        if rows.SETUP not in self._view.values:
            is_free = not self.skip_reason and not self._reading.signed
            self._add(rows.SETUP, (decide_setup(self._reading) if is_free else Setup()) | inherited)

    def decide_preamble(self, texts: list[tuple[bytes, Part]]) -> None:
        plan, context = self._reading.plan, self._context()
        for key, part in texts:
            if key in self._view.values:
                continue
            result = Compressed(part.text)
            if self.skip_reason:
                pass
            elif key.startswith(rows.PROMPT) and plan.rewrite_system:
                result = self._compress(Block("system", part.text), context, redeemable=False)
            elif key.startswith(rows.DESCRIPTION) and plan.shorten_description:
                result = Compressed(plan.shorten_description(part.text, context))
            self._add(key, sent_for(part.text, result))

    def decide_blocks(self, cursor: HistoryCursor) -> None:
        view, context = self._view, self._context()
        redeemable, room, undecided = is_redeemable(self._reading, view.setup), self._image_room(), self.undecided()
        new_chars = sum(len(view.chain.parts[index].text) for index in undecided)
        if not self.skip_reason and new_chars > self._reading.request.most_new_chars:
            raise TooMuchNewError
        for index in undecided:
            sent = None
            if not self.skip_reason and self._may_change(index):
                block = view.chain.block(index)
                context = replace(context, history=cursor.before(index), image_room=room if block.role == "tool" else 0)
                result = self._compress(block, context, redeemable)
                sent, room = self._sent(block, result), room - len(result.images)
            self._add(view.keys[index], sent)

    def age(self, cursor: HistoryCursor, idle_seconds: float) -> None:
        from tersewire.engines.aging import CachePrices, Past, age, is_aged

        reading, view, plan = self._reading, self._view, self._reading.plan
        if reading.previous or plan.aging is None:
            self.aging_skip_reason = "history_at_provider"
            return
        places, entries = list[int](), list[Past | Call]()
        for index, part in enumerate(view.chain.parts):
            if part.kind is COMPACTION:
                places, entries = [], []
            elif part.kind is CALL:
                places.append(index)
                entries.append(Call(part.text, part.arguments))
            elif index in view.keys:
                sent = view.sent(index)
                aged = bool(sent and (sent.get("aged") or "images" in sent))
                rewritable = index >= reading.first_free and self._may_change(index)
                places.append(index)
                block, citable = view.chain.block(index), not reading.transcript.may_clear
                entries.append(Past(block, view.sent_text(index), rewritable, aged, citable))

        provider = reading.request.endpoint.provider(reading.model)
        minutes = max(plan.cache_minutes, reading.transcript.cache_minutes)
        read, write = cache_multiples(self._runtime.settings, provider, reading.model)
        expired = idle_seconds > 60 * minutes or not reading.transcript.cached
        # Claude looks for its cache only in the 20 blocks before a mark, and what ages lies further back.
        is_claude = "claude" in reading.model.lower() or reading.request.endpoint.wire.name == "converse"
        prices = CachePrices(read, write, expired, keeps_prefix=not is_claude)
        context = replace(self._context(), history=cursor.before(len(view.chain.parts)), image_room=self._image_room())
        batch = age(
            entries, plan.aging, prices, plan.steps, context, is_redeemable(reading, view.setup), plan.aging_images
        )
        if isinstance(batch, Skipped):
            self.aging_skip_reason = batch.reason
            return
        changed = {}
        for at, result in batch.items():
            sent = self._sent(view.chain.block(places[at]), result)
            changed[view.keys[places[at]].hex()] = sent and sent | {"aged": is_aged(result)}
        self._override(Rebase(rows=changed))

    def _may_change(self, index: int) -> bool:
        reading, chain = self._reading, self._view.chain
        part = chain.parts[index]
        if part.holder is None:
            return False
        if part.role == "tool":  # without its call, a file that was read could pass for a log
            return reading.previous is None or chain.block(index).call is not None
        if part.role != "assistant":
            return True
        is_prefill = index >= chain.turns[-1].start and chain.turns[-1].stop == len(chain.parts)
        return index >= reading.first_free and not is_prefill and not any(index in turn for turn in self._view.rounds)

    def _compress(self, block: Block, context: Context, redeemable: bool) -> Compressed:
        result = compress(block, self._reading.plan.steps, context, redeemable)
        self.decided.append(Decided(block, result))
        return result

    def _sent(self, block: Block, result: Compressed) -> Sent | None:
        sent = sent_for(block.text, result)
        if sent and result.cited is not None:
            self.cited[sent["cites"]] = result.cited
        return sent

    def _add(self, key: bytes, value: Json) -> None:
        if key not in self._view.values:
            self.rows[key] = self._view.values[key] = value

    def _override(self, rebase: Rebase) -> None:
        key = self._view.next_rebase_key()
        earlier = self._rebase.get("rows", {})
        self._rebase |= rebase
        self._rebase["rows"] = earlier | rebase.get("rows", {})
        self.rows[key], self.rebased = self._rebase, True
        self._view.rebase(key, rebase)

    def _context(self) -> Context:
        runtime, reading, request = self._runtime, self._reading, self._reading.request
        return Context(
            model=reading.model,
            wire=request.endpoint.wire.name,
            data_dir=runtime.data_dir,
            project_dir=runtime.project_dir,
            principal=request.principal,
            dry_run=request.dry_run or request.endpoint.only_counts,
            retrievals=lambda digest: runtime.ccr.retrievals(request.principal, digest),
            excluded=reading.plan.excluded,
            tool_kinds=reading.plan.tool_kinds,
            may_run=request.deadline.may_run,
        )

    def _image_room(self) -> int:
        view, reading = self._view, self._reading
        # A delta doesn't show how many images the provider holds already.
        if not (reading.plan.cuts and reading.request.endpoint.wire.takes_images) or reading.previous:
            return 0
        theirs = sum(part.kind is MEDIA for part in view.chain.parts)
        ours = sum(len(sent.get("images", ())) for sent in map(view.values.get, view.keys.values()) if sent)
        return max((_MOST_IMAGES_BESIDE_THEIRS if theirs else _MOST_IMAGES) - theirs - ours, 0)
