"""The management routes, one module a subject. Paths and shapes are OmniRoute's wherever it has the route."""
