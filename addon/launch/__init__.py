"""Starting the proxy, and pointing programs at it."""

CONTROL_URL_VARIABLES = ("TERSEWIRE_BASE_URL", "OMNIROUTE_BASE_URL")


class LaunchError(Exception):
    """The proxy can't start as asked. The message is for the user."""
