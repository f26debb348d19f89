"""Caveman rule packs, one folder a language."""
