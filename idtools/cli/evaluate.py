"""id-eval"""

import math
from collections.abc import Sequence

import click

from idtools.cli import options, usage
from idtools.cli.command import Filter, complain


@click.command(
    "id-eval",
    cls=Filter,
    examples=[
        ("Score the benchmark's model.", "id-tag -m ner < test.conll | id-eval"),
        ("Compare two systems with the gold file.", "id-eval test.conll first.conll second.conll"),
        ("Is the second better?", "id-eval --bootstrap test.conll first.conll second.conll"),
        (
            "Read the errors.",
            "id-eval --errors --train train.conll --html errors.html tagged.conll",
        ),
        ("Take one figure.", "id-eval --json tagged.conll | jq .f1"),
    ],
)
@click.option(
    "--strict",
    is_flag=True,
    help="Count only well-formed spans. By default, O I-PER starts one, as in conlleval.",
)
@click.option(
    "--scheme",
    type=options.choice(*options.SCHEME_NAMES),
    help="The scheme that --strict judges by. By default, the gold tags'.",
)
@click.option(
    "--json", "as_json", is_flag=True, help="Write a line of JSON for each predicted file."
)
@click.option("--conlleval", is_flag=True, help="Write the report of the CoNLL script.")
@click.option(
    "--train",
    "training",
    multiple=True,
    metavar="FILE",
    help="Also give the accuracy on the words that this file has, and on the others.",
)
@click.option(
    "--errors",
    is_flag=True,
    help="Add the errors by kind, the confusion of types, and scores by length. With --train, "
    "also those on seen and unseen entities.",
)
@click.option(
    "--bootstrap",
    is_flag=True,
    help="Add a 95% interval, and a paired test of each predicted file against the first.",
)
@click.option(
    "--resamples",
    type=click.IntRange(100, 1_000_000),
    default=10_000,
    show_default=True,
    metavar="N",
    help="For the interval and the test.",
)
@options.seed("Seeds the resampling.")
@click.option(
    "--html",
    "page",
    metavar="FILE",
    type=options.OUTPUT,
    help="Write a page with the scores, the matrix, and each error in its sentence.",
)
@click.option(
    "--csv", "sheet", metavar="FILE", type=options.OUTPUT, help="Write a row for each error."
)
@options.mapping
@options.output
@click.option(
    "--gold-column", metavar="COLUMN", help="The column of gold tags. Found if not given."
)
@options.tag_column("The column of predicted tags. By default, the last that holds tags.")
@options.reading(*options.LABELLED, "text")
def main(
    files: Sequence[str],
    strict: bool,
    scheme: str | None,
    as_json: bool,
    conlleval: bool,
    training: Sequence[str],
    errors: bool,
    bootstrap: bool,
    resamples: int,
    seed: int,
    page: str | None,
    sheet: str | None,
    renamings: Sequence[str],
    map_encoding: str,
    output: str,
    gold_column: str | None,
    tag_column: str | None,
    format_name: str | None,
    encoding: str,
    token_column: str | None,
) -> None:
    """Score predicted tags against gold ones.

    Takes one file that has both, as id-tag writes it, or a gold file and then predicted files with
    the same tokens. Spans get exact-match precision, recall and F1, overall and by type. POS tags
    get accuracy and macro F1. Scores are percentages.
    """
    if conlleval and (as_json or strict or training or errors or bootstrap):
        raise click.UsageError(
            "--conlleval goes with none of --json, --strict, --train, --errors and --bootstrap"
        )
    if scheme and not strict:
        raise click.UsageError("--scheme goes with --strict")
    usage.check_stdin(*files, *training, files[0] if len(files) > 2 else None)
    if page and page == sheet:
        raise click.UsageError("--html and --csv need a file each")

    from idtools.core.schemes import SCHEMES
    from idtools.evaluate import reports
    from idtools.evaluate.resampling import Resampler
    from idtools.formats.reader import Reader
    from idtools.formats.sink import open_output, refuse_other_kind
    from idtools.jobs.scoring import Scoring, Training

    if page:
        from idtools.evaluate.page import MAX_MISTAKES, OPENING, as_page

        refuse_other_kind(page, OPENING)
    if sheet:
        refuse_other_kind(sheet, reports.CSV_COLUMNS[0])
    systems = Scoring(
        Reader(format_name, encoding, token_column),
        gold_column,
        tag_column,
        options.read_mapping(renamings, map_encoding),
        strict,
        SCHEMES.get(scheme or ""),
        Training(training, encoding) if training else None,
        analyses=errors or bool(page),
        mistakes=math.inf if sheet else MAX_MISTAKES if page else 0,
        resampler=Resampler(resamples, seed) if bootstrap or page else None,
        warn=complain,
    )(files)
    texts: list[str] = []
    for system in systems:
        if len(files) > 2 and not as_json:
            texts.append("\n" * bool(texts) + f"==> {system.source} <==\n")
        if conlleval:
            texts.append(reports.conlleval_report(system.scores, system.document_markers))
        else:
            texts.append((reports.json_report if as_json else reports.table_report)(system, errors))
    outputs = {output: "".join(texts)}  # a page or a sheet sent to the same place replaces it
    outputs |= {page: as_page(systems)} if page else {}
    outputs |= {sheet: reports.csv_report(systems)} if sheet else {}
    for path, text in reversed(outputs.items()):
        with open_output(path) as write:
            write(text)
