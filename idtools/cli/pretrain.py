"""id-pretrain"""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from idtools.cli import options, usage
from idtools.cli.command import Filter, complain
from idtools.core.errors import require_extra, require_neural
from idtools.training.recipe import DEFAULT_ENCODER, recipe_for

if TYPE_CHECKING:
    from idtools.core.block import Block

_SHAPE = ("hidden", "layers", "vocabulary")
_FITTED = ("epochs", "learning_rate")
_LOOPED = ("seed", "batch_size", *_FITTED)
_OWN_OPTIONS = {
    "vectors": {"hidden", "fields", *_FITTED},
    "map": {"dictionary", "refinements", "vocabulary"},
    "charlm": {"init", "fields", *_LOOPED, *_SHAPE},
    "bilm": {"init", "fields", *_LOOPED, *_SHAPE},
    "mlm": {"encoder", "fields", *_LOOPED},
    "translator": {"target", "exclude", *_LOOPED, *_SHAPE},
}


@click.command(
    "id-pretrain",
    cls=Filter,
    examples=[
        ("Word vectors, with their subwords.", "id-pretrain vectors -o id.bin news.txt"),
        ("Character models, one each way.", "id-pretrain charlm -o letters news.txt"),
        ("Carry an English model over.", "id-pretrain bilm --init english -o carried news.txt"),
        ("Adapt XLM-R to the news.", "id-pretrain mlm -o news-encoder news.txt"),
        (
            "Move English vectors into the space of Indonesian ones.",
            "id-pretrain map -o en-in-id.vec --dictionary en-id.txt en.bin id.bin",
        ),
        ("A translation model.", "id-pretrain translator -o en-id --target news.id news.en"),
    ],
)
@click.argument("kind", type=options.choice(*_OWN_OPTIONS))
@click.option(
    "-o",
    "--output",
    required=True,
    metavar="PATH",
    type=click.Path(path_type=Path),
    help="A .bin or .vec file for vectors, a .vec for map, else a folder. It appears only when "
    "whole.",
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
    help="Of a vector (100), of each LSTM (charlm 256, bilm 192), or of a translator (256).",
)
@click.option(
    "--layers",
    type=click.IntRange(1, 16),
    metavar="N",
    help="Of LSTMs (charlm 1, bilm 2), or of a translator's encoder (3).",
)
@click.option(
    "--vocabulary",
    type=click.IntRange(1),
    metavar="N",
    help="The characters (255), words (5,000) or subwords (6,000) that it learns to guess. For "
    "map, the words that it reads of each file (200,000).",
)
@click.option(
    "--dictionary",
    multiple=True,
    metavar="FILE",
    help="The word pairs that map starts from. By default, the words that both files have.",
)
@options.side_encoding("dictionary")
@click.option(
    "--refinements",
    type=click.IntRange(0),
    metavar="N",
    help="How often map finds more pairs and fits again.  [default: 5]",
)
@options.target
@options.exclusion
@options.training("Characters in a batch for charlm, words for bilm, else subwords.")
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
    dictionary_encoding: str,
    target_from: str | None,
    target_encoding: str,
    exclude_encoding: str,
    **choices: Any,
) -> None:
    """Make word vectors, a language model or a translation model from unlabelled text.

    vectors are fastText's. charlm is a pair of character models of Flair's kind, and bilm is of
    ELMo's: id-train takes all three with --embed. mlm goes on with a transformer's own pretraining,
    for id-train --encoder. map takes two files of vectors, and moves the first into the space of
    the second; translator is a small Marian model, from parallel text: both are for id-translate.
    If a model's run is killed, the same command goes on from its last checkpoint. All but map need
    the neural extra.
    """
    given = {name for name, value in choices.items() if value not in (None, ())}
    allowed = _OWN_OPTIONS[kind]
    fixed = {"hidden", "layers", *["vocabulary"] * (kind == "charlm")} if choices["init"] else set()
    for name in sorted(given - allowed | given & fixed):
        option = next(own.opts[-1] for own in main.params if own.name == name)
        raise click.UsageError(f"{option} does not go with {'--init' if name in allowed else kind}")
    fields, dictionaries, refinements, target, exclude = map(
        choices.pop, ("fields", "dictionary", "refinements", "target", "exclude")
    )
    usage.check_fields(fields, format_name)
    usage.check_stdin(*files, target, *exclude, *dictionaries)
    if kind in ("vectors", "map") and device == "cuda":
        raise click.UsageError(f"{kind} runs on the CPU only")
    if kind == "map" and len(files) != 2:
        raise click.UsageError("map takes two files of vectors: the source's, then the target's")
    verbose = verbose or sys.stderr.isatty()

    from idtools.core.machine import usable_cores
    from idtools.formats.reader import Reader

    if kind == "map":
        from idtools.formats.dictionaries import read_dictionary
        from idtools.jobs.mapping import map_files

        seeds = [
            pair for path in dictionaries for pair in read_dictionary(path, dictionary_encoding)
        ]
        report = complain if verbose else lambda message: None
        paths = Path(files[0]), Path(files[1])
        map_files(output, paths, seeds, refinements, choices["vocabulary"], threads, report)
        return

    recipe = recipe_for(kind, **choices)
    reader = Reader(format_name, encoding, token_column, fields=fields)
    text: Iterable[Block] = (table for path in files for table in reader.tables(path))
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

    if kind == "translator":
        from idtools.formats.parallel import Parallel
        from idtools.jobs.conversion import excluded_keys
        from idtools.training.pretraining.translator import as_sentences

        pairs = Parallel(target, Reader(target_from, target_encoding)).pairs(reader, files)
        text = as_sentences(pairs, excluded_keys(exclude, exclude_encoding))
    pretrain(
        output, recipe, Setting((), text, earlier, Placement(device, threads=threads), verbose)
    )
