"""The tagger: blocks in, tags out, in order. A back end gives it the scores."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np

from idtools.core.arrays import Array
from idtools.core.block import Block
from idtools.core.decoder import Decoder
from idtools.core.errors import ModelError
from idtools.core.schemes import Scheme
from idtools.core.spans import Spans
from idtools.core.tags import Tags
from idtools.formats.model_folder import ModelFolder

if TYPE_CHECKING:
    from idtools.core.located import Located
    from idtools.core.mentions import Mention, Mentions
    from idtools.formats.table import Table

Item = TypeVar("Item", bound=Sized)
AnyBlock = TypeVar("AnyBlock", bound=Block)
Result = TypeVar("Result")
HIDDEN_POS_TAG = "_"  # in place of a tag that --types leaves out
_BLOCK_WORDS = 1 << 15
_BLOCK_CHARACTERS = 1 << 18


class Prediction(NamedTuple):
    tags: Tags
    confidence: Array | None


class Entity(NamedTuple):
    """`sentence[start:stop]` are its tokens."""

    text: str
    type: str
    start: int
    stop: int
    confidence: float


def overlapped(
    blocks: Iterable[AnyBlock], start: Callable[[Block], Callable[[], Result]], ahead: int
) -> Iterator[tuple[AnyBlock, Result]]:
    """Start on blocks `ahead` of the one being finished. An empty one flushes those before it."""
    pending: deque[tuple[AnyBlock, Callable[[], Result]]] = deque()

    def finished(left: int) -> Iterator[tuple[AnyBlock, Result]]:
        while len(pending) > left:
            block, finish = pending.popleft()
            yield block, finish()

    for block in blocks:
        pending.append((block, start(block)))
        yield from finished(ahead if block.size else 0)
    yield from finished(0)


class Labeller(ABC):
    """Whatever gives each word a tag: a model, or lists of names."""

    scheme: Scheme | None  # None for opaque tags

    @abstractmethod
    def tag_blocks(
        self, blocks: Iterable[AnyBlock], confidence: bool = False
    ) -> Iterator[tuple[AnyBlock, Prediction]]: ...

    def spans(self, block: "Located | Table", prediction: Prediction) -> Spans:
        """The entities as a reader wants them, or with a model whose tags mark none, each word."""
        # Imported here, as the tokenizer is, to spare those who tag columns.
        from idtools.core.trimming import trimmed

        if self.scheme:
            return trimmed(Spans.read(prediction.tags, block.bounds), block.encoded)
        tags = prediction.tags
        is_shown = tags.spread([name != HIDDEN_POS_TAG for name in tags.names], bool)
        return Spans.of_words(tags, block.bounds).where(is_shown)

    def mentions(self, block: "Located", prediction: Prediction) -> "Mentions":
        from idtools.core.mentions import find_mentions

        return find_mentions(block, self.spans(block, prediction), prediction.confidence)


class Tagger(Labeller):
    def __init__(self, folder: ModelFolder, precision: str) -> None:
        self.folder, self.precision, self.fingerprint = folder, precision, folder.fingerprint
        self.labels, self.scheme = folder.manifest.labels, folder.scheme
        self.types = folder.manifest.types  # those that it shows
        transitions = folder.tensor("crf.transitions")
        if len(transitions) != len(self.labels) + 1:
            cause = "its manifest and its weights differ in their number of labels"
            raise ModelError(cause, folder.path)
        self.decoder = Decoder(self.labels, self.scheme, transitions, bool(folder.mask))

    @abstractmethod
    def emissions(self, blocks: Iterable[AnyBlock]) -> Iterator[tuple[AnyBlock, Array]]:
        """Each block with its words' scores, [N, K]."""

    def tag_blocks(
        self, blocks: Iterable[AnyBlock], confidence: bool = False
    ) -> Iterator[tuple[AnyBlock, Prediction]]:
        for block, emissions in self.emissions(blocks):
            path = self.decoder.best_paths(emissions, block.bounds)
            certainty = (
                self.decoder.confidence(emissions, block.bounds, path) if confidence else None
            )
            yield block, Prediction(Tags(self.labels, path), certainty)

    def find(self, texts: Iterable[str], confidence: bool = False) -> list[list["Mention"]]:
        """The entities in each raw text, with their offsets in it."""
        from idtools.core.tokenizer import Tokenized

        if isinstance(texts, str):
            raise TypeError("give a list of texts, not one string")
        blocks = map(Tokenized, _in_groups(texts, _BLOCK_CHARACTERS))
        found: list[list[Mention]] = []
        for block, guess in self.tag_blocks(blocks, confidence):
            mentions = self.mentions(block, guess)
            bounds = mentions.ranges(np.arange(len(block.texts) + 1))
            found += [mentions.found[start:stop] for start, stop in bounds]
        return found

    def tag(self, sentences: Iterable[Sequence[str]]) -> list[list[str]]:
        """The tags of each sentence, which is a list of tokens."""
        listed = list(sentences)
        tagged = self.tag_blocks(_in_blocks(listed))
        found = (tags for block, guess in tagged for tags in block.split(guess.tags.strings()))
        return [next(found) if len(sentence) else [] for sentence in listed]

    def entities(self, sentences: Iterable[Sequence[str]]) -> list[list[Entity]]:
        """The entities of each sentence, each with the probability of its exact span."""
        if not self.scheme:
            raise ValueError("this model's tags mark no spans: use tag()")
        listed = list(sentences)
        tagged = self.tag_blocks(_in_blocks(listed), confidence=True)
        found = (entities for block, guess in tagged for entities in _entities(block, guess))
        return [next(found) if len(sentence) else [] for sentence in listed]


class WrappingTagger(Tagger):
    """A tagger that gets its scores from another, and starts with that one's labels and decoder."""

    def __init__(self, inner: Tagger) -> None:
        self._inner = inner
        self.folder, self.precision = inner.folder, inner.precision
        self.fingerprint, self.decoder = inner.fingerprint, inner.decoder
        self.labels, self.scheme, self.types = inner.labels, inner.scheme, inner.types


def _in_groups(items: Iterable[Item], budget: int) -> Iterator[list[Item]]:
    group: list[Item] = []
    size = 0
    for item in items:
        group.append(item)
        size += len(item)
        if size >= budget:
            yield group
            group, size = [], 0
    if group:
        yield group


def _in_blocks(sentences: list[Sequence[str]]) -> Iterator[Block]:
    if any(isinstance(sentence, str) for sentence in sentences):
        raise TypeError("a sentence is a list of tokens, not a string: for raw text, use find()")
    return map(Block.of, _in_groups(sentences, _BLOCK_WORDS))


def _entities(block: Block, prediction: Prediction) -> list[list[Entity]]:
    assert prediction.confidence is not None
    spans = Spans.read(prediction.tags, block.bounds)
    owners = block.bounds.searchsorted(spans.starts, "right") - 1
    found: list[list[Entity]] = [[] for _ in block.bounds[1:]]
    for owner, first, start, stop, type_, confidence in zip(
        owners.tolist(),
        block.bounds[owners].tolist(),
        spans.starts.tolist(),
        spans.stops.tolist(),
        spans.types.strings(),
        prediction.confidence[spans.starts].tolist(),
        strict=True,
    ):
        text = " ".join(block.tokens[start:stop])
        found[owner].append(Entity(text, type_, start - first, stop - first, confidence))
    return found
