"""Compares our LLMLingua-2 with Microsoft's `llmlingua` package: word decisions before protection, and speed.

    python tests/bench/llmlingua.py --reference OTHER_VENV/bin/python [--data-dir DIR] FILE...

A FILE is a text, or a recorded Chat request, of which the longest message of prose is taken. The other environment
needs `llmlingua`, and this one a pulled model. Both sides get one thread, and are timed by CPU once they have loaded.
"""

import argparse
import json
import subprocess
import sys
import time
from difflib import SequenceMatcher
from pathlib import Path

from tersewire.addon.data_dir import default_data_dir
from tersewire.engines import protected
from tersewire.engines.llmlingua import LlmlinguaConfig, pruning, words
from tersewire.engines.llmlingua.classifier import Classifier
from tersewire.engines.llmlingua.shelf import Slot

RATE = 0.5
SHORTEST, LONGEST = 1500, 8000

REFERENCE = """
import json, sys, time, torch
from llmlingua import PromptCompressor
torch.set_num_threads(1)
job = json.load(sys.stdin)
compressor = PromptCompressor(job["model"], use_llmlingua2=True, device_map="cpu")
compressor.compress_prompt("Warm up.", rate=job["rate"])
started = time.process_time()
labels = [
    compressor.compress_prompt(text, rate=job["rate"], return_word_label=True, word_sep="\\n", label_sep=" ")
    for text in job["texts"]
]
seconds = time.process_time() - started
print(json.dumps({"seconds": seconds, "labels": [l["fn_labeled_original_prompt"] for l in labels]}))
"""


def text_of(path):
    if path.suffix != ".json":
        return path.read_text("utf-8")
    messages = json.loads(path.read_bytes())["request"]["messages"]
    texts = [m["content"] for m in messages if m["role"] in ("user", "assistant") and isinstance(m.get("content"), str)]
    prose = [text for text in texts if sum(end - start for start, end in protected.spans(text)) < len(text) / 2]
    longest = max(prose, key=len, default="")
    return longest[:LONGEST] if len(longest) >= SHORTEST else ""


def ours(classifier, text):
    """Each word with its decision, and the tokens read. It prunes too, so that the time covers the engine's work."""
    pieces = words.pieces(text, ())
    spelled = [text[start:end] for start, end in pieces]
    windows = list(classifier.windows(spelled))
    margins = [margin for window in windows for margin in classifier.margins(window, RATE)]
    spans = protected.spans_for_pruning(text)
    pruned = pruning.without(text, pruning.unneeded_words(text, spans, pieces, margins), spans)
    tokens = sum(len(piece.ids) for window in windows for piece in window)
    return [(word, margin > 0) for word, margin in zip(spelled, margins, strict=True)], tokens, pruned


def agreement(mine, labelled):
    """A word that the two split or spell differently counts against us."""
    theirs = [(line[:-2], line[-1] == "1") for line in labelled.split("\n")]
    matcher = SequenceMatcher(None, [word for word, _ in mine], [word for word, _ in theirs], autojunk=False)
    pairs = [(a + at, b + at) for a, b, size in matcher.get_matching_blocks() for at in range(size)]
    return sum(mine[a][1] == theirs[b][1] for a, b in pairs), len(theirs)


def main():
    from tersewire.addon.bill.tokens import count

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--reference", help="a Python that has the llmlingua package")
    parser.add_argument("--data-dir", type=Path, default=default_data_dir())
    arguments = parser.parse_args()
    slot = Slot.of(LlmlinguaConfig(), arguments.data_dir)
    files = slot.files() or sys.exit(slot.status().advice)
    texts = [text for path in arguments.files if (text := text_of(path))]

    classifier = Classifier(files.graph, files.folder, threads=1)
    ours(classifier, "Warm up.")
    started = time.process_time()
    results = [ours(classifier, text) for text in texts]
    seconds = time.process_time() - started
    tokens = sum(tokens for _, tokens, _ in results)
    saved = 1 - sum(count(pruned) for _, _, pruned in results) / sum(map(count, texts))
    print(f"{len(texts)} texts, {tokens} model tokens; after protection {saved:.1%} of o200k tokens are saved")
    print(f"ours: {tokens / seconds:.0f} tokens a CPU second")
    if not arguments.reference:
        return

    job = json.dumps({"model": slot.source, "rate": RATE, "texts": texts})
    run = subprocess.run(
        [arguments.reference, "-P", "-c", REFERENCE], input=job, stdout=subprocess.PIPE, text=True, check=True
    )
    reference = json.loads(run.stdout.splitlines()[-1])
    print(f"theirs: {tokens / reference['seconds']:.0f}; ours is {reference['seconds'] / seconds:.2f} times as fast")
    counts = [agreement(mine, labels) for (mine, _, _), labels in zip(results, reference["labels"], strict=True)]
    agreed, total = map(sum, zip(*counts, strict=True))
    print(f"decisions agree on {agreed} of {total} words: {agreed / total:.1%}")
    print("by text:", " ".join(f"{same / of:.0%}" for same, of in counts))


if __name__ == "__main__":
    main()
