"""Tersewire: a proxy that lowers an LLM agent's bill without losing a fact."""

__version__ = "0.2.0"
