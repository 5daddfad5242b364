"""Print the Indonesian text of the corpus folder, a token a line, for a teacher to label.

    python news_text.py DATA HELD_OUT...

A sentence is left out if it repeats another, or shares eight words in a row with a held-out
file. That catches the reworded copies that `id-convert --exclude` rightly lets through.
"""

import csv
import json
import re
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from xopen import xopen

from idtools.core.overlap import sentence_key
from idtools.core.tokenizer import Tokenized
from idtools.formats.reader import Reader

SHARED_WORDS = 8
TEXT_FIELDS = {"content", "text", "berita", "body_text", "summary", "title", "judul", "headline"}
# The parallel corpora that are news or close to it.
PARALLEL = ("bppt-eco", "bppt-int", "bppt-sci", "bppt-spo", "bbc", "news-valid", "ausaid")
WORD = re.compile(r"[^\W_]+")


def dump_texts(path: Path) -> Iterator[str]:
    with xopen(path, encoding="utf-8-sig", newline="") as file:
        records = json.load(file) if ".json" in path.suffixes else list(csv.DictReader(file))
    for record in records:
        for field, text in record.items():
            if str(field).lower() in TEXT_FIELDS and isinstance(text, str):
                yield text


def texts(data: Path) -> Iterator[str]:
    for path in sorted((data / "news/indosum").iterdir()):
        with xopen(path) as file:
            for line in file:
                for paragraph in json.loads(line)["paragraphs"]:
                    yield from map(" ".join, paragraph)
    for path in sorted(data.glob("news/dumps/*")):
        if path.name != "cut-off.json":
            yield from dump_texts(path)
    for name in PARALLEL:
        with xopen(data / f"parallel/{name}.id.gz") as file:
            yield from file


def runs(text: str) -> set[tuple[str, ...]]:
    words = WORD.findall(text.lower())
    return set(zip(*(words[start:] for start in range(SHARED_WORDS)), strict=False))


def main(data: str, *held_out: str) -> None:
    forbidden: set[tuple[str, ...]] = set()
    for path in held_out:
        for table in Reader().tables(path):
            forbidden.update(*(runs(" ".join(sentence)) for sentence in table.sentences()))
    seen = set()
    remaining = texts(Path(data))
    while some := list(islice(remaining, 1000)):
        for tokens in Tokenized(some).sentences():
            sentence, key = " ".join(tokens), sentence_key(tokens)
            if (
                key not in seen
                and len(WORD.findall(sentence)) > 2
                and forbidden.isdisjoint(runs(sentence))
            ):
                seen.add(key)
                sys.stdout.buffer.write(("\n".join(tokens) + "\n\n").encode())


if __name__ == "__main__":
    main(*sys.argv[1:])
