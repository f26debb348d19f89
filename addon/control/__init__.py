"""The control port: MCP, management routes and the dashboard."""
