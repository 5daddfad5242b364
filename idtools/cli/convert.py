"""id-convert"""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from math import inf

import click

from idtools.cli import options, usage
from idtools.cli.command import Filter, complain


def _parts(
    ctx: click.Context, parameter: click.Parameter, values: Sequence[str]
) -> dict[str, float]:
    parts: dict[str, float] = {}
    for item in options.comma_separated(ctx, parameter, values):
        path, _, share = item.rpartition("=")
        if not path or not 0 < click.FLOAT(share.removesuffix("%"), parameter, ctx) < inf:
            raise click.BadParameter(f"{item!r} is not FILE=SHARE")
        if os.path.realpath(path) in map(os.path.realpath, parts):
            raise click.BadParameter(f"{path} is named twice")
        parts[path] = float(share.removesuffix("%"))
    if len(parts) == 1:
        raise click.BadParameter("name two files or more")
    return parts


@click.command(
    "id-convert",
    cls=Filter,
    examples=[
        ("IOB1 to BIO, without MISC.", "id-convert --scheme bio --keep PER,ORG,LOC < eng.train"),
        (
            "Give a corpus the usual names.",
            "id-convert --map PERSON=PER,PLACE=LOC,ORGANISATION=ORG corpus.txt",
        ),
        ("For Doccano, or datasets.", "id-convert --from inline --to jsonl corpus.txt"),
        ("Split it.", "id-convert --split train.conll=8,dev.conll=1,test.conll=1 corpus.conll"),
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
@click.option(
    "--repair",
    is_flag=True,
    help="Mend illegal sequences as conlleval reads them: O I-PER starts a span. --scheme, --map "
    "and --keep do so too.",
)
@click.option("--discard", is_flag=True, help="Turn ill-formed spans to O, and do not mend them.")
@options.mapping
@click.option(
    "--keep",
    multiple=True,
    metavar="TYPE,...",
    callback=options.comma_separated,
    help="Turn every other type to O, after --map.",
)
@options.exclusion
@click.option(
    "--onto",
    metavar="FILE",
    help="Write this copy of the text, whose tokens, order and spelling may differ, with the "
    "input's entities as a last column.",
)
@options.side_encoding("onto")
@click.option(
    "--split",
    "parts",
    multiple=True,
    metavar="FILE=SHARE,...",
    callback=_parts,
    help="Deal the sentences out to these files, at random. Documents stay whole.",
)
@options.seed("Seeds --split.")
@click.option(
    "--lines", is_flag=True, help="Take each line of text or of inline tags as one sentence."
)
@options.output
@click.option(
    "--to",
    type=options.choice(*options.COLUMNS, "text", "inline", "enamex", "jsonl", "gazetteer"),
    help="The output's format. By default, the input's if that is columns, else conll.",
)
@options.tag_column("The column of tags. Found if not given.")
@options.reading(*options.COLUMNS, "text", "inline", *options.RECORDS, "tsv")
def main(
    files: Sequence[str],
    scheme: str | None,
    repair: bool,
    discard: bool,
    renamings: Sequence[str],
    map_encoding: str,
    keep: Sequence[str],
    exclude: Sequence[str],
    exclude_encoding: str,
    onto: str | None,
    onto_encoding: str,
    parts: dict[str, float],
    seed: int,
    lines: bool,
    output: str,
    to: str | None,
    tag_column: str | None,
    format_name: str | None,
    encoding: str,
    token_column: str | None,
) -> None:
    """Change a corpus's format, tag scheme or types, drop sentences from it, or split it.

    Between columns, other columns and comments pass through. Rewritten tags are always a legal
    sequence.
    """
    usage.check_stdin(*files, *exclude, onto)
    usage.check_spared(parts, [*files, *exclude])
    usage.refuse(
        (parts and output != "-", "give --split or -o, not both"),
        (onto and (parts or to), "--onto keeps its file's format: pipe it on for --to or --split"),
        (
            not to and any(".json" in os.path.basename(path) for path in parts),
            "--split writes columns, unless you say --to jsonl",
        ),
    )

    from idtools.formats.corpus_writer import CorpusWriter
    from idtools.formats.reader import Reader
    from idtools.formats.sink import open_output
    from idtools.jobs.conversion import Conversion, excluded_keys

    reader = Reader(format_name, encoding, token_column, follow=True, whole_lines=lines)
    with ExitStack() as outputs:
        writes = [outputs.enter_context(open_output(path)) for path in parts or [output]]
        mapping = options.read_mapping(renamings, map_encoding)
        excluded = excluded_keys(exclude, exclude_encoding)
        conversion = Conversion(
            to, tag_column, scheme, mapping, keep, excluded, complain, repair, discard
        )
        inputs = (conversion(reader.tables(path, has_documents=bool(parts))) for path in files)
        if onto:
            from idtools.jobs.retokenising import carry_onto

            target = Reader(encoding=onto_encoding, whole_lines=lines)
            writes[0](carry_onto(files, inputs, tag_column, onto, target, scheme, complain))
            return
        if parts:
            from idtools.jobs.splitting import split
        shares = split(inputs, list(parts.values()), seed) if parts else [inputs]
        for write, share in zip(writes, shares, strict=True):
            writer = CorpusWriter(to, tag_column, write)
            for tables in share:
                writer.add_file(tables)
            writer.finish()
