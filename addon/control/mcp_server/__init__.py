"""The MCP server: OmniRoute's eleven tools, over streamable HTTP, SSE and standard input."""
