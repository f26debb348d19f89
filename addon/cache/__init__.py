"""The provider's prompt cache: what it holds, the three levers that use it better, and why it missed."""
