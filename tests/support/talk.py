"""A bare Anthropic client, for tests that need to control every byte, and outputs for it to send."""

import json
import uuid

from support.model import Say

BOUND_MODEL = "claude-opus-5-5"  # ties thinking to what came before
TOOLS = [
    {"name": name, "description": name, "input_schema": {"type": "object", "properties": {key: {"type": "string"}}}}
    for name, key in (("Bash", "command"), ("Read", "file_path"))
]


def source_file(name="shop", functions=12):
    body = "(basket, rate):\n    total = sum(item.price for item in basket) * {n}\n    return total * rate\n\n"
    return "".join(f"def {name}_step_{n}{body.format(n=n)}" for n in range(functions))


def json_output(name="order", rows=30):
    """The default mode makes a table of it."""
    entries = (f'  {{\n    "id": {n},\n    "name": "{name}-{n}",\n    "state": "open"\n  }}' for n in range(rows))
    return "[\n" + ",\n".join(entries) + "\n]"


def new_program():
    """A command not seen before: a proxy stops cutting a program's output once the model keeps fetching it back."""
    return f"./worker{uuid.uuid4().hex[:8]}"


def long_log(name="worker", lines=600):
    """A mode that cuts will cut it."""
    return "".join(
        f"2030-01-01 10:{n // 60 % 60:02}:{n % 60:02} INFO {name} handled job {n * 37}\n" for n in range(lines)
    )


def plain_report(seed, lines=90):
    """Too short to cut at first sight, with nothing to refer back to and few names."""
    words = ("apple", "brook", "cedar", "delta", "ember", "frost", "grove", "heath", "inlet", "jetty", "knoll")
    rows = (" ".join(words[(n * n + seed * k + n * k) % 11] for k in range(1, 10)) for n in range(lines))
    return "".join(f"{seed * 100 + n} {row}\n" for n, row in enumerate(rows))


# One call that the default mode makes smaller.
URL = "https://api.anthropic.com/v1/messages"
BODY = {
    "model": "claude-sonnet-4-5",
    "tools": TOOLS,
    "messages": [
        {"role": "user", "content": "List the orders."},
        {
            "role": "assistant",
            "content": [{"type": "tool_use", "id": "a", "name": "Bash", "input": {"command": "curl localhost/orders"}}],
        },
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a", "content": json_output()}]},
    ],
}
CURL = ("curl", "-sS", "-H", "content-type: application/json", "-d", json.dumps(BODY))


class Talk:
    def __init__(self, proxy, provider, model="claude-sonnet-4-5", prompt=None, thinks=False, **fields):
        self.proxy, self.provider, self.thinks = proxy, provider, thinks
        self.messages = [{"role": "user", "content": prompt or f"Fix bug {uuid.uuid4().int % 10**9}."}]
        self.body = {"model": model, "max_tokens": 99, "tools": TOOLS, "messages": self.messages, **fields}
        self.body["cache_control"] = {"type": "ephemeral"}
        self.headers = {}

    def post(self):
        return self.proxy.post("/v1/messages", self.body, **self.headers)

    def send(self):
        """Gives the reply's content, which joins the history."""
        self.response = self.post()
        assert self.response.status_code == 200, self.response.text
        self.messages.append({"role": "assistant", "content": self.response.json()["content"]})
        return self.messages[-1]["content"]

    def use(self, tool, arguments, result):
        """One call, in which the model asks for the tool. Its result goes out with the next."""
        self.provider.script(Say(calls=[(tool, arguments)], thinks=self.thinks))
        block = {"type": "tool_result", "tool_use_id": self.send()[-1]["id"], "content": result}
        self.messages.append({"role": "user", "content": [block]})
        return block

    def run(self, command, output):
        return self.use("Bash", {"command": command}, output)

    def read(self, path, text):
        return self.use("Read", {"file_path": path}, text)

    def finish(self):
        """One more call. Gives the results as the provider saw them."""
        self.provider.script(Say("Done.", thinks=self.thinks))
        self.send()
        self.messages.append({"role": "user", "content": "Go on."})
        return self.provider.last.results
