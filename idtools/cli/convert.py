"""id-convert"""

from collections.abc import Sequence

import click

from idtools.cli import options
from idtools.cli.command import Filter, complain


@click.command(
    "id-convert",
    cls=Filter,
    examples=[
        ("IOB1 to BIO, without MISC.", "id-convert --scheme bio --keep PER,ORG,LOC < eng.train"),
        (
            "Give a corpus the usual names.",
            "id-convert --map PERSON=PER,PLACE=LOC,ORGANISATION=ORG corpus.txt",
        ),
        (
            "Keep test sentences out of training text.",
            "id-convert --exclude dev.conll --exclude test.conll news.txt",
        ),
    ],
)
@click.option(
    "--scheme",
    type=options.choice(*options.SCHEME_NAMES),
    help="Write spans in this scheme. By default, the input's.",
)
@options.mapping
@click.option(
    "--keep",
    multiple=True,
    metavar="TYPE,...",
    callback=options.comma_separated,
    help="Turn every other type to O, after --map.",
)
@options.exclusion
@options.output
@click.option(
    "--to",
    type=options.choice("conll", "conllu", "text"),
    help="The output's format. By default, the input's; text comes out as conll.",
)
@options.tag_column("The column of tags. Found if not given.")
@options.reading(*options.COLUMNS, "text", *options.RECORDS, "tsv")
def main(
    files: Sequence[str],
    scheme: str | None,
    renamings: Sequence[str],
    map_encoding: str,
    keep: Sequence[str],
    exclude: Sequence[str],
    exclude_encoding: str,
    output: str,
    to: str | None,
    tag_column: str | None,
    format_name: str | None,
    encoding: str,
    token_column: str | None,
) -> None:
    """Change a corpus's format, tag scheme or types, or drop sentences from it.

    Other columns and comments pass through. Rewritten tags are always a legal sequence.
    """
    from idtools.formats.reader import Reader
    from idtools.formats.sink import open_output
    from idtools.formats.writer import Joiner, render, render_sentences
    from idtools.jobs.conversion import Conversion, excluded_keys

    reader = Reader(format_name, encoding, token_column, follow=True)
    with open_output(output) as write:
        mapping = options.read_mapping(renamings, map_encoding)
        excluded = excluded_keys(exclude, exclude_encoding)
        conversion = Conversion(to, tag_column, scheme, mapping, keep, excluded, complain)
        joiner = Joiner(write)
        for path in files:
            tables = conversion(reader.tables(path))
            if to == "text":
                for table in tables:
                    write(render_sentences(table))
            else:
                joiner.add_file(map(render, tables))
