"""One call in each format, whose result the default mode makes a table of."""

import json

from support.talk import BODY, json_output

ARGUMENTS = {"command": "curl localhost/orders"}
CHAT = {
    "model": "gpt-5.5",
    "messages": [
        {"role": "user", "content": "List the orders."},
        {
            "role": "assistant",
            "tool_calls": [
                {"id": "a", "type": "function", "function": {"name": "bash", "arguments": json.dumps(ARGUMENTS)}}
            ],
        },
        {"role": "tool", "tool_call_id": "a", "content": [{"type": "text", "text": json_output()}]},
    ],
}
RESPONSES = {
    "model": "gpt-5.5",
    "input": [
        {"role": "user", "content": "List the orders."},
        {"type": "function_call", "call_id": "a", "name": "bash", "arguments": json.dumps(ARGUMENTS)},
        {"type": "function_call_output", "call_id": "a", "output": json_output()},
    ],
}
GEMINI = {
    "contents": [
        {"role": "user", "parts": [{"text": "List the orders."}]},
        {"role": "model", "parts": [{"functionCall": {"name": "bash", "args": ARGUMENTS}}]},
        {"role": "user", "parts": [{"functionResponse": {"name": "bash", "response": {"output": json_output()}}}]},
    ]
}
CONVERSE = {
    "messages": [
        {"role": "user", "content": [{"text": "List the orders."}]},
        {"role": "assistant", "content": [{"toolUse": {"toolUseId": "a", "name": "bash", "input": ARGUMENTS}}]},
        {"role": "user", "content": [{"toolResult": {"toolUseId": "a", "content": [{"text": json_output()}]}}]},
    ]
}
BODIES = {"anthropic": BODY, "chat": CHAT, "responses": RESPONSES, "gemini": GEMINI, "converse": CONVERSE}
