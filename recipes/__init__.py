"""One recipe a client."""
