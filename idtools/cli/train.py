"""id-train"""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from idtools.cli import options
from idtools.cli.command import Filter
from idtools.core.errors import require_neural
from idtools.training.recipe import DEFAULT_ENCODER, recipe_for


@click.command(
    "id-train",
    cls=Filter,
    examples=[
        ("Fine-tune XLM-R.", "id-train -o model --dev dev.conll < train.conll"),
        (
            "Distil it into a small, fast model.",
            "id-train -o small --arch compact --teacher model --unlabelled news.txt train.conll",
        ),
        (
            "Learn the second column, not the entities.",
            "id-train -o pos-model --tag-column 2 train.conll",
        ),
    ],
)
@click.option(
    "-o",
    "--output",
    required=True,
    metavar="DIR",
    type=click.Path(path_type=Path),
    help="The model folder. An earlier model there stays until the new one is whole.",
)
@click.option(
    "--arch",
    type=options.choice("transformer", "compact"),
    default="transformer",
    show_default=True,
    help="The most accurate, or the fastest.",
)
@click.option(
    "--encoder",
    metavar="NAME",
    help=f"A BERT-like model, by hub name or folder.  [default: {DEFAULT_ENCODER}]",
)
@click.option(
    "--dev",
    metavar="FILE",
    help="Chooses the best epoch. By default, a tenth of the training data.",
)
@click.option(
    "--teacher",
    "teachers",
    multiple=True,
    metavar="MODEL",
    help="Also learn from this model's view of the --unlabelled text. Several are averaged.",
)
@click.option(
    "--unlabelled",
    multiple=True,
    metavar="FILE",
    help="Text or columns for the teachers to label. May be repeated.",
)
@click.option(
    "--head", type=options.choice("crf", "softmax"), help="By default crf; softmax with a teacher."
)
@click.option(
    "--scheme",
    type=options.choice("bio", "bioes", "bilou"),
    help="The model's scheme. By default the data's if it is one of these, else bio.",
)
@click.option(
    "--seed",
    type=click.IntRange(0, 2**32),
    default=1,
    show_default=True,
    metavar="N",
    help="Seeds all that is random.",
)
@click.option("--epochs", type=click.IntRange(1), metavar="N", help="Passes over the data.")
@click.option(
    "--learning-rate",
    type=click.FloatRange(0, min_open=True),
    metavar="RATE",
    help="The peak learning rate.",
)
@click.option(
    "--batch-size",
    type=click.IntRange(1),
    metavar="N",
    help="Subwords in a batch; for compact, words.",
)
@click.option("--no-augment", is_flag=True, help="Leave case, punctuation and names as they are.")
@click.option(
    "-v", "--verbose", is_flag=True, help="Report each epoch even when stderr is no terminal."
)
@options.device
@options.threads
@options.tag_column("The column to learn. By default, the entities if there are any.")
@options.reading(*options.COLUMNS, "text")
def main(
    files: Sequence[str],
    output: Path,
    arch: str,
    dev: str | None,
    teachers: Sequence[str],
    unlabelled: Sequence[str],
    no_augment: bool,
    verbose: bool,
    device: str,
    threads: int | None,
    tag_column: str | None,
    format_name: str | None,
    encoding: str,
    token_column: str | None,
    **choices: Any,
) -> None:
    """Train a tagger for entities or parts of speech, with any label set.

    Reads labelled CoNLL columns or CoNLL-U, and keeps the epoch that scores best on dev. If a run
    is killed, the same command goes on from its last checkpoint. Needs the neural extra.
    """
    if bool(teachers) != bool(unlabelled):
        raise click.UsageError("--teacher and --unlabelled go together")
    if teachers and (choices["head"] == "crf" or choices["scheme"]):
        raise click.UsageError("a student has a softmax head, and its teacher's scheme")
    if choices["encoder"] and arch != "transformer":
        raise click.UsageError("--encoder goes with --arch transformer")
    if [*files, dev, *unlabelled].count("-") > 1:
        raise click.UsageError("stdin can be read only once")
    recipe = recipe_for(arch, bool(teachers), **choices)
    if no_augment:
        recipe = replace(recipe, case_rate=0, punctuation_rate=0, swap_rate=0, headline_rate=0)
    require_neural("training")

    from idtools.engine.placement import Placement
    from idtools.formats.reader import Reader
    from idtools.formats.source import source_name
    from idtools.jobs.models import load_tagger, use_writable_hub_cache
    from idtools.training.corpus import Corpus, read_corpus

    def read(paths: Sequence[str]) -> Corpus:
        reader = Reader(format_name, encoding, token_column)
        return read_corpus([(source_name(path), reader.tables(path)) for path in paths], tag_column)

    gold, dev_corpus = read(files), read([dev]) if dev else None
    placement = Placement(device, threads=threads)
    taggers = [load_tagger(name, placement) for name in teachers]
    text = (table for path in unlabelled for table in Reader(encoding=encoding).tables(path))
    use_writable_hub_cache()

    from idtools.training.train import train  # torch loads only once the data is known to be good

    verbose = verbose or sys.stderr.isatty()
    train(output, recipe, gold, dev_corpus, taggers, text, placement, verbose)
