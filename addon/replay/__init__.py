"""Answers "what did I spend, and what would I have saved?" from recorded conversations. See docs/analytics.md.

`sources` finds the files and hands each to its reader. In a worker, `calls` reduces a file to numbers, by the proxy's
own path. `timeline` puts all the files' calls in one order, and `accounts` bills them.
"""
