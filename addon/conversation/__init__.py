"""From the client's request to ours, under the first rule: what was sent once is sent ever after.

Read `rewriter` for the order of things, `conversation` for what is known of a history, and `passes` for what is done
to it. `exchange` then follows the request to its reply. docs/architecture.md says why.
"""
