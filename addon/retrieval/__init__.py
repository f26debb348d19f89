"""Our retrieve tool: what a model is told of it, the stored originals, and the rounds that answer it."""
