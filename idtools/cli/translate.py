"""id-translate"""

from collections.abc import Sequence
from typing import Any

import click

from idtools.cli import options, usage
from idtools.cli.command import Filter, complain
from idtools.core.errors import require_neural


@click.command(
    "id-translate",
    cls=Filter,
    examples=[
        (
            "Train on an English corpus, turned into Indonesian word by word.",
            "id-translate --dictionary en-id.txt < en.conll | id-train -o model",
        ),
        ("Spanish, by way of English.", "id-translate --pivot es-en.txt en-id.txt es.conll"),
        (
            "By aligned vectors.",
            "id-translate --vectors wiki.multi.en.vec wiki.multi.id.vec en.conll",
        ),
        (
            "Through a translation model, with the entities kept safe.",
            "id-translate --model Helsinki-NLP/opus-mt-en-id --placeholders en.conll",
        ),
    ],
)
@click.option(
    "--dictionary",
    "dictionaries",
    multiple=True,
    metavar="FILE",
    help="A word and its translation on each line, or a dictd dictionary. Several combine.",
)
@click.option(
    "--pivot",
    "pivots",
    nargs=2,
    multiple=True,
    metavar="FIRST SECOND",
    help="Two dictionaries that chain through a third language. May be repeated.",
)
@options.side_encoding("dictionary")
@click.option(
    "--vectors",
    nargs=2,
    metavar="SOURCE TARGET",
    help="Vectors in one space, such as MUSE's or id-pretrain map's. With dictionaries, they serve "
    "the words that those lack.",
)
@click.option(
    "--vocabulary",
    type=click.IntRange(1),
    metavar="N",
    help="The words to read of each file of vectors.  [default: 200000]",
)
@click.option(
    "--evidence",
    multiple=True,
    metavar="FILE",
    help="Text in the target language, by which to choose among translations. By default, word "
    "counts of Indonesian news.",
)
@options.side_encoding("evidence")
@click.option(
    "--model",
    metavar="NAME",
    help="A sequence-to-sequence model, by hub name or folder. Needs the neural extra.",
)
@click.option(
    "--placeholders",
    is_flag=True,
    help="Hide each entity from the model, and write the translation with its tags. Dictionaries "
    "then translate the names.",
)
@click.option("--prefix", metavar="TEXT", help="Put before each sentence, for a model such as T5.")
@click.option(
    "--languages",
    nargs=2,
    metavar="SOURCE TARGET",
    help="For a model of many languages, in its own codes: eng_Latn ind_Latn for NLLB.",
)
@click.option(
    "--beams", type=click.IntRange(1, 64), metavar="N", help="By default, the model's own, or 1."
)
@options.device
@options.threads
@options.quiet
@options.output
@click.option(
    "--to",
    type=options.choice("conll", "text"),
    default="conll",
    show_default=True,
    help="text is the translations alone, a line for each sentence, even for one that is dropped.",
)
@options.tag_column("The column of tags to carry over. Found if not given.")
@options.reading(*options.COLUMNS, "text")
def main(
    files: Sequence[str],
    model: str | None,
    placeholders: bool,
    prefix: str | None,
    languages: tuple[str, str] | None,
    beams: int | None,
    device: str,
    threads: int | None,
    quiet: bool,
    output: str,
    to: str,
    tag_column: str | None,
    format_name: str | None,
    encoding: str,
    token_column: str | None,
    **resources: Any,
) -> None:
    """Translate a corpus, and keep its labels.

    Reads columns, or text with a sentence a line. Dictionaries and vectors go word by word, and
    write a token and a tag a line; a name stays unless it has a real translation. A model adds a
    `# translation` comment to each sentence, for id-align and id-project. What was left unchanged
    or dropped is counted on stderr.
    """
    word_lists = [
        *resources["dictionaries"],
        *(own for pair in resources["pivots"] for own in pair),
    ]
    has_words = word_lists or resources["vectors"]
    usage.check_stdin(*files, *word_lists, *resources["evidence"])
    usage.refuse(
        (not (has_words or model), "give --dictionary, --pivot, --vectors or --model"),
        (
            has_words and model and not placeholders,
            "with --model, dictionaries and vectors need --placeholders",
        ),
        (
            not model and (placeholders or prefix or languages or beams or device == "cuda"),
            "--placeholders, --prefix, --languages, --beams and --device are for --model",
        ),
        (resources["evidence"] and not has_words, "--evidence is for dictionaries and vectors"),
        (resources["vocabulary"] and not resources["vectors"], "--vocabulary is for --vectors"),
    )

    from idtools.formats.reader import Reader
    from idtools.formats.sides import read_sides
    from idtools.formats.sink import open_output
    from idtools.formats.writer import Joiner
    from idtools.jobs.labels import Labels
    from idtools.jobs.translation import BehindPlaceholders, ThroughModel, WordByWord
    from idtools.jobs.word_lists import load_words

    reader, as_lines = Reader(format_name, encoding, token_column, follow=True), to == "text"
    translate: WordByWord | ThroughModel
    with open_output(output) as write:
        words = load_words(threads=threads, **resources)
        if model:
            require_neural("--model")
            from idtools.engine.placement import Placement
            from idtools.jobs.models import load_translator

            run = load_translator(
                model, Placement(device, threads=threads), prefix or "", languages, beams
            )
            translate = ThroughModel(run, as_lines)
            if placeholders:
                labels = Labels(tag_column, "--placeholders")
                translate = BehindPlaceholders(run, as_lines, labels=labels, names=words)
        else:
            translate = WordByWord(words, Labels(tag_column), as_lines)
        joiner = Joiner(write)
        for path in files:
            texts = map(translate, read_sides(reader, path))
            if as_lines:
                for text in texts:
                    write(text)
            else:
                joiner.add_file(texts)
    if not quiet and (report := translate.report()):
        complain(report)
