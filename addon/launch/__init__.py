"""Starting the proxy, and pointing programs at it."""

CONTROL_URL_VARIABLES = ("TERSEWIRE_BASE_URL", "OMNIROUTE_BASE_URL")
SERVER_VARIABLE, KEY_VARIABLE = "TERSEWIRE_SERVER", "TERSEWIRE_KEY"  # a team's proxy, and a person's key to it
DRAIN_SECONDS = 600  # how long SIGTERM waits for the replies under way


class LaunchError(Exception):
    """The proxy can't start as asked. The message is for the user."""


class NoRoomError(LaunchError):
    """Not even the CA's files can be written."""
