import subprocess
import sys

SCRIPT = """
import logging, pathlib, sys
from tersewire.addon.launch.logs import log_to_file
log_to_file(pathlib.Path(sys.argv[1]))
for line in sys.argv[2:]:
    logging.getLogger("mitmproxy").warning(line)
"""


def test_no_key_reaches_the_log_and_the_log_does_not_reach_the_screen(tmp_path):
    lines = [
        "GET /v1beta/models/m:generateContent?alt=sse&key=SECRET failed",
        "Invalid header line: b'x-api-key: SECRET'",
        "{'Authorization': 'Bearer SECRET0123'}",
        "Error connecting to http://me:SECRET@proxy.example",
        "could not use sk-ant-api03-SECRET0123",
        "Bad headers: [(b'x-tersewire-key', b'SECRET')]",
    ]
    result = subprocess.run([sys.executable, "-c", SCRIPT, tmp_path, *lines], capture_output=True, check=True)
    log = (tmp_path / "tersewire.log").read_text()
    assert result.stdout + result.stderr == b""
    assert "SECRET" not in log
    assert log.count("[hidden]") == len(lines)
