"""Varying a sentence's names, punctuation and case, as news does, while its labels stay true."""

from collections import defaultdict
from itertools import count, groupby
from random import Random
from typing import NamedTuple

import numpy as np

from idtools.core.arrays import bounds_of, ranges
from idtools.core.spans import Spans
from idtools.core.tags import OUTSIDE, Tags
from idtools.training.examples import Examples, Targets
from idtools.training.headlines import PREPOSITIONS, Verbs, headline
from idtools.training.recipe import Recipe

_QUOTE_PAIRS = (('"', '"'), ('"', '"'), ("\u201c", "\u201d"), ("'", "'"), ("``", "''"))
_QUOTES = frozenset(mark for pair in _QUOTE_PAIRS for mark in pair)
_SMALL_WORDS = frozenset("dan di ke dari yang untuk pada dengan atau dalam".split())
_NO_SPAN = -1
_PLACE_FAVOUR = 6
_CAPITALS_SHARE = 0.55  # of recased sentences, in upper case or a headline's


class Word(NamedTuple):
    text: str
    row: int
    span: int  # the words of one entity share a number


Sentence = list[Word]


def split_brackets(words: Sentence) -> Sentence:
    """`(KPK)` to `( KPK )`. A bracket is part of a name only if the name goes on beyond it."""
    result: Sentence = []
    opened_in = _NO_SPAN
    for place, word in enumerate(words):
        core = word.text.removeprefix("(").removesuffix(")")
        if not core:
            result.append(word)
            continue
        if word.text[0] == "(":
            opened_in = word.span if result and result[-1].span == word.span else _NO_SPAN
            result.append(Word("(", word.row, opened_in))
        result.append(word._replace(text=core))
        if word.text[-1] == ")":
            goes_on = place + 1 < len(words) and words[place + 1].span == word.span
            inside = goes_on or opened_in == word.span
            result.append(Word(")", word.row, word.span if inside else _NO_SPAN))
    return result


def glue_brackets(words: Sentence) -> Sentence:
    """`( KPK )` to `(KPK)`."""
    result: Sentence = []
    for word in words:
        if result and result[-1].text == "(":
            result[-1] = word._replace(text="(" + word.text)
        elif result and word.text == ")":
            result[-1] = result[-1]._replace(text=result[-1].text + ")")
        else:
            result.append(word)
    return result


def add_quotes(words: Sentence, random: Random) -> Sentence:
    """Around reported speech, or around a few words, and never across the edge of a name."""
    edges = [
        place
        for place in range(len(words) + 1)
        if place in (0, len(words))
        or words[place].span == _NO_SPAN
        or words[place].span != words[place - 1].span
    ]
    commas = [place for place in edges[1:] if words[place - 1].text == ","]
    if commas and random.random() < 0.5:
        start, stop = 0, random.choice(commas)
    else:
        names = [at for at, place in enumerate(edges[:-1]) if words[place].span != _NO_SPAN]
        at = (
            random.choice(names)
            if names and random.random() < 0.5
            else random.randrange(len(edges) - 1)
        )
        start, stop = edges[at], edges[min(at + random.choice((1, 1, 2, 3)), len(edges) - 1)]
    opening, closing = (Word(mark, 0, _NO_SPAN) for mark in random.choice(_QUOTE_PAIRS))
    return [*words[:start], opening, *words[start:stop], closing, *words[stop:]]


def drop_address_commas(words: Sentence) -> Sentence:
    """`di Kemayoran, Jakarta` to `di Kemayoran Jakarta`, which is still two places."""
    result: Sentence = []
    in_address = False
    for place, word in enumerate(words):
        if word.span == _NO_SPAN:
            joins = in_address and word.text == "," and words[place - 1].span != _NO_SPAN
            if joins and place + 1 < len(words) and words[place + 1].span != _NO_SPAN:
                continue
            in_address = word.text in PREPOSITIONS
        result.append(word)
    return result


def _vary_punctuation(words: Sentence, random: Random) -> Sentence:
    words = drop_address_commas(words)
    texts = {word.text for word in words}
    words = glue_brackets(words) if "(" in texts else split_brackets(words)
    if not _QUOTES.isdisjoint(texts):
        return [word for word in words if word.text not in _QUOTES] or words
    return add_quotes(words, random) if random.random() < 0.3 else words


def _headlines(words: Sentence, verbs: Verbs, rate: float, random: Random) -> list[Sentence]:
    """None or one. Few sentences give a place as the object, so those that may are favoured."""
    in_name = [word.span != _NO_SPAN for word in words]
    has_place = any(
        named and word.text in PREPOSITIONS for word, named in zip(words, in_name[1:], strict=False)
    )
    if random.random() >= rate * (_PLACE_FAVOUR if has_place else 1):
        return []
    kept = headline([word.text for word in words], in_name, verbs, random)
    texts = _vary_case([text for _, text in kept], random, _CAPITALS_SHARE)
    short = [words[at]._replace(text=text) for (at, _), text in zip(kept, texts, strict=True)]
    return [short] if short else []


