"""One module a provider format."""
