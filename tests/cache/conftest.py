import copy
import json
import uuid
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from support.caching import MarkedCache, mark_violation, marks
from support.clock import Clock
from support.proxy import Proxy
from support.talk import TOOLS
from tersewire.addon.conversation.request import Request
from tersewire.addon.replay.offline import Rehearsal
from tersewire.addon.settings import LiveSettings
from tersewire.addon.store import memory_store
from tersewire.addon.wire import endpoints
from tersewire.addon.wire.transcript import Reply
from tersewire.addon.wire.usage import Usage

BARE = {"type": "ephemeral"}


def prose(tokens):
    return f"{uuid.uuid4().hex} " + "word and more " * (tokens * 4 // 14) + "end."


def usage_of(bill):
    uncached = bill.prompt - bill.read - sum(bill.written.values())
    return Usage(uncached, bill.read, bill.written["5m"], bill.written["1h"])


class Chat:
    """A client that marks its system prompt and its last block with `mark`, as Claude Code does."""

    def __init__(self, post, mark=BARE, system=None, **fields):
        self.post, self.mark, self.system = post, mark, system or prose(3000)
        self.body = {"model": "claude-sonnet-4-5", "max_tokens": 99, "tools": copy.deepcopy(TOOLS), **fields}
        self.messages = []
        self.marked_message = -1

    def request(self):
        body = {**self.body, "system": [{"type": "text", "text": self.system}], "messages": self.messages}
        body = copy.deepcopy(body)
        if self.mark:
            body["system"][-1]["cache_control"] = dict(self.mark)
            body["messages"][self.marked_message]["content"][-1]["cache_control"] = dict(self.mark)
        return body

    def say(self, tokens=2000):
        self.messages.append({"role": "user", "content": [{"type": "text", "text": prose(tokens)}]})
        result = self.post(self.request())
        self.messages.append({"role": "assistant", "content": [{"type": "text", "text": "Done."}]})
        return result


class User:
    """One person's calls through the proxy's own path, at times that the test sets, to the mock's cache."""

    def __init__(self, rehearsal):
        self.rehearsal, self.now = rehearsal, 2e9
        self.cache, self.plain = MarkedCache(self), MarkedCache(self)  # the second is billed without us
        self.calls, self.calls_tool = [], False

    def chat(self, **options):
        return Chat(self.post, **options)

    def rewrite(self, body, url="api.anthropic.com/v1/messages"):
        host, _, path = url.partition("/")
        return self.rehearsal.rewrite(Request(endpoints.find(host, f"/{path}"), json.dumps(body).encode(), at=self.now))

    def answer(self, rewrite, usage, messages=()):
        self.rehearsal.note_reply(rewrite, Reply("", list(messages), usage))
        self.now += 2

    def post(self, body):
        rewrite = self.rewrite(body)
        sent, outlook = json.loads(rewrite.body), rewrite.cache.outlook()
        assert mark_violation(sent) is None
        at, bill, plain = self.now, self.cache.charge(sent), self.plain.charge(body)
        reply = {"role": "assistant", "content": [{"type": "text", "text": "Done."}]}
        reply["content"] += [{"type": "tool_use", "id": "1", "name": "Task", "input": {}}] * self.calls_tool
        self.answer(rewrite, usage_of(bill), [reply])
        call = SimpleNamespace(
            sent=sent, changed=rewrite.changed, bill=bill, outlook=outlook, at=at, plain=usage_of(plain)
        )
        call.report, call.lifetimes = rewrite.record.cache, list(marks(sent).values())
        self.calls.append(call)
        return call

    @property
    def claimed(self):
        return sum(gain for call in self.calls for gain in call.report.gains.values())

    @property
    def saved(self):
        return self.plain.cost - self.cache.cost


@pytest.fixture
def user_with(tmp_path):
    with ExitStack() as stack:

        def make(**settings):
            (config := tmp_path / f"{uuid.uuid4()}.yaml").write_text(json.dumps(settings))
            stack.callback((store := memory_store()).close)
            return User(stack.enter_context(Rehearsal(LiveSettings(store, config))))

        yield make


@pytest.fixture
def user(user_with):
    return user_with()


@pytest.fixture(scope="session")
def clock(tmp_path_factory):
    return Clock(tmp_path_factory.mktemp("clock"))


@pytest.fixture(scope="session")
def _warming_proxy(tmp_path_factory, _running_provider, clock):
    folder = tmp_path_factory.mktemp("warming") / "data"
    proxy = Proxy(folder, "--keep-warm", upstream=_running_provider.url, launcher=clock.launcher)
    yield proxy
    proxy.kill()


@pytest.fixture
def warming(_warming_proxy, provider, clock):
    """A shared proxy with `--keep-warm`. Two days pass before each test, so that no earlier one leaves a refresh."""
    clock.pass_(2 * 86_400, _warming_proxy)
    provider.cache = MarkedCache(clock)
    return _warming_proxy


@pytest.fixture
def chat_through(provider, clock):
    def make(proxy, headers=None, **options):
        def post(body):
            chat.began, credentials = clock.now, headers or {"x-api-key": "sk-ant-api03-test"}
            # A connection that is kept would time out when the clock jumps.
            response = chat.proxy.post("/v1/messages", body, connection="close", **credentials)
            assert response.status_code == 200, response.text
            chat.response = response
            return next(seen for seen in reversed(provider.seen) if seen.body["max_tokens"])

        chat = Chat(post, **{"model": "claude-opus-5-5"} | options)
        chat.proxy = proxy
        return chat

    return make