def _vary_case(texts: list[str], random: Random, styles: float = 1) -> list[str]:
    """Upper case, a headline's, lower case, or lower case as a phone's keyboard leaves it."""
    style = random.random() * styles
    if style < 0.3:
        return [text.upper() for text in texts]
    if style < _CAPITALS_SHARE:
        small = _SMALL_WORDS if random.random() < 0.7 else ()
        return [text if text in small else text[:1].upper() + text[1:] for text in texts]
    lowered = [text.lower() for text in texts]
    return lowered if style < 0.92 else [lowered[0].capitalize(), *lowered[1:]]


class _Names:
    """The entities of some examples, to be drawn by type."""

    def __init__(self, words: list[Word], spans: Spans) -> None:
        self.types: list[int] = spans.types.ids.tolist()  # by span number, which swaps add to
        self._numbers = count(len(self.types))
        self._mentions: dict[int, dict[tuple[str, ...], Sentence]] = defaultdict(dict)
        for type_, start, stop in zip(
            self.types, spans.starts.tolist(), spans.stops.tolist(), strict=True
        ):
            mention = words[start:stop]
            self._mentions[type_][tuple(word.text for word in mention)] = mention
        # Each distinct name once, so that rare ones come up as often as the president's.
        self._distinct = {type_: list(found.values()) for type_, found in self._mentions.items()}

    def swap(self, words: Sentence, rate: float, random: Random) -> Sentence:
        result: Sentence = []
        for span, group in groupby(words, lambda word: word.span):
            if span == _NO_SPAN or random.random() >= rate:
                result += group
            else:
                number, type_ = next(self._numbers), self.types[span]
                self.types.append(type_)
                result += [
                    word._replace(span=number) for word in random.choice(self._distinct[type_])
                ]
        return result


def _vary_words(examples: Examples, targets: Targets, recipe: Recipe, random: Random) -> Examples:
    """The changes that add, drop or replace words, which only span tags can follow."""
    assert targets.scheme
    spans = examples.spans(targets)
    numbers = np.full(len(examples.tokens), _NO_SPAN)
    numbers[ranges(spans.starts, spans.stops)] = np.repeat(
        np.arange(len(spans.starts)), spans.stops - spans.starts
    )
    words = list(map(Word, examples.tokens, examples.rows.tolist(), numbers.tolist()))
    names = _Names(words, spans)
    verbs = Verbs(set(examples.tokens) if recipe.headline_rate else set())
    sentences = []
    for sentence in examples.split(words):
        sentence = names.swap(sentence, recipe.swap_rate, random)
        if verbs.roots:
            sentences += _headlines(sentence, verbs, recipe.headline_rate, random)
        if random.random() < recipe.punctuation_rate:
            sentence = _vary_punctuation(sentence, random)
        sentences.append(sentence)

    words = [word for sentence in sentences for word in sentence]
    bounds = bounds_of(list(map(len, sentences)))
    rows, numbers = np.array([word.row for word in words]), np.array([word.span for word in words])
    edges = np.union1d(np.flatnonzero(np.diff(numbers)) + 1, bounds)
    named = numbers[edges[:-1]] != _NO_SPAN
    starts, stops = edges[:-1][named], edges[1:][named]
    types = Tags(spans.types.names, np.array(names.types, int)[numbers[starts]])
    labels = targets.ids_of(Spans(starts, stops, types, bounds).write(targets.scheme))
    # A teacher's doubts are kept wherever its likeliest label still holds.
    rows = np.where(targets.likeliest[rows] == labels, rows, labels)
    return Examples([word.text for word in words], bounds, rows)


def augment(examples: Examples, targets: Targets, recipe: Recipe, random: Random) -> Examples:
    if targets.scheme and (recipe.swap_rate or recipe.punctuation_rate or recipe.headline_rate):
        examples = _vary_words(examples, targets, recipe, random)
    tokens: list[str] = []
    kept = np.ones(len(examples.tokens), bool)
    lengths = []
    outside = targets.labels.index(OUTSIDE) if targets.scheme else None
    for texts, stop in zip(examples.sentences(), examples.bounds[1:].tolist(), strict=True):
        recased = random.random() < recipe.case_rate
        texts = _vary_case(texts, random) if recased else texts
        # Headlines and typed notes have no full stop.
        may_drop = len(texts) > 1 and texts[-1] == "."
        may_drop &= outside in (None, targets.likeliest[examples.rows[stop - 1]])
        if may_drop and random.random() < recipe.punctuation_rate * (1 if recased else 0.2):
            texts, kept[stop - 1] = texts[:-1], False
        tokens += texts
        lengths.append(len(texts))
    return Examples(tokens, bounds_of(lengths), examples.rows[kept])
