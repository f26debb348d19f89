"""What each call cost, what it would have cost without us, and the record of both. See docs/analytics.md.

A call flows one way: accountant -> entries -> counter -> estimate -> tables. `queries` reads the tables back.
"""
