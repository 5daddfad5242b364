"""id-match"""

import os
from collections.abc import Sequence
from pathlib import Path

import click

from idtools.cli import options, usage
from idtools.cli.command import Filter, complain

_WORDS_TO_EXPECT_A_NAME = 1000


def _keyed(value: str) -> tuple[str | None, str]:
    key, sign, rest = value.partition("=")
    return (key.strip(), rest) if sign and not os.path.exists(value) else (None, value)


def _by_path(values: Sequence[str]) -> dict[Path, str]:
    """What is for every other file is under the root."""
    pairs = (value.rpartition("=") for value in values)
    return {Path(path or "/").absolute(): own for path, _, own in pairs}


def _encodings(
    ctx: click.Context, parameter: click.Parameter, values: Sequence[str]
) -> dict[Path, str]:
    return {
        path: options.encoding_name(ctx, parameter, own) for path, own in _by_path(values).items()
    }


def _holders(path: str) -> list[Path]:
    return [Path(path).absolute(), *Path(path).absolute().parents]


def _own(settings: dict[Path, str], path: str) -> str | None:
    return next((settings[holder] for holder in _holders(path) if holder in settings), None)


@click.command(
    "id-match",
    cls=Filter,
    examples=[
        ("Mark the listed names.", "id-match -g PER=people.txt -g LOC=places.csv news.txt"),
        (
            "Train a tagger with no labelled data.",
            "id-match -g names.tsv --expand --unknown news.txt | id-train -o model",
        ),
        (
            "Find a corpus's names in other text.",
            "id-convert --to gazetteer train.conll | id-match -g - news.txt",
        ),
    ],
)
@click.option(
    "-g",
    "--gazetteer",
    "gazetteers",
    multiple=True,
    required=True,
    metavar="TYPE=FILE",
    help="Names of this type: one a line, or a column of a sheet. May be repeated. Leave out TYPE= "
    "if the file has a column of types. The type O lists what is no name.",
)
@click.option(
    "--gazetteer-encoding",
    "encodings",
    multiple=True,
    metavar="[PATH=]NAME",
    callback=_encodings,
    help="The encoding of the gazetteers, if not UTF-8; or of one file or folder of them.",
)
@click.option(
    "--name-column",
    "name_columns",
    multiple=True,
    metavar="[PATH=]COLUMN",
    callback=lambda ctx, parameter, values: _by_path(values),
    help="The column of names, in gazetteers that have columns. Found if not given.",
)
@click.option(
    "--expand",
    is_flag=True,
    help="Also find parts of people's names, names without their titles, regions without their "
    "KABUPATEN, and organisations' initials.",
)
@click.option(
    "--case",
    type=options.choice("capitals", "exact", "any"),
    default="capitals",
    show_default=True,
    help="capitals: the lists may be in any case, but a name in the text must be capitalised. "
    "exact: as the list has it. any: for text in lower case.",
)
@click.option(
    "--no-guard",
    is_flag=True,
    help="Match common words, titles and dates too, and give a name of two types the first.",
)
@click.option(
    "--unknown",
    is_flag=True,
    help="Write ?, not O, for a word that may be part of a name that the lists lack. id-train "
    "then sums over its labels.",
)
@options.fields
@options.output
@click.option(
    "--to",
    type=options.choice(*options.COLUMNS, *options.RECORDS, "pretty"),
    help="The output's format, as in id-tag. By default conll, or conllu for conllu.",
)
@options.reading(*options.COLUMNS, "text", *options.RECORDS, "tsv", "inline")
def main(
    files: Sequence[str],
    gazetteers: Sequence[str],
    encodings: dict[Path, str],
    name_columns: dict[Path, str],
    expand: bool,
    case: str,
    no_guard: bool,
    unknown: bool,
    fields: tuple[str, ...],
    output: str,
    to: str | None,
    format_name: str | None,
    encoding: str,
    token_column: str | None,
) -> None:
    """Label text from lists of names: distant supervision.

    A match starts and ends on token boundaries, within a sentence. Where two overlap, the longer
    wins. Reads what id-tag reads, and adds a last column of BIO tags.
    """
    from idtools.formats.gazetteers import is_type, read_gazetteer
    from idtools.formats.reader import Reader
    from idtools.jobs.matching import CorpusSettings, ListTagger
    from idtools.jobs.outcomes import Outcome
    from idtools.jobs.stream import tag_into_one
    from idtools.transfer.matching.gazetteer import Rules

    typed = list(map(_keyed, gazetteers))
    paths = [path for _, path in typed]
    usage.check_stdin(*files, *paths)
    usage.check_spared([output], paths)
    usage.check_fields(fields, format_name)
    for type_, path in typed:
        if type_ is not None and not (is_type(type_) and path):
            raise click.BadParameter(f"'{type_}={path}' is not TYPE=FILE", param_hint="--gazetteer")
    holders = {holder for path in paths for holder in _holders(path)}
    if strangers := {*encodings, *name_columns} - holders:
        raise click.UsageError(f"no --gazetteer is {min(strangers)}, or lies in it")
    if unknown and to not in (None, *options.COLUMNS):
        raise click.UsageError("--unknown needs columns: --to conll or conllu")

    def load() -> ListTagger:
        lists = []
        for type_, path in typed:
            how = _own(encodings, path) or "utf-8", _own(name_columns, path)
            lists += read_gazetteer(path, type_, *how, complain)
        return ListTagger(lists, Rules(case, expand, not no_guard, unknown))

    reader = Reader(format_name, encoding, token_column, follow=True, fields=fields)
    outcomes: list[Outcome] = []
    tag_into_one(files, output, None, load, CorpusSettings(reader, to), outcomes)
    words = sum(own.counts.words for own in outcomes)
    if words >= _WORDS_TO_EXPECT_A_NAME and not any(own.counts.entities for own in outcomes):
        complain(f"no name was found in {words:,} words: has each list a name on each line?")
