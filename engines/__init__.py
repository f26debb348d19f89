"""The engine contract, the registry, the pipeline and the engines."""
