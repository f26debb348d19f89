"""What aging adds to a call on which nothing is due: `.venv/bin/python tests/bench/aging.py`."""

import json
import statistics
import sys
import time
from pathlib import Path

sys.path[0] = str(Path(__file__).parents[1])

from support.talk import TOOLS, plain_report
from tersewire.addon.call.rewriter import Rewriter
from tersewire.addon.conversation import passes
from tersewire.addon.conversation.request import Request
from tersewire.addon.settings import LiveSettings
from tersewire.addon.store import memory_store
from tersewire.addon.store.keys import OWNER
from tersewire.addon.wire import endpoints

MESSAGES, CALLS = 2000, 50


def tool_round(number):
    use = {"type": "tool_use", "id": f"call_{number}", "name": "Bash", "input": {"command": f"./report {number}"}}
    result = {"type": "tool_result", "tool_use_id": use["id"], "content": plain_report(number, lines=8)}
    return {"role": "assistant", "content": [use]}, {"role": "user", "content": [result]}


def main():
    times, age = [], passes.age

    def timed(conversation, rewrite):
        start = time.thread_time()
        age(conversation, rewrite)
        times.append(time.thread_time() - start)

    passes.age = timed
    store = memory_store(Path.cwd())
    rewriter, endpoint = Rewriter(store, LiveSettings(store)), endpoints.Endpoint(endpoints.ANTHROPIC, "localhost", "")
    # So long a prompt that no batch repays its rewrite, though every old result could age.
    messages = [{"role": "user", "content": "Read this. " * 200_000}]
    body = {"model": "claude-sonnet-4-5", "tools": TOOLS, "messages": messages, "cache_control": {"type": "ephemeral"}}
    for number in range(MESSAGES // 2 + CALLS):
        messages += tool_round(number)
        if len(messages) > MESSAGES:
            record = rewriter.rewrite(
                Request(endpoint, json.dumps(body).encode(), OWNER.principal, header="aggressive")
            ).record
            assert record.aging_skip_reason == "not_profitable", record.aging_skip_reason
    print(
        f"{MESSAGES:,} messages: {1000 * statistics.mean(times[1:]):.2f} ms a call, {1000 * times[0]:.0f} ms the first"
    )


if __name__ == "__main__":
    main()
