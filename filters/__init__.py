"""Command-output filters and the accessibility filter."""
