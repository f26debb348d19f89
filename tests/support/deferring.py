"""The providers' rules for tools that are loaded in mid-conversation. It shares no code with the product."""

import re

_OLD_CLAUDE = re.compile(r"claude-(3|[a-z]+-4(-[01])?(-\d{8})?$)")


def references(block):
    """The names of the tools that one of Anthropic's blocks loads."""
    inner = block.get("content") if block.get("type") == "tool_result" else None
    return [part["tool_name"] for part in inner if part["type"] == "tool_reference"] if isinstance(inner, list) else []


def expansion(body, block):
    """The definitions that the model reads in place of a block's references."""
    deferred = {tool.get("name"): tool for tool in body.get("tools") or () if tool.get("defer_loading")}
    return [deferred[name] for name in references(block) if name in deferred]


def anthropic_violation(body):
    tools = body.get("tools") or []
    deferred = [tool for tool in tools if tool.get("defer_loading")]
    if deferred and _OLD_CLAUDE.match(body.get("model", "")):
        return "this model does not support defer_loading"
    if deferred and len(deferred) == len(tools):
        return "all tools have defer_loading set"
    if any(tool.get("cache_control") for tool in deferred):
        return "a tool with defer_loading takes no cache_control"
    contents = (message["content"] for message in body["messages"])
    for block in (block for content in contents if isinstance(content, list) for block in content):
        if (names := references(block)) and len(names) < len(block["content"]):
            return "tool_reference blocks cannot be mixed with other content"
        inherits_tools = not tools and (body.get("thread") or {}).get("previous_message_id")
        if not inherits_tools and (unknown := set(names) - {tool.get("name") for tool in tools}):
            return f"Tool reference '{min(unknown)}' not found in available tools"
    return None


def responses_violation(body, loaded):
    """A function that an item has loaded lives in a namespace of its own name."""
    tools = body.get("tools") or []
    if any(tool.get("defer_loading") for tool in tools) and not any(tool["type"] == "tool_search" for tool in tools):
        return "deferred tools require a tool_search tool"
    for item in body["input"] if isinstance(body["input"], list) else ():
        if item.get("type") == "additional_tools" and (item.get("role") != "developer" or not item["tools"]):
            return "additional_tools needs the role developer, and a tool"
        if item.get("type") == "function_call" and item["name"] in loaded and "namespace" not in item:
            return f"Missing namespace for function_call '{item['name']}'"
    return None
