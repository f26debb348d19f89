"""One call's life: `calls` gives it a deadline, `rewriter` makes our request, and `exchange` follows the reply."""
