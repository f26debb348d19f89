"""Ultra: prunes the words of prose that carry least."""

from tersewire.engines.ultra.config import UltraConfig

__all__ = ["UltraConfig"]
