"""The settings: one model behind the file, the flags, the routes and the MCP tools."""

from tersewire.addon.settings.errors import SettingsError
from tersewire.addon.settings.live import LiveSettings, check
from tersewire.addon.settings.model import Settings

__all__ = ["LiveSettings", "Settings", "SettingsError", "check"]
