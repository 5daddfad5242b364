"""Options that several commands share."""

import codecs
import os
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import click

from idtools.core.version import VERSION

Function = TypeVar("Function", bound=Callable[..., Any])
SCHEME_NAMES = ("bio", "iob1", "bioes", "bilou", "io", "bare")
COLUMNS, RECORDS = ("conll", "conllu"), ("jsonl", "json", "csv")
LABELLED = (*COLUMNS, "inline", "jsonl", "json")
OUTPUT = click.Path(dir_okay=False, readable=False, allow_dash=True)


def choice(*names: str) -> click.Choice[str]:
    return click.Choice(names, case_sensitive=False)


def encoding_name(ctx: click.Context, parameter: click.Parameter, name: str) -> str:
    try:
        "".encode(name), b"a".decode(name, "ignore")
    except LookupError:
        raise click.BadParameter(f"there is no text encoding called {name!r}") from None
    return codecs.lookup(name).name


def _items(values: Sequence[str]) -> list[str]:
    return [item.strip() for value in values for item in value.split(",") if item.strip()]


def comma_separated(
    ctx: click.Context, parameter: click.Parameter, values: Sequence[str]
) -> list[str]:
    return _items(values)


def read_mapping(values: Sequence[str], encoding: str) -> dict[str, str]:
    """What --map says: pairs, and the names of files or presets."""
    pairs: list[tuple[str, str]] = []
    for value in values:
        if _items([value]) and ("=" not in value or os.path.isfile(value)):
            from idtools.formats.tag_map import read_tag_map

            pairs += read_tag_map(value, encoding)
            continue
        for item in _items([value]):
            old, _, new = map(str.strip, item.partition("="))
            if not old or len(new.split()) != 1:
                raise click.BadParameter(f"{item!r} is not OLD=NEW", param_hint="--map")
            pairs.append((old, new))
    mapping: dict[str, str] = {}
    for old, new in pairs:
        if mapping.setdefault(old, new) != new:
            raise click.BadParameter(f"{old} is given two new names", param_hint="--map")
    return mapping


def _stacked(*options: Callable[[Function], Function]) -> Callable[[Function], Function]:
    """They show in --help in this order."""

    def decorate(command: Function) -> Function:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def reading(*formats: str) -> Callable[[Function], Function]:
    """The files to read, and how."""
    token_column = click.option(
        "--token-column",
        metavar="COLUMN",
        help="The column of tokens: a number from 1, or a header's name. Found if not given.",
    )
    return _stacked(
        click.argument(
            "files",
            nargs=-1,
            metavar="[FILE]...",
            type=click.Path(readable=False, allow_dash=True),
            callback=_files_or_stdin,
        ),
        click.option(
            "--from",
            "format_name",
            type=choice(*formats),
            help="The input's format. Found if not given.",
        ),
        click.option(
            "--encoding",
            default="utf-8",
            show_default=True,
            metavar="NAME",
            callback=encoding_name,
            help="The input's encoding. Output is always UTF-8.",
        ),
        *[token_column] * ("conll" in formats),
        click.version_option(VERSION, message="%(prog)s (idtools) %(version)s"),
    )


def _files_or_stdin(
    ctx: click.Context, parameter: click.Parameter, files: Sequence[str]
) -> Sequence[str]:
    return files or ["-"]


def side_encoding(option: str) -> Callable[[Function], Function]:
    return click.option(
        f"--{option}-encoding",
        default="utf-8",
        metavar="NAME",
        callback=encoding_name,
        help=f"The encoding of a --{option} file, if not UTF-8.",
    )


def seed(help: str) -> Callable[[Function], Function]:
    kind = click.IntRange(0, 2**32)
    return click.option("--seed", type=kind, default=1, show_default=True, metavar="N", help=help)


