"""What each call cost, why, and what it would have cost without us. See docs/analytics.md.

A call flows one way: `accountant` takes its record, `measures` reduces that to sizes, `estimate` prices them, and
`batch` adds them up for the store. `queries` reads the store back.
"""
