"""Print the tokenizer's list of known words, each in its usual letter case.

python word_list.py DATA HELD_OUT... > idtools/presets/indonesian.words
"""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

from corpus_text import Leaks
from prepare import HERE, model_labelled, read_articles, read_jsonl

LEAST_COUNT = 4
WORD = re.compile(r"\b[A-Za-z][A-Za-z0-9]+\b")
SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")
TWO_PARTS = re.compile(r"([A-Z][a-z]{3,}|[A-Z]{3,})([A-Z][a-z]+)")
COMPOUND = re.compile(r"\b[A-Z][A-Za-z]+-[A-Z][A-Za-z]+\b")


def plain_words(texts: Iterable[str]) -> list[str]:
    """Return the words that are common enough, and are not two words that a scraper glued."""
    forms: dict[str, Counter[str]] = defaultdict(Counter)
    pairs: Counter[str] = Counter()
    for text in texts:
        words = WORD.findall(text)
        # Capitals say little at the start of a sentence, or in a headline.
        is_headline = sum(word.islower() for word in words) < len(words) / 2
        for index, word in enumerate(words):
            forms[word.lower()][word] += 0.5 if index == 0 or is_headline else 1
        pairs.update(left + right for left, right in pairwise(words))

    def usual_form(word: str) -> tuple[str, float]:
        counts = forms.get(word, Counter({word: 0}))
        is_common = counts[word] > counts.total() / 3
        return word if is_common else counts.most_common(1)[0][0], counts.total()

    kept = []
    for word in forms:
        form, count = usual_form(word)
        stem, stem_count = usual_form(word.removesuffix("nya"))
        has_clitic = not stem.islower() and len(stem) > 3 and stem_count > 3 * count
        is_glued = not form.islower() and pairs[form] > count
        is_glued |= bool(re.match(r"(?:di|ke|dan|[a-z]{4,}(?<!detik))[A-Z]", form))
        if parts := TWO_PARTS.fullmatch(form):  # `JakartaHarga`, but not `ShopeeFood`
            (_, left_count), (right, _) = (usual_form(part.lower()) for part in parts.groups())
            is_glued |= right.islower() and len(right) > 4 and left_count > 50 * count
            is_glued |= parts[1].isupper() and right.islower() and len(right) > 7
        if count >= LEAST_COUNT and not has_clitic and not is_glued:
            kept.append(form)
    return kept


def compounds(labelled: list[dict]) -> list[str]:
    """Return the hyphenated words that the labels nearly always keep inside one name."""
    whole: Counter[str] = Counter()
    cut: Counter[str] = Counter()
    for record in labelled:
        spans = [(entity["start"], entity["end"]) for entity in record["entities"]]
        for match in COMPOUND.finditer(record["text"]):
            start, end = match.span()
            is_whole = any(first <= start and end <= last for first, last in spans)
            (whole if is_whole else cut)[match[0]] += 1
    return [word for word, count in whole.items() if count > 1 + 3 * cut[word]]


def sentences_of(articles: dict[str, list[str]], leaks: Leaks) -> Iterator[str]:
    """Yield the sentences, cut roughly: the tokenizer would need the list that this makes."""
    for texts in articles.values():
        for text in texts:
            article = [[sentence] for sentence in SENTENCE_END.split(text)]
            yield from (sentence for [sentence] in leaks.safe_sentences(article))


def main(data: Path, *held_out: Path) -> None:
    articles = read_articles(data)
    labelled = read_jsonl(data / "ner/news-10/train.jsonl.gz")
    for path in sorted(HERE.glob("labels-*")):
        labelled += model_labelled(path, articles)
    articles["labelled"] = [record["text"] for record in labelled]
    sentences = dict.fromkeys(sentences_of(articles, Leaks(held_out)))
    print("\n".join(sorted(plain_words(sentences) + compounds(labelled))))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
