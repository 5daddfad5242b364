"""Word vectors, by fastText's skip-gram."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

import fasttext

from idtools.core.block import Block
from idtools.core.children import in_child
from idtools.core.errors import DataError, IdtoolsError, first_line
from idtools.formats.sink import whole_file
from idtools.formats.source import COMPRESSED
from idtools.formats.vectors import check_replaceable, read_vectors, vectors_of, write_vectors
from idtools.training.recipe import Recipe

_LEAST_COUNT = 3
_WORDS_PER_BUCKET = 16
_BUCKETS = 10_000, 2_000_000  # the most is fastText's default, which suits the whole web


def _fit(text: str, output: Path, is_text: bool, settings: dict[str, float]) -> None:
    try:
        model = fasttext.train_unsupervised(text, minCount=_LEAST_COUNT, **settings)
    except ValueError:
        raise DataError(f"too little text: no word is there {_LEAST_COUNT} times") from None
    except RuntimeError as error:
        cause = f"fastText failed ({first_line(error)}): try a lower --learning-rate"
        raise IdtoolsError(cause) from None
    if not is_text:
        model.save_model(str(output))
        read_vectors(output)  # fastText does not check its writes
        return
    write_vectors(output, vectors_of(model))


def train_vectors(
    output: Path, recipe: Recipe, text: Iterable[Block], threads: int, verbose: bool
) -> None:
    """A name with .vec or .txt gets text. Any other gets fastText's .bin, with subwords."""
    is_text = bool({".vec", ".txt"} & {suffix.lower() for suffix in output.suffixes[-2:]})
    if not is_text and output.suffix[1:].lower() in COMPRESSED:
        raise DataError("fastText cannot read a compressed .bin: drop the suffix", output)
    check_replaceable(output)
    with whole_file(output) as partial, tempfile.NamedTemporaryFile() as lines:
        words = 0
        for block in text:
            sentences = (" ".join(sentence) + "\n" for sentence in block.sentences())
            lines.write("".join(sentences).encode(errors="replace"))
            words += block.size
        lines.flush()
        settings = {
            "dim": recipe.hidden,
            "epoch": recipe.epochs,
            "lr": recipe.learning_rate,
            "bucket": min(max(words // _WORDS_PER_BUCKET, _BUCKETS[0]), _BUCKETS[1]),
            "thread": threads,
            "verbose": 2 * verbose,
        }
        in_child(_fit, lines.name, partial, is_text, settings)  # fastText is deaf to Ctrl-C
