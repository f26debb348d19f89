"""What the tests share: a strict mock provider, real proxy processes, and clients to drive them."""
