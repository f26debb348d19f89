"""Who is calling, and whether they may: credentials, the local user, budgets."""
