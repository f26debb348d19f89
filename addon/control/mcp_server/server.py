"""The server that every transport runs, and the transport on standard input and output."""

import json
from collections.abc import Callable
from typing import Any

import anyio
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from tersewire import __version__
from tersewire.addon.control.mcp_server.tools import TOOLS
from tersewire.addon.control.parts import Parts
from tersewire.addon.control.replies import ApiError, Json
from tersewire.addon.settings import SettingsError
from tersewire.addon.settings.errors import schema_of, unknown, validate
from tersewire.addon.store import StoreError
from tersewire.addon.store.keys import OWNER, READ, Key
from tersewire.engines.contract import Config

type Context = ServerRequestContext[Any]


def make_server(get_parts: Callable[[], Parts], key_of: Callable[[Context], Key]) -> Server[Any]:
    """`key_of` says who is calling. It is asked on every call, so that a revoked key stops at once."""
    listed = [
        types.Tool(
            name=name,
            description=tool.description,
            input_schema=_input_schema(tool.arguments),
            annotations=types.ToolAnnotations(read_only_hint=tool.scope == READ, open_world_hint=False),
        )
        for name, tool in TOOLS.items()
    ]

    async def list_tools(_context: Context, _params: types.PaginatedRequestParams | None) -> types.ListToolsResult:
        return types.ListToolsResult(tools=listed)

    async def call_tool(context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            result = await anyio.to_thread.run_sync(
                lambda: _run(get_parts(), key_of(context), params.name, params.arguments or {})
            )
        except (ApiError, SettingsError, StoreError) as error:
            return _text(f"Error: {error}", is_error=True)
        return _text(json.dumps(result, ensure_ascii=False, separators=(",", ":")))

    return Server("tersewire", version=__version__, on_list_tools=list_tools, on_call_tool=call_tool)


def serve_stdio(parts: Parts, secret: str = "") -> None:
    """Works on the data folder itself, so it needs no running proxy. Raises ApiError.

    Without a key the caller is the owner: whoever can start this can read the data folder.
    """

    def key_of(_context: object) -> Key:
        key = parts.store.keys.find(secret) if secret else OWNER
        if key is None:
            raise ApiError(
                401, "OMNIROUTE_API_KEY is not a key of this data folder. Unset it, or see `tersewire keys`."
            )
        return key

    async def run() -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    key_of(None)  # a wrong key stops the start
    server = make_server(lambda: parts, key_of)
    anyio.run(run)


def _input_schema(arguments: type[Config]) -> Json:
    """Without titles and null alternatives: each request pays for this text, and Gemini refuses null."""
    schema = schema_of(arguments)
    properties = {}
    for name, field in schema["properties"].items():
        plain = field | field.get("anyOf", [{}])[0]
        properties[name] = {key: v for key, v in plain.items() if key not in ("anyOf", "title") and v is not None}
    required = {"required": schema["required"]} if "required" in schema else {}
    return {"type": "object", "properties": properties, **required}


def _run(parts: Parts, caller: Key, name: str, arguments: Json) -> Json:
    tool = TOOLS.get(name)
    if tool is None:
        raise ApiError(404, unknown("tool", name, TOOLS))
    if tool.scope not in caller.scopes:
        raise ApiError(403, f"Insufficient MCP scopes for {name}. Missing: {tool.scope}.")
    return tool.run(parts, caller, validate(tool.arguments, arguments))


def _text(text: str, is_error: bool = False) -> types.CallToolResult:
    # A lone surrogate can't travel as UTF-8. Written with a backslash, it is JSON's own escape.
    sendable = text.encode(errors="backslashreplace").decode()
    return types.CallToolResult(content=[types.TextContent(type="text", text=sendable)], is_error=is_error)
