"""Sends agents through Tersewire whenever they are started, and undoes that.

`places` finds what to cover, `wrappers` writes our own files, and `edits` changes the user's. `plans` joins them, and
`start` is what a wrapper runs.
"""
