"""id-tag"""

from collections.abc import Sequence

import click

from idtools.cli import options
from idtools.cli.command import Filter


@click.command(
    "id-tag",
    cls=Filter,
    examples=[
        ("Find the names in a sentence.", "echo 'Joko Widodo tiba di Bogor.' | id-tag"),
        ("Score your own model on a test file.", "id-tag -m model < test.conll | id-eval"),
        ("Tag English with a model from the hub.", "id-tag -m dslim/bert-base-NER news.txt"),
    ],
)
@click.option(
    "-m",
    "--model",
    default="ner",
    show_default=True,
    metavar="MODEL",
    help="A bundled model, a model folder, or a Hugging Face token-classification model.",
)
@click.option(
    "--confidence",
    is_flag=True,
    help="Add a column: the probability of the word's whole span, or outside spans of its tag.",
)
@options.output
@click.option(
    "--to",
    type=options.choice("conll", "conllu"),
    help="The output's format. By default, the input's.",
)
@click.option(
    "--precision",
    type=options.choice("int8", "fp32"),
    default="int8",
    show_default=True,
    help="fp32 is the slow reference, and needs torch.",
)
@options.threads
@options.reading
def main(
    files: Sequence[str],
    model: str,
    confidence: bool,
    output: str,
    to: str | None,
    precision: str,
    threads: int | None,
    format_name: str | None,
    encoding: str,
    token_column: str | None,
) -> None:
    """Tag named entities or parts of speech.

    Reads CoNLL columns, CoNLL-U or text, from the files or stdin. Columns come out as they went
    in, plus a last one. CoNLL-U gets NER= in MISC, or its empty UPOS filled. Text comes out as a
    token, a tab and a tag on each line.
    """
    from idtools.formats.convert import Converter
    from idtools.formats.reader import Reader
    from idtools.formats.sink import open_output
    from idtools.formats.tag_writer import TagWriter
    from idtools.formats.writer import Joiner
    from idtools.jobs.models import load_tagger

    reader = Reader(format_name, encoding, token_column, follow=True)
    with open_output(output) as write:
        tagger = load_tagger(model, precision, threads)
        joiner = Joiner(write)
        for path in files:
            tables = map(Converter(to), reader.tables(path))
            writer = TagWriter(bool(tagger.scheme))
            joiner.add_file(
                writer.render(table, *prediction)
                for table, prediction in tagger.tag_blocks(tables, confidence)
            )
