"""The control port: the MCP server, the management routes and the dashboard."""
