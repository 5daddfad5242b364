"""id-tokenize"""

from collections.abc import Sequence

import click

from idtools.cli import options, usage
from idtools.cli.command import Filter


@click.command(
    "id-tokenize",
    cls=Filter,
    examples=[
        ("A token a line.", "echo 'Dr. Sari tiba. Ia senang.' | id-tokenize"),
        ("A dump, with each token's offsets.", "id-tokenize --field content --offsets dump.csv.gz"),
        ("One side of a parallel corpus.", "id-tokenize --lines news.id"),
    ],
)
@options.fields
@click.option(
    "--lines",
    is_flag=True,
    help="Keep each line of text, or each field of a record, as one sentence.",
)
@click.option(
    "--offsets",
    is_flag=True,
    help="Add two columns: where the token starts and ends in its line or field.",
)
@options.output
@click.option(
    "--to",
    type=options.choice(*options.COLUMNS, "text"),
    default="conll",
    show_default=True,
    help="conllu always has the offsets. text is a sentence a line, with no comments.",
)
@options.reading("text", *options.RECORDS, "tsv")
def main(
    files: Sequence[str],
    fields: tuple[str, ...],
    lines: bool,
    offsets: bool,
    output: str,
    to: str,
    format_name: str | None,
    encoding: str,
) -> None:
    """Split Indonesian text into sentences and tokens.

    Reads text or records (JSONL, JSON, CSV, TSV), from the files or stdin, and leaves out any HTML.
    Comments give each sentence's record, its offset there, and its original text.
    """
    usage.check_fields(fields, format_name)
    if offsets and to == "text":
        raise click.UsageError("--to text has no room for --offsets")

    from idtools.formats.reader import Reader
    from idtools.formats.records.articles import Articles
    from idtools.formats.records.tokens import TokenTables, sentence_lines
    from idtools.formats.sink import open_output

    reader = Reader(
        format_name, encoding, follow=True, fields=fields, whole_lines=lines, reads_columns=False
    )
    with open_output(output) as write:
        for path in files:
            tables = TokenTables(to == "conllu", comments=True, offsets=offsets)
            for articles in reader.open(path).read(None):
                assert isinstance(articles, Articles)
                write(sentence_lines(articles, lines) if to == "text" else tables(articles).text)
