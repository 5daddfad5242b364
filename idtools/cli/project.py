"""id-project"""

from collections.abc import Sequence

import click

from idtools.cli import options, usage
from idtools.cli.command import Filter, complain
from idtools.core.errors import NEURAL_PACKAGES, are_installed


@click.command(
    "id-project",
    cls=Filter,
    examples=[
        (
            "Label Indonesian text through its English side.",
            "id-tokenize --lines news.en | id-tag -m english | id-project --target news.id",
        ),
        (
            "With another aligner's links.",
            "id-project --target news.id --alignments links en.conll",
        ),
        ("From id-align.", "id-align --target news.id en.conll | id-project --drop-empty"),
    ],
)
@options.target
@click.option(
    "--alignments",
    metavar="FILE",
    help="Links in Pharaoh's format, a line for each pair. By default, the `# alignment` comments.",
)
@click.option(
    "--links-count",
    type=options.choice("tokens", "spaces"),
    help="What --alignments counts: tokens, or the words between spaces in the text and `# text`. "
    "By default, tokens in columns and spaces in text.",
)
@click.option("--drop-empty", is_flag=True, help="Drop the sentences that have no entity.")
@click.option(
    "--drop-unmatched",
    is_flag=True,
    help="Drop a translation with a capitalised word that stands for nothing in the source.",
)
@options.aligning(
    options.choice("embed", "eflomal", "spelling"),
    "Align anew: as id-align does, or by the names' spelling alone. Given no "
    "links, embed, or spelling without the neural extra.",
)
@options.quiet
@options.output
@options.tag_column("The column of spans. Found if not given.")
@options.reading(*options.COLUMNS)
def main(
    files: Sequence[str],
    target: str | None,
    target_from: str | None,
    target_encoding: str,
    alignments: str | None,
    links_count: str | None,
    drop_empty: bool,
    drop_unmatched: bool,
    method: str | None,
    encoder: str | None,
    layer: int | None,
    symmetry: str | None,
    device: str,
    threads: int | None,
    quiet: bool,
    output: str,
    tag_column: str | None,
    format_name: str | None,
    encoding: str,
    token_column: str | None,
) -> None:
    """Move each sentence's entities onto its translation.

    Writes the translations as a token and a tag a line. Spans move whole, by the links and by the
    names' spelling, and never overlap. A sentence that loses an entity is dropped, and counted on
    stderr.
    """
    usage.check_stdin(*files, target, alignments)
    usage.check_aligning(method, encoder, layer)
    asks_to_align = bool(method or encoder or layer or symmetry)
    if alignments and asks_to_align:
        raise click.UsageError("with --alignments, there is nothing to align")
    if links_count and not alignments:
        raise click.UsageError("--links-count is for --alignments")

    from idtools.formats.parallel import Parallel
    from idtools.formats.reader import Reader
    from idtools.formats.sink import open_output
    from idtools.jobs.labels import Labels
    from idtools.jobs.projection import Projector, first_filled

    reader = Reader(format_name, encoding, token_column, follow=True)
    projector = Projector(Labels(tag_column, "projection"), drop_empty, drop_unmatched)
    with open_output(output) as write:
        parallel = Parallel(
            target, Reader(target_from, target_encoding), alignments, not asks_to_align, links_count
        )
        first, blocks = first_filled(parallel.pairs(reader, files))
        if first and not first.links:
            projector.labels.column(first.source.table)  # before a model takes its time to load
            if not (asks_to_align or are_installed(NEURAL_PACKAGES)):
                complain("no alignment is given, and no neural extra: going by spelling alone")
            elif method != "spelling":
                from idtools.engine.placement import Placement
                from idtools.jobs.alignment import Alignment

                placement = Placement(device, threads=threads)
                blocks = Alignment(method or "embed", encoder, layer, symmetry, placement)(blocks)
        for pairs in blocks:
            write(projector(pairs))
    if not quiet and (report := projector.drops.report()):
        complain(report)
