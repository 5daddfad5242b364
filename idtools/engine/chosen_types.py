"""A tagger that shows only some of its types, as `--types` asks."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from idtools.core.arrays import Array
from idtools.core.decoder import LEAST_SCORE, Decoder
from idtools.core.errors import listed, quoted
from idtools.core.schemes import SCHEMES
from idtools.core.tags import OUTSIDE, Tags, join_tag, split_tag
from idtools.engine.tagger import HIDDEN_POS_TAG, AnyBlock, Prediction, Tagger, WrappingTagger
from idtools.formats.model_folder import Manifest

ALL = "all"
_BIO_PREFIXES = {"S": "B", "U": "B", "E": "I", "L": "I"}


class UnknownType(ValueError):
    """The user named a type that the model does not have."""


def choose_types(manifest: Manifest, names: Sequence[str] | None) -> list[str]:
    """Return the model's types that are named, in any letter case. None means its default ones."""
    if names is None:
        return manifest.default_types
    # `join` raises the TypeError for what is no string.
    wanted = {name.casefold(): name for name in map(str.strip, ",".join(names).split(",")) if name}
    known = {type_.casefold(): type_ for type_ in manifest.types}
    unknown = [name for key, name in wanted.items() if key not in known and key != ALL]
    if unknown or not wanted:
        cause = f"the model has no type {quoted(unknown[0])}" if unknown else "no type is named"
        raise UnknownType(f"{cause}: give {ALL}, or some of {listed(manifest.types, 100)}")
    return [type_ for key, type_ in known.items() if key in wanted or ALL in wanted]


class WithChosenTypes(WrappingTagger):
    """It finds every type and then hides some, so that `Piala Asia` never becomes a place."""

    def __init__(self, tagger: Tagger, types: Sequence[str], in_bio: bool) -> None:
        super().__init__(tagger)
        self.types = list(types)
        if tagger.scheme:
            self.scheme = SCHEMES["bio"] if in_bio else tagger.scheme
            prefixes = _BIO_PREFIXES if in_bio else {}
            shown = [
                join_tag(prefixes.get(prefix, prefix), type_) if type_ in types else OUTSIDE
                for prefix, type_ in map(split_tag, tagger.labels)
            ]
        else:
            shown = [label if label in types else HIDDEN_POS_TAG for label in tagger.labels]
        merged = Tags.of(shown)
        self.labels, self._merged_ids = list(merged.names), merged.ids
        self._is_blank = np.isin(shown, [OUTSIDE if self.scheme else HIDDEN_POS_TAG])
        self.decoder = Decoder.of_scheme(self.labels, self.scheme)

    def emissions(self, blocks: Iterable[AnyBlock]) -> Iterator[tuple[AnyBlock, Array]]:
        """Yield the log probability of each shown label, for an ensemble or a student."""
        order = self._merged_ids.argsort(kind="stable")
        firsts = self._merged_ids[order].searchsorted(np.arange(len(self.labels)))
        for block, emissions in self._inner.emissions(blocks):
            marginals = self._inner.decoder.log_marginals(emissions, block.bounds)
            merged = np.logaddexp.reduceat(marginals[:, order], firsts, axis=1)
            yield block, merged.clip(min=LEAST_SCORE).astype(np.float32)

    def tag_blocks(
        self, blocks: Iterable[AnyBlock], confidence: bool = False
    ) -> Iterator[tuple[AnyBlock, Prediction]]:
        if not confidence:
            for block, prediction in self._inner.tag_blocks(blocks):
                path = self._merged_ids[prediction.tags.ids]
                yield block, Prediction(Tags(self.labels, path), None)
            return
        decoder = self._inner.decoder
        for block, emissions in self._inner.emissions(blocks):
            path = decoder.best_paths(emissions, block.bounds)
            certainty = decoder.confidence(emissions, block.bounds, path, merged=self._is_blank)
            yield block, Prediction(Tags(self.labels, self._merged_ids[path]), certainty)
