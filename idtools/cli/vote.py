"""id-vote"""

from collections.abc import Sequence

import click

from idtools.cli import options, usage
from idtools.cli.command import Filter, complain


@click.command(
    "id-vote",
    cls=Filter,
    examples=[
        ("Three taggers' majority.", "id-vote a.conll b.conll c.conll | id-eval"),
        ("Only the spans that all three found.", "id-vote --min-votes 3 a.conll b.conll c.conll"),
        (
            "Learn from the sentences that two of them agree on.",
            "id-vote --min-agreeing 2 a.conll b.conll c.conll | id-train -o model --tag-column -1",
        ),
    ],
)
@click.option(
    "--by",
    type=options.choice("span", "token"),
    help="span, the default, keeps whole spans that some file has. token finds the legal sequence "
    "with the most votes. POS tags go by token.",
)
@click.option(
    "--min-votes",
    type=click.IntRange(1),
    metavar="N",
    help="The votes that a span needs. By default, more than those who see nothing in its words.",
)
@click.option(
    "--min-agreeing",
    type=click.IntRange(1),
    metavar="N",
    help="Drop a sentence unless N files tag all of it as the result does.",
)
@options.mapping
@options.quiet
@options.output
@options.tag_column("The column that votes, in every file. By default, each one's last tags.")
@options.reading(*options.COLUMNS)
def main(
    files: Sequence[str],
    by: str | None,
    min_votes: int | None,
    min_agreeing: int | None,
    renamings: Sequence[str],
    map_encoding: str,
    quiet: bool,
    output: str,
    tag_column: str | None,
    format_name: str | None,
    encoding: str,
    token_column: str | None,
) -> None:
    """Merge the tags that several taggers or annotators gave to the same words.

    The first file comes out with one more column, which is always a legal sequence. The files may
    differ in scheme. A tie goes to the file that is named first.
    """
    usage.check_stdin(*files)
    usage.refuse(
        (len(files) < 2, "a vote takes two files or more"),
        (max(min_votes or 0, min_agreeing or 0) > len(files), "there are not that many files"),
        (
            min_votes and by == "token",
            "--min-votes counts spans, so it does not go with --by token",
        ),
    )

    from idtools.core.relabel import Relabeller
    from idtools.formats.reader import Reader
    from idtools.formats.sink import open_output
    from idtools.formats.source import source_name
    from idtools.jobs.voting import Election

    reader = Reader(format_name, encoding, token_column, follow=True)
    with open_output(output) as write:
        relabeller = Relabeller(options.read_mapping(renamings, map_encoding))
        election = Election(tag_column, relabeller, by, min_votes, min_agreeing)
        for text in election([(source_name(path), reader.tables(path)) for path in files]):
            write(text)
    if not quiet and (report := election.drops.report()):
        complain(report)
