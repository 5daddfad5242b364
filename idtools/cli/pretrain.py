"""id-pretrain"""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from idtools.cli import options
from idtools.cli.command import Filter
from idtools.core.errors import require_extra, require_neural
from idtools.training.recipe import DEFAULT_ENCODER, recipe_for

_SHAPE = ("hidden", "layers", "vocabulary")
_OWN_OPTIONS = {
    "vectors": {"hidden"},
    "charlm": {"init", "seed", "batch_size", *_SHAPE},
    "bilm": {"init", "seed", "batch_size", *_SHAPE},
    "mlm": {"encoder", "seed", "batch_size"},
}


@click.command(
    "id-pretrain",
    cls=Filter,
    examples=[
        ("Word vectors, with their subwords.", "id-pretrain vectors -o id.bin news.txt"),
        ("Character models, one each way.", "id-pretrain charlm -o letters news.txt"),
        ("Carry an English model over.", "id-pretrain bilm --init english -o carried news.txt"),
        ("Adapt XLM-R to the news.", "id-pretrain mlm -o news-encoder news.txt"),
    ],
)
@click.argument("kind", type=options.choice(*_OWN_OPTIONS))
@click.option(
    "-o",
    "--output",
    required=True,
    metavar="PATH",
    type=click.Path(path_type=Path),
    help="A .bin or .vec file for vectors, else a folder. It appears only when whole.",
)
@click.option(
    "--init",
    metavar="DIR",
    help="Go on from this charlm or bilm, whose shape stays. A bilm gets new output words.",
)
@click.option(
    "--encoder", metavar="NAME", help=f"The encoder that mlm adapts.  [default: {DEFAULT_ENCODER}]"
)
@click.option(
    "--width",
    "hidden",
    type=click.IntRange(1, 4096),
    metavar="N",
    help="Of a vector (100), or of each LSTM (charlm 256, bilm 192).",
)
@click.option(
    "--layers", type=click.IntRange(1, 16), metavar="N", help="Of LSTMs (charlm 1, bilm 2)."
)
@click.option(
    "--vocabulary",
    type=click.IntRange(1),
    metavar="N",
    help="The characters (255) or words (5,000) that it learns to guess.",
)
@options.training("Characters in a batch for charlm, words for bilm, subwords for mlm.")
@options.reading(*options.COLUMNS, "text", *options.RECORDS, "tsv")
@options.fields
def main(
    kind: str,
    files: Sequence[str],
    output: Path,
    verbose: bool,
    device: str,
    threads: int | None,
    format_name: str | None,
    encoding: str,
    token_column: str | None,
    fields: tuple[str, ...],
    **choices: Any,
) -> None:
    """Make word vectors or a language model from unlabelled text.

    vectors are fastText's. charlm is a pair of character models of Flair's kind, and bilm is of
    ELMo's: id-train takes all three with --embed. mlm goes on with a transformer's own pretraining,
    for id-train --encoder. If a language model's run is killed, the same command goes on from its
    last checkpoint. Needs the neural extra.
    """
    options.check_fields(fields, format_name)
    given = {name for name, value in choices.items() if value is not None}
    allowed = _OWN_OPTIONS[kind] | {"epochs", "learning_rate"}
    fixed = {"hidden", "layers", *["vocabulary"] * (kind == "charlm")} if choices["init"] else set()
    for name in sorted(given - allowed | given & fixed):
        option = "--width" if name == "hidden" else "--" + name.replace("_", "-")
        raise click.UsageError(f"{option} does not go with {'--init' if name in allowed else kind}")
    if kind == "vectors" and device == "cuda":
        raise click.UsageError("fastText runs on the CPU only")
    recipe, verbose = recipe_for(kind, **choices), verbose or sys.stderr.isatty()

    from idtools.core.machine import usable_cores
    from idtools.formats.reader import Reader

    reader = Reader(format_name, encoding, token_column, fields=fields)
    text = (table for path in files for table in reader.tables(path))
    if kind == "vectors":
        require_extra("neural", ["fasttext"], "training vectors")
        from idtools.training.pretraining.vectors import train_vectors

        train_vectors(output, recipe, text, threads or usable_cores(), verbose)
        return

    from idtools.engine.placement import Placement
    from idtools.formats.model_folder import ModelFolder
    from idtools.jobs.models import find_model, use_writable_hub_cache
    from idtools.training.train import Setting

    require_neural("training")
    use_writable_hub_cache()
    earlier = ModelFolder(find_model(recipe.init)) if recipe.init else None

    from idtools.training.pretraining.pretrain import pretrain

    pretrain(
        output, recipe, Setting((), text, earlier, Placement(device, threads=threads), verbose)
    )
