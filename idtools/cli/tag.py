"""id-tag"""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import click

from idtools.cli import options, usage
from idtools.cli.command import BAD_DATA, Filter, complain
from idtools.core.presets import DEFAULT_MODEL


@click.command(
    "id-tag",
    cls=Filter,
    examples=[
        ("Find the names in a sentence.", "echo 'Joko Widodo tiba di Bogor.' | id-tag"),
        (
            "Tag the dumps that are new or changed.",
            "id-tag --field content --out-dir tagged/ dumps/*.gz",
        ),
        ("Read all ten types in colour.", "id-tag --types all --to pretty news.txt"),
        ("A row for each name.", "id-tag --field title --field content --to csv dump.jsonl"),
        ("Score your own model on a test file.", "id-tag -m model < test.conll | id-eval"),
        ("Most of its accuracy, far sooner.", "id-tag -m model --screen ner news.txt"),
        ("Tag English with a model from the hub.", "id-tag -m dslim/bert-base-NER news.txt"),
    ],
)
@click.option(
    "-m",
    "--model",
    "models",
    multiple=True,
    metavar="MODEL",
    help="A bundled model, a model folder, or a Hugging Face token-classification model. "
    "Several make an ensemble. By default, ner-full.",
)
@options.screening(
    "Let this quick model, such as ner, tag what it is sure of, and send on the rest."
)
@click.option(
    "--types",
    multiple=True,
    metavar="TYPE,...",
    help="Give only these types, or all. By default, ner-full gives PER, ORG and LOC. It also "
    "has EVENT, PRODUCT, LAW, DATE, TIME, MONEY and PERCENT.",
)
@click.option(
    "--confidence",
    is_flag=True,
    help="Add the probability of each entity's exact span, and outside entities of each tag.",
)
@options.fields
@options.output
@click.option(
    "--to",
    type=options.choice(*options.COLUMNS, *options.RECORDS, "pretty"),
    help="The output's format. pretty is for reading, and in colour on a terminal. "
    "By default, jsonl for records, conll for text, else the input's.",
)
@click.option(
    "--out-dir",
    metavar="DIR",
    type=click.Path(file_okay=False),
    help="Write an output for each input here, and skip those that are up to date. "
    "An input may then be a folder.",
)
@click.option(
    "-j",
    "--jobs",
    type=click.IntRange(1),
    metavar="N",
    help="With --out-dir, tag this many files at once, sharing out the cores and the GPUs.",
)
@click.option(
    "--scheduler",
    metavar="ADDRESS",
    help="With --out-dir, tag the files on this Dask cluster, whose workers see the same paths.",
)
@click.option(
    "--on-error",
    type=options.choice("stop", "skip"),
    default="stop",
    show_default=True,
    help="At a bad record: stop its file, or save the record in a rejects file and go on.",
)
@click.option(
    "--rejects",
    metavar="FILE",
    type=click.Path(dir_okay=False, readable=False),
    help="Add skipped records to this file. By default they go to the output's name plus "
    ".rejects, or from stdout to id-tag.rejects.",
)
@click.option(
    "--stats",
    metavar="FILE",
    type=click.Path(dir_okay=False, readable=False),
    help="Write the run's counts and times here, as JSON.",
)
@click.option(
    "--precision",
    type=options.choice("int8", "fp16", "fp32"),
    help="By default int8 on the CPU and fp16 on a GPU. fp32 is the slow reference, in torch.",
)
@options.device
@options.threads
@options.reading(*options.COLUMNS, "text", "inline", *options.RECORDS, "tsv")
def main(
    files: Sequence[str],
    models: tuple[str, ...],
    screen: str | None,
    screen_confidence: float | None,
    types: tuple[str, ...],
    confidence: bool,
    fields: tuple[str, ...],
    output: str,
    to: str | None,
    out_dir: str | None,
    jobs: int | None,
    scheduler: str | None,
    on_error: str,
    rejects: str | None,
    stats: str | None,
    precision: str | None,
    device: str,
    threads: int | None,
    format_name: str | None,
    encoding: str,
    token_column: str | None,
) -> None:
    """Tag named entities or parts of speech.

    Reads text, records (JSONL, JSON, CSV, TSV), CoNLL columns or CoNLL-U, from the files or stdin.
    Text comes out as a token, a tab and a tag on each line. Records come out as JSONL, whole, with
    their entities and the offsets of those. Columns come out as they went in, plus a last one.
    CoNLL-U gets NER= in MISC, or its empty UPOS filled.
    """
    usage.check_fields(fields, format_name)
    usage.check_screening(screen, screen_confidence)
    usage.refuse(
        (out_dir and "-" in files, "--out-dir needs files, not stdin"),
        (out_dir and output != "-", "give --out-dir or -o, not both"),
        (out_dir and rejects, "with --out-dir, each rejects file lies beside its output"),
        (not out_dir and (scheduler or (jobs or 1) > 1), "--jobs and --scheduler need --out-dir"),
        (jobs and scheduler, "give --jobs or --scheduler, not both"),
        (rejects in files, "the --rejects file cannot be an input"),
        (rejects and on_error != "skip", "--rejects needs --on-error skip"),
    )

    from idtools.engine.chosen_types import UnknownType
    from idtools.engine.placement import Placement
    from idtools.formats.reader import Reader
    from idtools.formats.source import total_bytes
    from idtools.jobs.choice import Choice
    from idtools.jobs.outcomes import keeping_stats
    from idtools.jobs.stream import tag_into_one
    from idtools.jobs.tagging import Settings

    try:
        placement = Placement(device, precision, threads, input_bytes=total_bytes(files))
    except ValueError as error:
        raise click.UsageError(f"{error}: see --device") from None
    reader = Reader(format_name, encoding, token_column, follow=not out_dir, fields=fields)
    settings = Settings(
        reader, to, confidence, placement.unusual_precision, on_error == "skip", device
    )
    choice = Choice(models or (DEFAULT_MODEL,), screen, screen_confidence, types or None)
    try:
        if types:
            choice.shown_types()
    except UnknownType as error:
        raise click.UsageError(f"--types: {error}") from None
    with keeping_stats(stats) as outcomes:
        if out_dir:
            from tqdm import tqdm

            from idtools.jobs.batch.run import Batch

            batch = Batch(Path(out_dir).resolve(), choice, settings, threads, jobs or 1, scheduler)
            outcomes += tqdm(batch.run(files), unit=" files", disable=None, leave=False)
        else:
            load = partial(choice.load, placement)
            tag_into_one(files, output, rejects, load, settings, outcomes)
    for notice in filter(None, (outcome.notice() for outcome in outcomes)):
        complain(notice)
    if any(outcome.error for outcome in outcomes):
        sys.exit(BAD_DATA)
