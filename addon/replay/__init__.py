"""Answers "what would I have saved?" from recorded conversations, offline. See docs/analytics.md.

`sources` finds the files and hands each to its reader; `comparison` sends their calls down the proxy's own path, once
for each mode; `billing` prices the difference.
"""
