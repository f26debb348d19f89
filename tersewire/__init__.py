"""Tersewire: a proxy that lowers an LLM agent's bill without losing a fact."""

__version__ = "0.2.1"


class UserError(Exception):
    """Its message is fit for a user, so a command ends with that and no traceback."""
