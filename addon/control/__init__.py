"""The control port: the MCP server, the management routes and the dashboard."""

from tersewire.addon.control.addon import Control

__all__ = ["Control"]
