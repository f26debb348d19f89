"""Small agents on the official SDKs, one a format. Each keeps its history as that SDK's users do."""

import json
import sys
import uuid
from dataclasses import dataclass

_SCHEMA = {"type": "object", "properties": {"command": {"type": "string"}}}


@dataclass
class Heard:
    text: str
    calls: list  # of (id, name, arguments)
    prompt_tokens: int


class _Agent:
    def __init__(self, url, streams):
        """Without a `url`, the SDK calls its provider's real host name."""
        self.url, self.streams, self.history = url, streams, []
        self.more_tools = []  # in Anthropic's form; for that format and for Responses
        self.client = self.connect()
        self.say(f"Fix bug {uuid.uuid4().int % 10**9}.")

    def say(self, text):
        self.history.append({"role": "user", "content": text})


class AnthropicAgent(_Agent):
    def connect(self):
        import anthropic

        return anthropic.Anthropic(base_url=self.url, api_key="sk-ant-secret-of-the-test", max_retries=0)

    def create(self, messages, **more):
        tools = [{"name": "bash", "description": "Runs a command.", "input_schema": _SCHEMA}, *self.more_tools]
        request = {"model": "claude-opus-5-5", "max_tokens": 99, "tools": tools, "messages": messages, **more}
        if not self.streams:
            return self.client.messages.create(**request)
        with self.client.messages.stream(**request) as stream:
            return stream.get_final_message()

    def ask(self):
        message = self.create(self.history)
        self.history.append({"role": "assistant", "content": message.content})
        calls = [(block.id, block.name, block.input) for block in message.content if block.type == "tool_use"]
        assert message.stop_reason == ("tool_use" if calls else "end_turn")
        usage = message.usage
        tokens = usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens
        return Heard("".join(block.text for block in message.content if block.type == "text"), calls, tokens)

    def give(self, call, output):
        self.say([{"type": "tool_result", "tool_use_id": call[0], "content": output}])


class ChatAgent(_Agent):
    def connect(self):
        import openai

        return openai.OpenAI(base_url=self.url and f"{self.url}/v1", api_key="sk-secret-of-the-test", max_retries=0)

    def ask(self):
        tools = [{"type": "function", "function": {"name": "bash", "parameters": _SCHEMA}}]
        request = {"model": "gpt-5.5", "tools": tools, "messages": self.history}
        if self.streams:
            with self.client.chat.completions.stream(**request, stream_options={"include_usage": True}) as stream:
                completion = stream.get_final_completion()
        else:
            completion = self.client.chat.completions.create(**request)
        message = completion.choices[0].message
        self.history.append(message.model_dump(exclude_none=True))
        calls = [(c.id, c.function.name, json.loads(c.function.arguments)) for c in message.tool_calls or []]
        assert completion.choices[0].finish_reason == ("tool_calls" if calls else "stop")
        return Heard(message.content or "", calls, completion.usage.prompt_tokens)

    def give(self, call, output):
        self.history.append({"role": "tool", "tool_call_id": call[0], "content": output})


class ResponsesAgent(ChatAgent):
    def request(self):
        tools = [{"type": "function", "name": "bash", "parameters": _SCHEMA, "strict": False}]
        for tool in map(dict, self.more_tools):
            tools.append({"type": "function", "parameters": tool.pop("input_schema"), **tool})
        return {"model": "gpt-5.5", "tools": tools, "input": self.history, "store": False}

    def respond(self, request):
        if not self.streams:
            return self.client.responses.create(**request)
        with self.client.responses.stream(**request) as stream:
            return stream.get_final_response()

    def remember(self, response):
        self.history += [item.model_dump(exclude_none=True) for item in response.output]

    def ask(self):
        response = self.respond(self.request())
        self.remember(response)
        calls = [(i.call_id, i.name, json.loads(i.arguments)) for i in response.output if i.type == "function_call"]
        return Heard(response.output_text, calls, response.usage.input_tokens)

    def give(self, call, output):
        self.history.append({"type": "function_call_output", "call_id": call[0], "output": output})


class DeltaAgent(ResponsesAgent):
    """Sends only what is new."""

    previous = None

    def request(self):
        return {
            **super().request(),
            "store": True,
            **({"previous_response_id": self.previous} if self.previous else {}),
        }

    def remember(self, response):
        self.history, self.previous = [], response.id


class WebSocketAgent(DeltaAgent):
    """As Codex does. It connects for each call, so that it outlives a proxy."""

    def respond(self, request):
        from openai.types.responses import Response
        from websockets.sync.client import connect

        with connect(self.url.replace("http", "ws") + "/v1/responses", proxy=None) as socket:
            socket.send(json.dumps({"type": "response.create", **request}))
            items = []
            while (event := json.loads(socket.recv(60)))["type"] != "response.completed":
                if event["type"] == "error":
                    raise ConnectionError(event["error"]["message"])
                items += [event["item"]] if event["type"] == "response.output_item.done" else []
        assert items == event["response"]["output"]
        return Response.construct(**event["response"])


class ThreadAgent(AnthropicAgent):
    """Anthropic's deltas, as Claude Code sends them. Without a `previous`, it sends all again."""

    previous = None

    def create(self, messages, **more):
        thread = {"type": "continue", "previous_message_id": self.previous} if self.previous else {"type": "create"}
        message = super().create(messages[self.sent if self.previous else 0 :], extra_body={"thread": thread}, **more)
        self.previous, self.sent = message.id, len(messages) + 1
        return message


class BareThreadAgent(ThreadAgent):
    """As pi does, it sends its tools and system prompt only to start a thread."""

    def create(self, messages):
        from anthropic import omit

        return super().create(messages, **({"tools": omit} if self.previous else {"system": "You fix bugs."}))


class GeminiAgent(_Agent):
    def connect(self):
        from google import genai

        return genai.Client(api_key="AIza-secret-of-the-test", http_options={"base_url": self.url})

    def say(self, text):
        self.history.append({"role": "user", "parts": [{"text": text}]})

    def ask(self):
        config = {"tools": [{"function_declarations": [{"name": "bash", "parameters_json_schema": _SCHEMA}]}]}
        request = {"model": "gemini-3-pro", "contents": self.history, "config": config}
        models = self.client.models
        chunks = (
            list(models.generate_content_stream(**request)) if self.streams else [models.generate_content(**request)]
        )
        assert [chunk.candidates[0].finish_reason for chunk in chunks].index("STOP") == len(chunks) - 1
        parts = [part for chunk in chunks for part in chunk.candidates[0].content.parts or []]
        self.history.append({"role": "model", "parts": parts})
        calls = [(None, part.function_call.name, part.function_call.args) for part in parts if part.function_call]
        return Heard("".join(part.text or "" for part in parts), calls, chunks[-1].usage_metadata.prompt_token_count)

    def give(self, call, output):
        part = {"function_response": {"name": call[1], "response": {"output": output}}}
        self.history.append({"role": "user", "parts": [part]})


AGENTS = {"anthropic": AnthropicAgent, "chat": ChatAgent, "responses": ResponsesAgent, "gemini": GeminiAgent}
DELTA_AGENTS = {"deltas": DeltaAgent, "websocket": WebSocketAgent, "thread": ThreadAgent, "bare": BareThreadAgent}

if __name__ == "__main__":  # an unmodified program, for `tersewire run`: each format's call gets standard input
    output = sys.stdin.read()
    for kind in AGENTS.values():
        agent = kind(None, streams=True)
        agent.give(agent.ask().calls[0], output)
        print(agent.ask().text)
