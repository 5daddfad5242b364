"""id-align"""

from collections.abc import Sequence

import click

from idtools.cli import options, usage
from idtools.cli.command import Filter


@click.command(
    "id-align",
    cls=Filter,
    examples=[
        ("Links in Pharaoh's format.", "id-align --target news.id --to pharaoh news.en > links"),
        (
            "Translate a corpus, and carry its labels over.",
            "id-translate --model Helsinki-NLP/opus-mt-en-id en.conll | id-align | id-project",
        ),
        ("The thesis's aligner.", "id-align --method eflomal --target news.id tagged.conll"),
    ],
)
@options.target
@options.aligning(
    options.choice("embed", "eflomal"),
    "embed, the default, compares a multilingual encoder's states. eflomal learns from the corpus "
    "itself, needs its own extra, and gives other links each time.",
)
@options.output
@click.option(
    "--to",
    type=options.choice("conll", "pharaoh"),
    default="conll",
    show_default=True,
    help="conll is the input, with `# translation` and `# alignment` comments. pharaoh is a line "
    "of links for each pair; in text, it counts the words between spaces.",
)
@options.reading(*options.COLUMNS, "text")
def main(
    files: Sequence[str],
    target: str | None,
    target_from: str | None,
    target_encoding: str,
    method: str | None,
    encoder: str | None,
    layer: int | None,
    symmetry: str | None,
    device: str,
    threads: int | None,
    output: str,
    to: str,
    format_name: str | None,
    encoding: str,
    token_column: str | None,
) -> None:
    """Link each word of a sentence to those of its translation.

    Reads columns, or text with a sentence a line, in any two languages. A pair with an empty side
    gets no links, and keeps its place.
    """
    usage.check_stdin(*files, target)
    usage.check_aligning(method, encoder, layer)

    from idtools.engine.placement import Placement
    from idtools.formats.parallel import Parallel
    from idtools.formats.pharaoh import write_links
    from idtools.formats.reader import Reader
    from idtools.formats.sides import joined_tokens
    from idtools.formats.sink import open_output
    from idtools.formats.writer import Joiner, as_text
    from idtools.jobs.alignment import Alignment

    reader = Reader(format_name, encoding, token_column, follow=True)
    placement = Placement(device, threads=threads)
    align = Alignment(method or "embed", encoder, layer, symmetry, placement, to == "pharaoh")
    with open_output(output) as write:
        joiner = Joiner(write)
        for pairs in align(
            Parallel(target, Reader(target_from, target_encoding)).pairs(reader, files)
        ):
            assert pairs.links
            lines = write_links(pairs.links, len(pairs.targets))
            if to == "pharaoh":
                write(as_text(lines))
            else:
                texts = [joined_tokens(sentence.tokens) for sentence in pairs.targets]
                joiner.add_file([pairs.source.with_notes(translation=texts, alignment=lines)])
