"""Users' own filters: `schema` reads OmniRoute's and RTK's formats, `files` finds them, and `filter` runs one."""
