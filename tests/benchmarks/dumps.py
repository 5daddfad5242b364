"""Raw news dumps, file to file. docs/results.md has the method.

python tests/benchmarks/dumps.py WORK --peers PYTHON [PART...]
"""

import csv
import gzip
import itertools
import json
import random
import re
import shutil
import statistics
from functools import cache

from measure import BENCHMARK, DATA, ours, peer_script, race, read_options, report, run, run_parts

from idtools.core.tokenizer import Tokenized
from idtools.formats.reader import Reader


def spacy(*arguments):
    script = peer_script(options.peers, "spacy", *arguments, "--no-torch")
    return ["env", "OMP_NUM_THREADS=1", *script]


@cache
def articles():
    """The dumps' articles as they were scraped, none twice, each with its number of words."""
    paths = [path for path in sorted((DATA / "news/dumps").iterdir()) if "cut-off" not in path.name]
    blocks = (block for path in paths for block in Reader().open(str(path)).read(None))
    texts = list(dict.fromkeys(text for block in blocks for text in block.located.texts))
    random.Random(0).shuffle(texts)
    return [(text, Tokenized([text]).size) for text in texts]


def write_dump(path, words):
    """A file of about that many words, in the format that its name says, and the exact number."""
    records, written, name = [], 0, path.name
    for text, size in itertools.cycle(articles()):
        records.append({"id": len(records), "content": text})
        if (written := written + size) >= words:
            break
    suffix = name.removesuffix(".gz").rpartition(".")[2]
    opener = gzip.open if name.endswith(".gz") else open
    with opener(path, "wt", encoding="utf-8", newline="") as file:
        if suffix == "json":
            json.dump(records, file)
        elif suffix == "jsonl":
            file.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
        elif suffix == "txt":
            file.writelines(record["content"] + "\n" for record in records)
        else:
            rows = csv.DictWriter(file, records[0], delimiter="," if suffix == "csv" else "\t")
            rows.writeheader()
            rows.writerows(records)
    return path, written


def entities():
    (source, words), output = (
        write_dump(options.work / "news.jsonl", 1_000_000),
        options.work / "out",
    )
    columns, model = options.work / "news.conll", options.work / "spacy"
    tokens = re.sub(r"(?m)^# .*\n", "", run(ours("tokenize", source)).stdout)
    columns.write_text(re.sub(r"(?m)(?<=.)$", " X O", tokens), "utf-8")
    run(spacy("train", BENCHMARK / "train.txt", model, 1))
    own = {
        "id-tag, JSONL": ours("tag", source, "-o", output),
        "id-tag, the same words in columns": ours("tag", columns, "-o", output),
    }
    peers = {f"spaCy, {n} process(es)": spacy("entities", model, source, output, n) for n in (1, 2)}
    report(race(own, 9) | race(peers, 1), words)


def tokens():
    (source, words), output = (
        write_dump(options.work / "news.jsonl", 1_000_000),
        options.work / "out",
    )
    commands = {
        "id-tokenize": ours("tokenize", source, "-o", output),
        **{f"spaCy, {n} process(es)": spacy("tokenize", source, output, n) for n in (1, 2)},
    }
    report(race(commands, 3), words)


def scaling():
    for suffix in ("txt", "jsonl", "jsonl.gz", "json", "csv", "tsv"):
        cells = []
        for size in (1_000_000, 10_000_000):
            source, words = write_dump(options.work / f"scaling.{suffix}", size)
            runs = [run(ours("tag", source, "-o", options.work / "out")) for _ in range(3)]
            seconds = statistics.median(own.seconds for own in runs)
            peak = max(own.megabytes for own in runs)
            cells.append(f"{words:10,} words {seconds:5.2f} s {peak:4.0f} MB")
        print(f"  {suffix:9}", *cells)


def batch():
    """Twenty gzipped dumps, and then many small ones."""
    from distributed import LocalCluster

    inputs, outputs = options.work / "dumps", options.work / "tagged"
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        for files, size in ((20, 1_000_000), (1000, 2000)):
            shutil.rmtree(inputs, ignore_errors=True)
            inputs.mkdir()
            source, words = write_dump(options.work / "one.jsonl.gz", size)
            for number in range(files):
                shutil.copy(source, inputs / f"{number}.jsonl.gz")
            command = ours("tag", "--out-dir", outputs, inputs)
            for extra in (
                ["--threads", 1],
                [],
                ["--jobs", 2],
                ["--scheduler", cluster.scheduler_address],
            ):
                shutil.rmtree(outputs, ignore_errors=True)
                seconds, name = run([*command, *extra]).seconds, " ".join(map(str, extra))[:11]
                rate = files * words / seconds
                print(f"  {files} files, {name:12} {seconds:6.2f} s {rate:10,.0f} words/s")
            ratio = (outputs / "0.jsonl").stat().st_size / words
            print(f"  nothing to do: {run(command).seconds:.2f} s; {ratio:.1f} bytes out a word")


PARTS = {part.__name__: part for part in (entities, tokens, scaling, batch)}

if __name__ == "__main__":
    options = read_options(__doc__, PARTS)
    run_parts(PARTS, options.parts)
