"""The control port: the MCP server, the management routes and the dashboard."""

DEFAULT_CONTROL_PORT = 20128
