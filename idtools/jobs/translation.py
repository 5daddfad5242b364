"""What id-translate does to each block: word by word, or through a model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from idtools.core.arrays import Array, bounds_of
from idtools.core.spans import Spans
from idtools.core.tags import Tags
from idtools.formats.fresh import render_columns, render_lines
from idtools.formats.sides import Side, untokenised
from idtools.formats.writer import as_text
from idtools.jobs.labels import Labels
from idtools.transfer.protection import protect, restore
from idtools.transfer.words import WordTranslator, carried

Model = Callable[[Sequence[str]], list[str | None]]


def _rendered(
    tokens: list[str], tags: Tags | None, bounds: Array, origins: list[int | None], as_lines: bool
) -> str:
    return (
        render_lines(tokens, bounds) if as_lines else render_columns(tokens, tags, bounds, origins)
    )


@dataclass
class WordByWord:
    translator: WordTranslator
    labels: Labels
    as_lines: bool

    def __call__(self, side: Side) -> str:
        found = self.labels.read(side.table)
        if isinstance(found, Spans):
            tokens, counts = self.translator(side.table, found)
            tags: Tags | None = carried(found, counts).write(self.labels.scheme)
        else:
            tokens, counts = self.translator(side.table, None)
            tags = Tags(found.names, np.repeat(found.ids, counts)) if found else None
        return _rendered(tokens, tags, bounds_of(counts)[side.bounds], side.origins, self.as_lines)

    def report(self) -> str | None:
        return str(self.translator.coverage) if self.translator.coverage.unchanged else None


@dataclass
class ThroughModel:
    """Sentences come out as they came, under their translation."""

    model: Model
    as_lines: bool
    sentences: int = 0
    failed: int = 0
    lost: int = 0

    def _translate(self, texts: Sequence[str]) -> list[str | None]:
        translations = self.model(texts)
        self.sentences += len(texts)
        self.failed += translations.count(None)
        return translations

    def __call__(self, side: Side) -> str:
        found = self._translate([sentence.written for sentence in side.sentences])
        texts = [text or "" for text in found]
        if self.as_lines:
            return as_text(texts)
        dropped = {number for number, text in enumerate(found) if text is None}
        return side.with_notes(dropped, translation=texts, alignment=None)

    def report(self) -> str | None:
        causes = [
            *[f"{self.failed:,} where the model looped or said nothing"] * bool(self.failed),
            *[f"{self.lost:,} where a placeholder did not come back once"] * bool(self.lost),
        ]
        total = f"dropped {self.failed + self.lost:,} of {self.sentences:,} sentences"
        return f"{total}: {', '.join(causes)}" if causes else None


@dataclass(kw_only=True)
class BehindPlaceholders(ThroughModel):
    """Translations come out with the tags."""

    labels: Labels
    names: WordTranslator

    def __call__(self, side: Side) -> str:
        found = self.labels.read(side.table)
        spans = found.by_sentence(side.bounds) if isinstance(found, Spans) else []
        texts, hidden = [], []
        for number, sentence in enumerate(side.sentences):
            shown, own = protect(sentence.tokens, spans[number] if spans else [])
            texts.append(untokenised(shown))
            hidden.append([(sentence.tokens[start:stop], type_) for start, stop, type_ in own])
        flat = [name for own in hidden for name in own]
        renamed = iter(self.names.names([" ".join(own) for own, _ in flat], [t for _, t in flat]))
        hidden = [
            [(new or words, type_) for (words, type_), new in zip(own, renamed, strict=False)]
            for own in hidden
        ]

        translations = self._translate(texts)
        restored = restore(translations, hidden)
        self.lost += restored.count(None) - translations.count(None)
        sentences = [own or ([], []) for own in restored]
        bounds = bounds_of([len(tokens) for tokens, _ in sentences])
        tags = Spans.of([own for _, own in sentences], bounds).write(self.labels.scheme)
        origins = [
            origin if own else None for origin, own in zip(side.origins, restored, strict=True)
        ]
        tokens = [token for own, _ in sentences for token in own]
        return _rendered(tokens, tags, bounds, origins, self.as_lines)
