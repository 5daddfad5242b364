"""What id-translate does to each block: word by word, or through a model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from idtools.core.arrays import bounds_of
from idtools.core.block import Block
from idtools.core.spans import Spans
from idtools.core.tags import Tags
from idtools.formats.fresh import render_columns
from idtools.formats.sides import Side, untokenised
from idtools.formats.writer import as_text, render_sentences
from idtools.jobs.drops import Drops
from idtools.jobs.labels import Labels
from idtools.transfer.protection import protect, restore
from idtools.transfer.words import WordTranslator, carried

Model = Callable[[Sequence[str]], list[str | None]]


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
        bounds = bounds_of(counts)[side.bounds]
        if self.as_lines:
            return render_sentences(Block(tokens, bounds))
        return render_columns(tokens, tags, bounds, side)

    def report(self) -> str | None:
        return str(self.translator.coverage) if self.translator.coverage.unchanged else None


@dataclass
class ThroughModel:
    """Sentences come out as they came, under their translation."""

    model: Model
    as_lines: bool
    drops: Drops = field(default_factory=Drops)

    def _translate(self, texts: Sequence[str]) -> list[str | None]:
        translations = self.model(texts)
        self.drops.sentences += len(texts)
        self.drops.causes["where the model looped or said nothing"] += translations.count(None)
        return translations

    def __call__(self, side: Side) -> str:
        found = self._translate([sentence.written for sentence in side.sentences])
        texts = [text or "" for text in found]
        if self.as_lines:
            return as_text(texts)
        dropped = {number for number, text in enumerate(found) if text is None}
        return side.with_notes(dropped, translation=texts, alignment=None)

    def report(self) -> str | None:
        return self.drops.report()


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
        lost = restored.count(None) - translations.count(None)
        self.drops.causes["where a placeholder did not come back once"] += lost
        sentences = [own or ([], []) for own in restored]
        tokens = [token for own, _ in sentences for token in own]
        bounds = bounds_of([len(own) for own, _ in sentences])
        if self.as_lines:
            return render_sentences(Block(tokens, bounds))
        tags = Spans.of([own for _, own in sentences], bounds).write(self.labels.scheme)
        dropped = {number for number, own in enumerate(restored) if not own}
        return render_columns(tokens, tags, bounds, side, dropped)