output = click.option(
    "-o",
    "--output",
    default="-",
    metavar="FILE",
    type=OUTPUT,
    help="Write here, not to stdout. It appears only when whole, compressed if its name says so.",
)
fields = click.option(
    "--field",
    "fields",
    multiple=True,
    metavar="NAME",
    help="The field of a record that holds text, or a dotted path to it. May be repeated. "
    "By default, the obvious one.",
)
threads = click.option(
    "--threads",
    type=click.IntRange(1),
    metavar="N",
    help="Cores to use. By default, all that this process may.",
)
device = click.option(
    "--device",
    type=choice("auto", "cpu", "cuda"),
    default="cpu",
    show_default=True,
    help="auto takes a GPU where there is one and it pays. No GPU has run this code yet.",
)
mapping = _stacked(
    click.option(
        "--map",
        "renamings",
        multiple=True,
        metavar="OLD=NEW,...|FILE",
        help="Rename span types, or POS tags. A type that becomes O is dropped. A file has an old "
        "and a new name on each line; pisceldo is one that ships.",
    ),
    side_encoding("map"),
)
target = _stacked(
    click.option(
        "--target",
        metavar="FILE",
        help="The translations: columns, or text with a sentence a line. By default, each "
        "sentence's `# translation` comment.",
    ),
    click.option(
        "--target-from",
        type=choice(*COLUMNS, "text"),
        help="The format of --target. Found if not given.",
    ),
    side_encoding("target"),
)
exclusion = _stacked(
    click.option(
        "--exclude",
        multiple=True,
        metavar="FILE",
        help="Drop the sentences that this file has, ignoring case and punctuation. May be "
        "repeated.",
    ),
    side_encoding("exclude"),
)
recipe = _stacked(
    click.option(
        "--recipe",
        "recipe_name",
        metavar="FILE",
        help="Settings in TOML, or a preset: khairunnisa, ikhwantri, pisceldo, fu-bilstm-crf, "
        "fu-neuralner, fu-cnn-bilstm, fu-cnn-bilstm-crf or audit. Options override it.",
    ),
    click.option(
        "--set", "settings", multiple=True, metavar="KEY=VALUE", help="Set any key of the recipe."
    ),
    click.option(
        "--embed",
        multiple=True,
        metavar="KIND[=SOURCE]",
        help="Add to the stack of a bilstm-crf or hsa: words, char-cnn, char-lstm, vectors=FILE, "
        "charlm=PATH, bilm=DIR or transformer=NAME.",
    ),
)
quiet = click.option("-q", "--quiet", is_flag=True, help="Do not say what was left or dropped.")


def training(batch_help: str) -> Callable[[Function], Function]:
    """What id-train and id-pretrain share."""
    return _stacked(
        click.option(
            "--seed",
            type=click.IntRange(0, 2**32),
            metavar="N",
            help="Seeds all that is random.  [default: 1]",
        ),
        click.option("--epochs", type=click.IntRange(1), metavar="N", help="Passes over the data."),
        click.option(
            "--learning-rate",
            type=click.FloatRange(0, min_open=True),
            metavar="RATE",
            help="The peak learning rate.",
        ),
        click.option("--batch-size", type=click.IntRange(1), metavar="N", help=batch_help),
        click.option(
            "-v",
            "--verbose",
            is_flag=True,
            help="Report each epoch even when stderr is no terminal.",
        ),
        device,
        threads,
    )


def screening(help: str) -> Callable[[Function], Function]:
    return _stacked(
        click.option("--screen", metavar="MODEL", help=help),
        click.option(
            "--screen-confidence",
            type=click.FloatRange(0, 1),
            metavar="P",
            help="How sure the screen must be. Higher is slower.  [default: 0.8]",
        ),
    )


def aligning(methods: click.Choice[str], method_help: str) -> Callable[[Function], Function]:
    """What id-align and id-project share."""
    return _stacked(
        click.option("--method", type=methods, help=method_help),
        click.option(
            "--encoder",
            metavar="NAME",
            help="That of embed, by hub name or folder.  [default: sentence-transformers/LaBSE]",
        ),
        click.option(
            "--layer",
            type=click.IntRange(1),
            metavar="N",
            help="The layer that embed compares. By default 6, or two thirds up another encoder.",
        ),
        click.option(
            "--symmetrise",
            "symmetry",
            type=choice("intersection", "union", "grow-diag", "grow-diag-final-and"),
            help="How the two directions' links are joined. By default the first for embed, and "
            "the last for eflomal.",
        ),
        device,
        threads,
    )


def tag_column(help: str) -> Callable[[Function], Function]:
    return click.option("--tag-column", metavar="COLUMN", help=help)
