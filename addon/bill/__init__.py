"""What each call cost, why, and what it would have cost without us. See docs/analytics.md.

A call flows one way: `accountant` takes its record, and `clerk` hands that to the `books`, where `measures` reduces it
to sizes and `estimate` prices them. The sums go to the store in a batch, and `queries` reads them back.
"""

from typing import Any

type Json = dict[str, Any]
