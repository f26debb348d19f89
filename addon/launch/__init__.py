"""Starting the proxy, and pointing programs at it."""


class LaunchError(Exception):
    """The proxy can't start as asked. The message is for the user."""
