"""All that differs between Linux, macOS and Windows. Other modules use this, and not `sys.platform` or the like.

`posix` and `windows` offer the same names. `sockets` says whose a connection is.
"""

import io
import sys

if sys.platform == "win32":
    from tersewire.system import windows as _this
else:
    from tersewire.system import posix as _this

IS_WINDOWS, IS_MACOS = sys.platform == "win32", sys.platform == "darwin"

APART = _this.APART  # options of Popen for a helper that the terminal's Ctrl-C must not reach
DETACHED = _this.DETACHED  # the same, for one that may outlive us and the terminal
allow_many_files = _this.allow_many_files
close_to_others = _this.close_to_others
exit_like = _this.exit_like
find_program = _this.find_program
for_popen = _this.for_popen
lower_priority = _this.lower_priority
on_stop = _this.on_stop
run_child = _this.run_child
this_user = _this.this_user
user_of_process = _this.user_of_process


def print_any_character() -> None:
    """Into a pipe or a file, Windows writes a code page that lacks most of them."""
    for stream in (sys.stdout, sys.stderr):
        if IS_WINDOWS and isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)


def stored_roots() -> bytes:
    """The roots that macOS and Windows trust, as PEM. They keep them in no file, a company's own included."""
    if not (IS_WINDOWS or IS_MACOS):
        return b""
    import wassima

    return "".join(wassima.root_pem_certificates()).encode()
