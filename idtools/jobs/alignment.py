"""Links for sentence pairs that have none."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from idtools.core.errors import DataError, require_extra, require_neural
from idtools.core.links import Aligner, Links
from idtools.engine.placement import Placement
from idtools.formats.parallel import Pairs
from idtools.formats.sides import Sentence, spaced_words
from idtools.jobs.models import use_writable_hub_cache
from idtools.transfer import eflomal
from idtools.transfer.symmetrise import symmetrise

_MAX_WORDS = {"embed": 10_000, "eflomal": eflomal.MAX_WORDS}
_SYMMETRY = {"embed": "intersection", "eflomal": "grow-diag-final-and"}


@dataclass(frozen=True)
class Alignment:
    method: str
    encoder: str | None
    layer: int | None
    symmetry: str | None
    placement: Placement
    counts_spaces: bool = False  # in text, as a Pharaoh file does

    @cached_property
    def _aligner(self) -> Aligner:
        if self.method == "eflomal":
            require_extra("eflomal", ["eflomal"], "--method eflomal")
            return eflomal.align_with_eflomal
        require_neural("alignment by an encoder")
        use_writable_hub_cache()
        from idtools.engine.aligner import EmbeddingAligner

        return EmbeddingAligner(self.encoder, self.layer, self.placement)

    def _words(self, sentences: list[Sentence], is_text: bool, name: str) -> list[list[str]]:
        by_spaces = is_text and self.counts_spaces
        found = [spaced_words(own.text or "") if by_spaces else own.tokens for own in sentences]
        for words, sentence in zip(found, sentences, strict=True):
            if len(words) > (limit := _MAX_WORDS[self.method]):
                cause = (
                    f"a sentence of {len(words):,} words, over {self.method}'s limit of {limit:,}"
                )
                raise DataError(cause, name, sentence.line)
        return found

    def _together(self, blocks: list[Pairs]) -> Iterator[Pairs]:
        sources, targets = [], []
        for pairs in blocks:
            side = pairs.source
            sources += self._words(side.sentences, side.texts is not None, side.table.source)
            targets += self._words(pairs.targets, pairs.is_target_text, pairs.target_name)
        both = self._aligner(sources, targets) if sources else (Links.of([]), Links.of([]))
        links, first = symmetrise(*both, len(sources), self.symmetry or _SYMMETRY[self.method]), 0
        for pairs in blocks:
            yield replace(pairs, links=links.between(first, first := first + len(pairs.targets)))

    def __call__(self, parallel: Iterable[Pairs]) -> Iterator[Pairs]:
        """eflomal learns from the whole corpus, so it holds it all."""
        if self.method == "eflomal":
            yield from self._together(list(parallel))
            return
        for pairs in parallel:
            yield from self._together([pairs])
