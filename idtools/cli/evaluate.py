"""id-eval"""

from collections.abc import Sequence

import click

from idtools.cli import options
from idtools.cli.command import Filter, complain


@click.command(
    "id-eval",
    cls=Filter,
    examples=[
        ("Score the bundled model.", "id-tag < test.conll | id-eval"),
        ("Compare two systems with the gold file.", "id-eval test.conll first.conll second.conll"),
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
@options.mapping
@options.output
@click.option(
    "--gold-column", metavar="COLUMN", help="The column of gold tags. Found if not given."
)
@options.tag_column("The column of predicted tags. By default, the last that holds tags.")
@options.reading(*options.COLUMNS, "text")
def main(
    files: Sequence[str],
    strict: bool,
    scheme: str | None,
    as_json: bool,
    conlleval: bool,
    training: Sequence[str],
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
    if conlleval and (as_json or strict or training):
        raise click.UsageError("--conlleval goes with none of --json, --strict and --train")
    if scheme and not strict:
        raise click.UsageError("--scheme goes with --strict")
    if [*files, *training].count("-") > 1 or (files[0] == "-" and len(files) > 2):
        raise click.UsageError("stdin can be read only once")

    from idtools.core.schemes import SCHEMES
    from idtools.evaluate import reports
    from idtools.evaluate.judging import judge
    from idtools.evaluate.pairing import Pairing
    from idtools.formats.reader import Reader
    from idtools.formats.sink import open_output
    from idtools.formats.source import source_name

    reader = Reader(format_name, encoding, token_column)
    mapping = options.read_mapping(renamings, map_encoding)
    seen = Reader(encoding=encoding)
    known = {word for path in training for table in seen.tables(path) for word in table.tokens}
    texts = []
    for path in files[1:] or files:
        source, pairing = source_name(path), Pairing(gold_column, tag_column)
        tables = reader.tables(path)
        pairs = (
            pairing.across(reader.tables(files[0]), tables, source)
            if files[1:]
            else pairing.within(tables)
        )
        judged_by = SCHEMES.get(scheme or "")
        scores = judge(
            pairs, source, mapping, strict, judged_by, complain, known if training else None
        )
        if as_json:
            texts.append(reports.json_report(scores, source))
            continue
        if len(files) > 2:
            texts.append("\n" * bool(texts) + f"==> {source} <==\n")
        texts.append(
            reports.conlleval_report(scores, pairing.document_markers)
            if conlleval
            else reports.table_report(scores)
        )
    with open_output(output) as write:
        write("".join(texts))
