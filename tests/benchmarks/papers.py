"""The papers' taggers beside their peers, file to file. docs/results.md has the method.

python tests/benchmarks/papers.py WORK PAPERS --peers PYTHON [PART...]

PAPERS is where examples/papers/Makefile has left news.conll, id.bin and charlm.
"""

import gzip
import re
import statistics
import sys
from pathlib import Path

from measure import BENCHMARK, DATA, ROOT, ours, race, read_made_options, report, run, run_parts

sys.path.insert(0, str(ROOT))

TRAIN, DEV = BENCHMARK / "train.txt", BENCHMARK / "dev.txt"


def peer(name, *arguments):
    return [options.peers, Path(__file__).parent / f"peers/{name}_peer.py", *arguments]


def sample(words):
    """Spread evenly over the news, in the benchmark's three columns."""
    text = (options.papers / "news.conll").read_text("utf-8").strip()
    sentences = [own.split("\n") for own in text.split("\n\n")][:: text.count("\n") // words]
    path = options.work / f"news-{words}.conll"
    path.write_text("".join(" X O\n".join([*own, "\n"]) for own in sentences), "utf-8")
    return path, sum(map(len, sentences))


def lstm():
    from idtools.formats.vectors import read_vectors

    vectors, text = read_vectors(options.papers / "id.bin"), options.work / "id.vec"
    rows = (
        f"{w} {' '.join(map(str, r))}\n"
        for w, r in zip(vectors.words, vectors.table.tolist(), strict=True)
    )
    text.write_text("{} {}\n".format(*vectors.table.shape) + "".join(rows), "utf-8")
    charlm, output = options.papers / "charlm", options.work / "out"
    mine, theirs = options.work / "lstm", options.work / "flair"

    stack = ["--embed", f"vectors={options.papers / 'id.bin'}", "--embed", f"charlm={charlm}"]
    given = ["-v", "--arch", "bilstm-crf", "--epochs", 4, "--batch-size", 660, "--dev", DEV]
    log = run(ours("train", "-o", mine, *given, *stack, TRAIN)).stderr
    epochs = [float(own) for own in re.findall(r"([\d.]+) s$", log, re.MULTILINE)][1:]
    log = run(peer("flair_lstm", "train", TRAIN, theirs, text, charlm)).stdout
    peers = [float(own) for own in log.split()[-3:]]
    print(f"  id-train's later epochs, with the dev pass: {epochs}")
    print(
        f"  Flair's, without: {peers}: {statistics.mean(peers) / statistics.mean(epochs):.1f} times"
    )

    source, words = sample(100_000)
    commands = {"id-tag": ours("tag", "-m", mine, source, "-o", output)}
    for size in (32, 128):
        commands[f"Flair, batches of {size}"] = peer(
            "flair_lstm", "tag", theirs, source, output, size
        )
    report(race(commands, options.repeats), words)


def crf():
    corpus, output = options.work / "pos.conll", options.work / "out"
    rows = gzip.decompress((DATA / "pos/idn-tagged-corpus/train.01.tsv.gz").read_bytes()).decode()
    corpus.write_text(rows.replace(" ", "_").replace("\t", " "), "utf-8")
    source, words = sample(1_000_000)
    for name, gold in ("23 POS tags", corpus), ("7 entity tags", TRAIN):
        mine, theirs = options.work / "crf", options.work / "crfsuite.model"
        run(ours("train", "-o", mine, "--arch", "crf", gold))
        run(peer("template", "train", gold, theirs))
        commands = {
            f"id-tag, {name}": ours("tag", "-m", mine, source, "-o", output),
            "id-tag --threads 1": ours("tag", "--threads", 1, "-m", mine, source, "-o", output),
            "CRFsuite, one process": peer("template", "tag", theirs, source, output, 1),
            "CRFsuite, two processes": peer("template", "tag", theirs, source, output, 2),
        }
        report(race(commands, options.repeats), words)


PARTS = {part.__name__: part for part in (lstm, crf)}

if __name__ == "__main__":
    options = read_made_options(__doc__, "papers", PARTS)
    run_parts(PARTS, options.parts)
