"""From the client's request to ours, under the first rule: what was sent once is sent ever after.

`conversation` is what is known of a history, and `passes` is what is done to it. There are no threads and no HTTP here:
`call/rewriter.py` runs the passes.
"""
