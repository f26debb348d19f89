"""A request as it comes, and the rewrite that is made of it."""

import math
import time
from collections import Counter
from collections.abc import Callable
from enum import Enum, auto

from msgspec import Struct, field

from tersewire.addon.bill.records import CallRecord
from tersewire.addon.cache.memory import CacheMemory
from tersewire.addon.cache.visit import Visit
from tersewire.addon.conversation.book import Recalled
from tersewire.addon.conversation.rows import LedgerPlace, Previous, Setup
from tersewire.addon.conversation.workload import Workload
from tersewire.addon.faults import Faults
from tersewire.addon.retrieval.accounts import CutAccounts
from tersewire.addon.retrieval.loader import LOAD_TOOL
from tersewire.addon.settings import LiveSettings
from tersewire.addon.settings.plan import Plan
from tersewire.addon.store.keys import OWNER
from tersewire.addon.store.ledger import Entry, Pointer
from tersewire.addon.wire.endpoints import Endpoint
from tersewire.addon.wire.format import Format
from tersewire.addon.wire.json_text import Json
from tersewire.addon.wire.refusals import has_stamp
from tersewire.addon.wire.transcript import Envelope, Tool
from tersewire.engines.contract import Context
from tersewire.engines.markers import RETRIEVE_TOOL, is_retrieve_tool
from tersewire.engines.pipeline import Compressed

STAMPED = "stamped"  # the reason that a login's request was only watched
_NO_PLAN = Plan("off")


class Remedy(Enum):
    """What the safety net tries after a refusal. It is stored only once the provider has taken it."""

    CLIENT_MARKS = auto()  # our text, with the client's own cache marks
    LAST_SENT = auto()  # without the batch that this request aged
    AGED = auto()  # with all that is due aged, whatever that costs
    LEFT_ALONE = auto()  # the client's text, but for what a signature holds us to
    CLIENT_BYTES = auto()  # and without that exception
    AS_WRITTEN = auto()  # the same, for thinking that was not made on our text
    ALL_TOOLS = auto()  # the same, from a host that refuses deferred tools
    ALL_TOOLS_NO_THINKING = auto()  # and without the thinking that was made beside them
    OUR_TEXT = auto()  # what we would have sent for a history that we have no record of
    DROP_FINISHED_THINKING = auto()
    DROP_ALL_THINKING = auto()
    LET_PROVIDER_DROP = auto()


FOR_TOOLS = Remedy.ALL_TOOLS, Remedy.ALL_TOOLS_NO_THINKING
_WITH_CLIENTS_MARKS = (
    *(Remedy.CLIENT_MARKS, Remedy.LAST_SENT, Remedy.LEFT_ALONE, Remedy.CLIENT_BYTES, Remedy.AS_WRITTEN),
    *FOR_TOOLS,
)


class Deadline(Struct):
    """How long one try at a request may use the engines, and how much it may take on."""

    ends_at: float = math.inf  # by the monotonic clock
    stalled: Counter[str] = field(default_factory=Counter)  # engines that have not come back from other requests
    most_unseen_bytes: float = math.inf  # past it, the rewriter raises TooMuchUnseenError and does nothing
    apart: Callable[[Workload, float], dict[int, Compressed]] | None = None  # runs the engines in a child process
    engine_id: str = ""  # the latest to start
    abandoned: bool = False  # the request went out without waiting for this try

    def may_run(self, engine_id: str) -> bool:
        if time.monotonic() > self.ends_at or self.stalled[engine_id]:
            return False
        self.engine_id = engine_id
        return True


class Request(Struct, frozen=True):
    endpoint: Endpoint
    content: bytes
    principal: str = OWNER.principal
    project: str = ""
    encoding: str = ""
    header: str = ""  # x-omniroute-compression
    flat_rate: bool = False  # it may be on a subscription, so we make no call of our own
    login: str = ""  # a short hash that stands for the account
    client: str = ""  # the first word of its user agent
    session: str = ""
    ascii_only: bool = False
    skip_reason: str = ""  # what was sent is repeated, and nothing new is changed
    remedy: Remedy | None = None
    trusts_signatures: bool = False  # for a replay, whose replies never passed through us
    plan: Plan | None = None  # offline, in place of the one that the settings would choose
    dry_run: bool = False  # offline: engines write and download nothing
    deadline: Deadline = field(default_factory=Deadline)
    refreshable: bool = False  # its transport can send it again later
    at: float = field(default_factory=lambda: time.time())

    @property
    def is_trial(self) -> bool:
        """It leaves no trace by itself."""
        return self.endpoint.only_counts or self.remedy is not None


