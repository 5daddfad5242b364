"""Print the Indonesian text of the corpus folder, a token a line, for a teacher to label.

    python news_text.py DATA HELD_OUT...

A sentence is left out if it repeats another, or shares eight words in a row with a held-out file.
"""

import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from corpus_text import NEWS_PAIRS, WORD, Leaks, articles_in, dumps

from idtools.core.overlap import sentence_key
from idtools.core.tokenizer import Tokenized


def texts(data: Path) -> Iterator[str]:
    for path in sorted((data / "news/indosum").iterdir()):
        for article in articles_in(path):
            yield from article.split("\n")
    for path in [*dumps(data), *(data / f"parallel/{name}.id.gz" for name in NEWS_PAIRS)]:
        yield from articles_in(path)


def main(data: Path, *held_out: Path) -> None:
    leaks, seen = Leaks(held_out), set()
    remaining = texts(data)
    while some := list(islice(remaining, 1000)):
        for tokens in Tokenized(some).sentences():
            key, is_long = sentence_key(tokens), len(WORD.findall(" ".join(tokens))) > 2
            if key not in seen and is_long and not leaks.shared_runs(tokens):
                seen.add(key)
                sys.stdout.buffer.write(("\n".join(tokens) + "\n\n").encode())


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
