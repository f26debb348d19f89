"""The mitmproxy addon: hooks, wire formats, the store, the control port and the commands."""
