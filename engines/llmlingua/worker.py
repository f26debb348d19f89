"""The process that holds the model: `python -m tersewire.engines.llmlingua.worker GRAPH FOLDER`.

It speaks JSON, a value a line. It first says `{"ready": true}`. For each job that it reads it says `{"margins": [...]}`
for each window that it has time for, then `{"done": true}`. After `{"error": "..."}`, or at the end of input, it ends.
"""

import json
import sys
import time
from pathlib import Path


def _serve(graph: Path, folder: Path) -> None:
    from tersewire.engines.llmlingua.classifier import Classifier

    classifier = Classifier(graph, folder)
    _say(ready=True)
    for line in sys.stdin.buffer:
        job = json.loads(line)
        deadline, last_took = time.monotonic() + job["seconds"], 0.0
        for window in classifier.windows(job["words"]):
            started = time.monotonic()
            if started + last_took > deadline:
                break
            _say(margins=classifier.margins(window, job["rate"]))
            last_took = time.monotonic() - started
        _say(done=True)


def _say(**message: object) -> None:
    print(json.dumps(message), flush=True)


if __name__ == "__main__":
    try:
        _serve(Path(sys.argv[1]), Path(sys.argv[2]))
    except Exception as error:
        _say(error=str(error) or type(error).__name__)
