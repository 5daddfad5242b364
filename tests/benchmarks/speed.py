"""Whole processes, file to file, beside their peers. docs/results.md has the method.

python tests/benchmarks/speed.py WORK --peers PYTHON [PART...]
"""

import itertools
import re
import statistics
import string
import sys
from functools import cache

from measure import (
    BENCHMARK,
    DATA,
    ROOT,
    ours,
    peer_script,
    race,
    read_options,
    report,
    run,
    run_parts,
)

TRAIN, DEV = BENCHMARK / "train.txt", BENCHMARK / "dev.txt"


def peer(name, *arguments):
    return peer_script(options.peers, name, *arguments)


@cache
def news():
    """Sentences of news, none of them twice, each as its tokens."""
    text = run([sys.executable, ROOT / "examples/news_text.py", DATA]).stdout
    return [sentence.split("\n") for sentence in text.strip().split("\n\n")]


def write_words(name, sentences, words):
    """A file of about that many words, in the benchmark's three columns, and the exact number."""
    path, written = options.work / name, 0
    with path.open("w", encoding="utf-8") as file:
        for sentence in sentences:
            file.write("".join(f"{token} X O\n" for token in sentence) + "\n")
            written += len(sentence)
            if written >= words:
                break
    return path, written


def sample(words):
    """Spread evenly over the sources."""
    step = sum(map(len, news())) // words
    return write_words(f"news-{words}.conll", news()[::step], words)


def bundled():
    source, words = sample(1_000_000)
    model, output = options.work / "crfsuite.model", options.work / "out"
    run(peer("crfsuite", "train", TRAIN, model))
    commands = {
        "id-tag": ours("tag", "-m", "ner", source, "-o", output),
        "id-tag --threads 1": ours("tag", "-m", "ner", "--threads", 1, source, "-o", output),
        "id-tag --confidence": ours("tag", "-m", "ner", "--confidence", source, "-o", output),
        "CRFsuite, one process": peer("crfsuite", "tag", model, source, output, 1),
        "CRFsuite, two processes": peer("crfsuite", "tag", model, source, output, 2),
    }
    report(race(commands, 5), words)


def startup():
    model = options.work / "spacy"
    run(peer("spacy", "train", TRAIN, model))
    commands = {
        "id-tag": ours("tag", "-m", "ner"),
        "spaCy, with torch installed": peer("spacy", "tag", model),
        "spaCy, without torch": peer("spacy", "tag", model, "--no-torch"),
        "python -c 'import numpy'": [sys.executable, "-c", "import numpy"],
    }
    seconds = race(commands, 9, "Joko Widodo tiba di Bogor.\n")
    for name, time in seconds.items():
        print(f"  {name:52} {time:7.3f} s, {time / seconds['id-tag']:5.1f} times id-tag's")


def memory():
    endings = map("".join, itertools.product(string.ascii_lowercase, repeat=5))
    for words in (1_000_000, 10_000_000):
        sentences = (
            [token + next(endings) if place % 2 else token for place, token in enumerate(sentence)]
            for sentence in itertools.cycle(news())
        )
        source, words = write_words("new-types.conll", sentences, words)
        found = run(ours("tag", "-m", "ner", source, "-o", options.work / "out"))
        print(f"  {words:10,} words, half new: {found.megabytes:4.0f} MB in {found.seconds:.1f} s")


def training():
    arguments = ["-v", "--seed", options.seed, "-o", options.work / "model", "--dev", DEV, TRAIN]
    log = run(ours("train", *arguments)).stderr
    epochs = [float(seconds) for seconds in re.findall(r"([\d.]+) s$", log, re.MULTILINE)]
    mean = statistics.mean(epochs)
    print(
        f"  id-train, with its dev pass and checkpoint: {mean:.1f} s an epoch, the mean of {epochs}"
    )
    for batch, precision in [setting.split(",") for setting in options.flair]:
        seconds = float(
            run(peer("flair", TRAIN, options.work / "flair", batch, precision)).stdout.split()[-1]
        )
        print(
            f"  Flair, batches of {batch}, {precision}, without either: "
            f"{seconds:.1f} s, {seconds / mean:.1f} times ours"
        )


PARTS = {part.__name__: part for part in (bundled, startup, memory, training)}

if __name__ == "__main__":
    options = read_options(
        __doc__,
        PARTS,
        ("--flair", {"nargs": "+", "default": ["32,bf16"], "help": "batch sizes and precisions"}),
        ("--seed", {"default": 1, "help": "for `training`"}),
    )
    run_parts(PARTS, options.parts)
