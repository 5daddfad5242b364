"""The raw text of the corpus folder, and a test for text that leaks a held-out sentence."""

import csv
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from xopen import xopen

from idtools.core.overlap import sentence_key
from idtools.formats.reader import Reader

SHARED_WORDS = 8
SHORTEST_LEAKED_ARTICLE = 30  # in runs of words that it shares with a held-out file
TEXT_FIELDS = {"content", "text", "berita", "body_text", "summary", "title", "judul", "headline"}
# The parallel corpora that are news or close to it.
NEWS_PAIRS = ("bppt-eco", "bppt-int", "bppt-sci", "bppt-spo", "bbc", "news-valid", "ausaid")
WORD = re.compile(r"[^\W_]+")


def dumps(data: Path) -> list[Path]:
    return sorted(path for path in data.glob("news/dumps/*") if path.name != "cut-off.json")


def articles_in(path: Path) -> Iterator[str]:
    """Yield the texts of one file. In IndoSum's, each sentence is a line."""
    with xopen(path, encoding="utf-8-sig", newline="") as file:
        if ".id" in path.suffixes:
            yield from map(str.strip, file)
            return
        if ".csv" in path.suffixes:
            records = csv.DictReader(file)
        else:
            records = json.load(file) if ".json" in path.suffixes else map(json.loads, file)
        for record in records:
            if path.parent.name == "indosum":
                yield "\n".join(" ".join(words) for part in record["paragraphs"] for words in part)
                continue
            for field, text in record.items():
                if str(field).lower() in TEXT_FIELDS and isinstance(text, str):
                    yield text


def _runs(tokens: list[str]) -> set[tuple[str, ...]]:
    words = WORD.findall(" ".join(tokens).lower())
    return set(zip(*(words[start:] for start in range(SHARED_WORDS)), strict=False))


class Leaks:
    """Finds reworded copies of held-out sentences, which `id-convert --exclude` lets through."""

    def __init__(self, held_out: Iterable[Path]) -> None:
        tables = (table for path in held_out for table in Reader().tables(str(path)))
        sentences = [tokens for table in tables for tokens in table.sentences()]
        self._sentence_keys = set(map(sentence_key, sentences))
        self._runs = set().union(*map(_runs, sentences))

    def shared_runs(self, tokens: list[str]) -> int:
        """Count the runs of eight words that a sentence shares with the held-out files."""
        return len(self._runs & _runs(tokens))

    def safe_sentences(self, article: list[list[str]]) -> list[list[str]]:
        """Return the sentences that leak nothing, or none if the article itself is held out."""
        shared = list(map(self.shared_runs, article))
        if sum(shared) >= SHORTEST_LEAKED_ARTICLE:
            return []
        return [
            tokens
            for tokens, count in zip(article, shared, strict=True)
            if not count and sentence_key(tokens) not in self._sentence_keys
        ]
