"""The server that every transport runs."""

import json
from collections.abc import Callable
from typing import Any

from anyio import to_thread
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server

from tersewire import __version__
from tersewire.addon.control.mcp_server import ccr_tools, compression_tools
from tersewire.addon.control.parts import Parts
from tersewire.addon.control.replies import ApiError, Json
from tersewire.addon.settings import SettingsError
from tersewire.addon.settings.errors import unknown
from tersewire.addon.store import StoreError
from tersewire.addon.store.keys import READ, Key

TOOLS = {tool.name: tool for tool in (*compression_tools.TOOLS, *ccr_tools.TOOLS)}

type Context = ServerRequestContext[Any]


def make_server(get_parts: Callable[[], Parts], key_of: Callable[[Context], Key]) -> Server[Any]:
    """`key_of` says who is calling. It is asked on every call, so that a revoked key stops at once."""
    listed = [
        types.Tool(
            name=tool.name,
            description=tool.description,
            input_schema=tool.input_schema(),
            annotations=types.ToolAnnotations(read_only_hint=tool.scope == READ, open_world_hint=False),
        )
        for tool in TOOLS.values()
    ]

    async def list_tools(_context: Context, _params: types.PaginatedRequestParams | None) -> types.ListToolsResult:
        return types.ListToolsResult(tools=listed)

    async def call_tool(context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            result = await to_thread.run_sync(
                lambda: _run(get_parts(), key_of(context), params.name, params.arguments or {})
            )
        except (ApiError, SettingsError, StoreError) as error:
            return _text(f"Error: {error}", is_error=True)
        return _text(json.dumps(result, ensure_ascii=False, separators=(",", ":")))

    return Server("tersewire", version=__version__, on_list_tools=list_tools, on_call_tool=call_tool)


def _run(parts: Parts, caller: Key, name: str, arguments: Json) -> Json:
    tool = TOOLS.get(name)
    if tool is None:
        raise ApiError(404, unknown("tool", name, TOOLS))
    if tool.scope not in caller.scopes:
        raise ApiError(403, f"Insufficient MCP scopes for {name}. Missing: {tool.scope}.")
    return tool.run(parts, caller, arguments)


def _text(text: str, is_error: bool = False) -> types.CallToolResult:
    # A lone surrogate can't travel as UTF-8. Written with a backslash, it is JSON's own escape.
    sendable = text.encode(errors="backslashreplace").decode()
    return types.CallToolResult(content=[types.TextContent(type="text", text=sendable)], is_error=is_error)
