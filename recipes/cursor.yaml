title: Cursor
tried: untried
start: Only the MCP tools can be used; see below.
commands: [cursor, cursor-agent]
mcp: |
  In .cursor/mcp.json:
  {"mcpServers": {"tersewire": {"command": "tersewire", "args": ["mcp"]}}}
limits:
  - Cursor calls the provider from its own servers, even with your key. A proxy on your machine never sees those calls.
