"""Man pages from the commands' own help. `python -m idtools.cli.manual man` rewrites them."""

import inspect
import sys
from pathlib import Path

import click

from idtools.cli import (
    align,
    check,
    convert,
    evaluate,
    match,
    pretrain,
    project,
    tag,
    tokenize,
    train,
    translate,
    vote,
)
from idtools.cli.command import Filter
from idtools.core.version import VERSION

COMMANDS: tuple[Filter, ...] = (
    tag.main,
    tokenize.main,
    train.main,
    pretrain.main,
    evaluate.main,
    convert.main,
    translate.main,
    align.main,
    project.main,
    vote.main,
    match.main,
    check.main,
)
_STATUSES = {
    "0": "All is well, or the reader of the output closed the pipe.",
    "1": "Bad data or a bad model. One line on stderr gives the file, the line and the cause.",
    "2": "Bad usage.",
    "130": "Interrupted.",
}


def _roff(text: str) -> str:
    """Text as one line in which nothing is a request or an escape."""
    return r"\&" + " ".join(text.split()).replace("\\", r"\e").replace("-", r"\-").replace(
        "'", r"\(aq"
    )


def _page(command: Filter) -> str:
    name = str(command.name)
    context = click.Context(command, info_name=name, **command.context_settings)
    summary, *paragraphs = inspect.cleandoc(command.help or "").split("\n\n")
    lines = [f'.TH {name.upper()} 1 "" "idtools {VERSION}" "User Commands"']
    lines += [".SH NAME", _roff(f"{name} - {summary[0].lower()}{summary[1:-1]}")[2:]]
    lines += [
        ".SH SYNOPSIS",
        f".B {_roff(name)}",
        _roff(" ".join(command.collect_usage_pieces(context))),
    ]
    lines += [".SH DESCRIPTION", "\n.PP\n".join(map(_roff, paragraphs)), ".SH OPTIONS"]
    for parameter in command.get_params(context):
        if isinstance(parameter, click.Option) and (record := parameter.get_help_record(context)):
            lines += [".TP", rf"\fB{_roff(record[0])}\fR", _roff(record[1])]
    lines.append(".SH EXIT STATUS")
    for status, meaning in _STATUSES.items():
        lines += [".TP", f".B {status}", _roff(meaning)]
    lines.append(".SH EXAMPLES")
    for remark, example in command.examples:
        lines += [".TP", _roff(remark), ".nf", _roff(example), ".fi"]
    others = (f"{other.name}(1)" for other in COMMANDS if other is not command)
    return "\n".join([*lines, ".SH SEE ALSO", _roff(", ".join(others))]) + "\n"


def pages() -> dict[str, str]:
    return {f"{command.name}.1": _page(command) for command in COMMANDS}


if __name__ == "__main__":
    for file_name, page in pages().items():
        Path(sys.argv[1], file_name).write_text(page, "utf-8")