class Rewrite(Struct):
    """One request on its way. The passes read and fill it; all that outlives the request is the Conversation's."""

    request: Request
    record: CallRecord
    settings: LiveSettings
    faults: Faults
    caches: CacheMemory
    body: bytes  # what goes out: the very object that came, if nothing changed
    headers: dict[str, str] = {}  # values to add to the client's lists of these names

    # Once it is read. `document` is the request's JSON, in which messages stay unparsed until someone opens them.
    document: Json = None
    envelope: Envelope = field(default_factory=Envelope)
    plan: Plan = _NO_PLAN
    context: Context = field(default_factory=Context)
    previous: Previous | None = None
    is_bound: bool = False  # the model ties its thinking to what came before
    recalled: Recalled = field(default_factory=Recalled)
    accounts: CutAccounts = field(default_factory=CutAccounts)

    # Once it is decided.
    place: LedgerPlace | None = None  # None if the ledger knows nothing of this request
    secret: int | None = None  # its chain's, unless it continues a reply that was stored without one
    setup: Setup = field(default_factory=Setup)
    is_vouched_for: bool = True  # we saw its newest signature go by, if it has one
    cache: Visit | None = None  # None for a token count, or a request of the wrong shape
    has_batch: bool = False
    pointers: dict[bytes, Pointer] = {}  # what was learned of the user, for the commit
    is_unsaved: bool = False  # the store refused it
    uncommitted: Entry | None = None  # of a remedy

    # Once it is rendered.
    edited: bool = False  # `document` differs from the client's
    marked: list[int] = []  # the messages of `document` that may hold a cache mark
    marks_changed: bool = False
    deferred: dict[str, Tool] | None = None  # by name; None unless the model has our tool that loads them

    @property
    def wire(self) -> Format:
        return self.request.endpoint.wire

    @property
    def changed(self) -> bool:
        return self.body is not self.request.content

    @property
    def is_stamped(self) -> bool:
        """It is a login's, and holds a hash of itself. Nobody knows what a stale one does to a plan."""
        return self.request.flat_rate and has_stamp(self.envelope)

    @property
    def is_only_watched(self) -> bool:
        """It is stamped, and its user has not asked us to change it all the same."""
        return self.is_stamped and not self.plan.is_chosen

    @property
    def keeps_clients_marks(self) -> bool:
        is_left_alone = bool(self.plan.skip_reason) or self.record.skip_reason in ("refused", "malformed")
        return is_left_alone or self.is_only_watched or self.request.remedy in _WITH_CLIENTS_MARKS

    @property
    def can_answer_calls(self) -> bool:
        return self.request.endpoint.can_splice and self.envelope.single_reply

    @property
    def leaves_tools(self) -> bool:
        """With the provider, which still has those that we sent before."""
        return self.wire.keeps_head and self.previous is not None and not self.envelope.tools

    @property
    def offers_our_tool(self) -> bool:
        """A call without tools, such as a client's compaction, gets none from us either."""
        tools = self.envelope.tools
        if "tool" not in self.setup or any(tool.name == RETRIEVE_TOOL for tool in tools):
            return False
        return bool(tools) or self.envelope.head_held or (self.setup["tool"]["held"] and self.previous is not None)

    @property
    def our_tools(self) -> set[str]:
        """Those whose calls we would answer. A client may have one of the same name."""
        return {RETRIEVE_TOOL, LOAD_TOOL} - {tool.name for tool in self.envelope.tools}

    @property
    def is_retrieving(self) -> bool:
        """The reply may need further rounds."""
        offers_any = self.offers_our_tool or self.deferred is not None or (self.leaves_tools and "tool" in self.setup)
        return offers_any and self.can_answer_calls and not self.request.endpoint.only_counts

    @property
    def is_redeemable(self) -> bool:
        """The model could fetch back what we cut."""
        theirs = any(is_retrieve_tool(tool.name) for tool in self.envelope.tools)
        return self.envelope.free_choice and (theirs or (self.offers_our_tool and self.can_answer_calls))

    def tokens(self) -> tuple[int, int]:
        """Before and after, at four characters each, as OmniRoute counts."""
        record = self.record
        removed = sum(len(each.original) - len(each.sent) - 4 * each.image_tokens for each in record.changes)
        return -(-record.chars // 4), -(-max(record.chars - removed, 0) // 4)
