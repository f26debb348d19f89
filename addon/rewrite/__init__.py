"""From the client's request to ours, under the first rule: what was sent once is sent ever after.

`chain` hashes the request, `pointers` finds its conversation, `view` reads what was decided before, `draft` decides
the rest, and `edit` puts it all into the JSON. `rewriter` runs them in that order. docs/architecture.md says why.
"""
