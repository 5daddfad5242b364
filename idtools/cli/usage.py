"""Refusing options that do not go together."""

import os
from collections.abc import Iterable, Sequence
from itertools import product

import click

from idtools.cli.options import COLUMNS


def refuse(*rules: tuple[object, str]) -> None:
    """Each is whether some options clash, and what to say then."""
    for is_wrong, complaint in rules:
        if is_wrong:
            raise click.UsageError(complaint)


def check_screening(screen: str | None, confidence: float | None) -> None:
    refuse((confidence is not None and not screen, "--screen-confidence needs --screen"))


def check_stdin(*paths: str | None) -> None:
    if paths.count("-") > 1:
        raise click.UsageError("stdin can be read only once")


def check_spared(outputs: Iterable[str], inputs: Iterable[str | None]) -> None:
    """For an output that is no new version of these inputs."""
    for output, path in product(outputs, filter(None, inputs)):
        if all(map(os.path.isfile, (output, path))) and os.path.samefile(output, path):
            raise click.UsageError(f"{output} is an input, and would be overwritten")


def check_aligning(method: str | None, encoder: str | None, layer: int | None) -> None:
    if (encoder or layer) and method not in (None, "embed"):
        raise click.UsageError("--encoder and --layer are for --method embed")


def check_fields(fields: Sequence[str], format_name: str | None) -> None:
    if fields and format_name in (*COLUMNS, "text", "inline"):
        raise click.UsageError(f"--field is for records, and --from {format_name} has none")
