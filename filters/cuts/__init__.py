"""Cuts that need no knowledge of the program: they choose whole lines by severity and rarity."""
