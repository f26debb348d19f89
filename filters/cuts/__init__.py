"""Cuts leave facts out, and say so. What they leave in is exact. A filter names one as `module.function`."""
