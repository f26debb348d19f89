"""Layouts say the same in fewer tokens. Each is a function from lines to lines, and leaves unknown lines alone."""
