"""id-check"""

import sys
from collections.abc import Sequence
from typing import Any

import click
from click.core import ParameterSource

from idtools.cli import options, usage
from idtools.cli.command import BAD_DATA, Filter, complain
from idtools.training.recipe import TAGGERS

_FINDINGS = ("leaks", "duplicates", "conflicts")
# The options that only some of its four jobs take.
_OWN_OPTIONS = {
    "": {"as_json", "scheme", "fail_on", "limit"},
    "audit": {
        "architecture",
        "recipe_name",
        "settings",
        "embed",
        "folds",
        "top",
        "seed",
        "device",
        "threads",
    },
    "merge": {"new_tags", "merge_encoding"},
    "agreement": {"as_json", "renamings", "map_encoding"},
}


def _findings(ctx: click.Context, parameter: click.Parameter, values: Sequence[str]) -> list[str]:
    kind = options.choice(*_FINDINGS)
    return [kind(item, parameter, ctx) for item in options.comma_separated(ctx, parameter, values)]


def _top(ctx: click.Context, parameter: click.Parameter, value: str | None) -> int | float | None:
    """A count, or a share."""
    if value and value.endswith("%"):
        return click.IntRange(1, 100)(value[:-1], parameter, ctx) / 100
    return None if value is None else click.IntRange(1)(value, parameter, ctx)


@click.command(
    "id-check",
    cls=Filter,
    examples=[
        ("Validate, count and compare splits.", "id-check --fail-on leaks train.conll test.conll"),
        (
            "The labels most worth a second look.",
            "id-check --audit --top 100 train.conll > look.conll",
        ),
        ("Put the corrections back.", "id-check --merge look.conll -o better.conll train.conll"),
        ("Compare annotators.", "id-check --agreement ani.conll budi.conll citra.conll"),
    ],
)
@click.option("--json", "as_json", is_flag=True, help="Write the report as JSON, with whole lists.")
@click.option(
    "--scheme",
    type=options.choice(*options.SCHEME_NAMES),
    help="Hold span tags to this scheme. By default, the one that each file fits best.",
)
@click.option(
    "--fail-on",
    multiple=True,
    metavar="KIND,...",
    callback=_findings,
    help="Exit 1 on these too: leaks, duplicates, conflicts.",
)
@click.option(
    "--limit",
    type=click.IntRange(1),
    default=20,
    show_default=True,
    metavar="N",
    help="Show this many of each kind of finding.",
)
@click.option(
    "--audit",
    is_flag=True,
    help="Write the sentences as CoNLL, by how surely a cross-validated model disputes a label.",
)
@click.option("--top", metavar="N|N%", callback=_top, help="Write only so many of them.")
@click.option(
    "--arch",
    "architecture",
    type=options.choice(*TAGGERS),
    help="The audit's model. By default a BiLSTM-CRF over frozen XLM-R. crf is far "
    "quicker and needs no torch, but finds fewer.",
)
@options.recipe
@click.option(
    "--folds",
    type=click.IntRange(2),
    default=5,
    show_default=True,
    metavar="K",
    help="Of the audit.",
)
@options.seed("Seeds the audit.")
@options.device
@options.threads
@click.option(
    "--merge", metavar="FILE", help="Write the corpus with the tags of this file's sentences."
)
@click.option(
    "--new-tags", is_flag=True, help="Let --merge bring types or tags that the corpus lacks."
)
@options.side_encoding("merge")
@click.option(
    "--agreement",
    is_flag=True,
    help="Compare annotations of the same tokens: a file each, or the columns of one file.",
)
@options.mapping
@options.output
@options.tag_column("The column of tags. Found if not given.")
@options.reading(*options.LABELLED, "text")
def main(
    files: Sequence[str],
    output: str,
    tag_column: str | None,
    format_name: str | None,
    encoding: str,
    token_column: str | None,
    **given: Any,
) -> None:
    """Validate, count, compare and audit corpora.

    By default it reports each file's counts, the sentences that are repeated in it or leak from
    an earlier one, its overlap with the first, and the phrases that are labelled in several ways.
    Each bad row or illegal tag sequence gets a line on stderr, and the exit status is then 1.
    """
    job, *others = [name for name in _OWN_OPTIONS if name and given[name]] or [""]
    if others:
        raise click.UsageError("give one of --audit, --merge and --agreement")
    context = click.get_current_context()
    for parameter in context.command.params:
        owners = [name for name, own in _OWN_OPTIONS.items() if parameter.name in own]
        is_given = context.get_parameter_source(str(parameter.name)) is ParameterSource.COMMANDLINE
        if is_given and owners and job not in owners:
            fit = f"does not go with --{job}" if job else f"needs --{owners[0]}"
            raise click.UsageError(f"{parameter.opts[-1]} {fit}")
    usage.check_stdin(*files, given["merge"])
    usage.check_spared([output], [given["merge"]] if job == "merge" else files)

    from idtools.cli import check_jobs
    from idtools.core.errors import DataError
    from idtools.formats.reader import Reader
    from idtools.formats.sink import open_output
    from idtools.formats.source import source_name

    reader = Reader(format_name, encoding, token_column)
    faults: list[list[DataError]] = [[] for _ in files]
    inputs = [
        (source_name(path), reader.tables(path, None if job else met.append))
        for path, met in zip(files, faults, strict=True)
    ]
    with open_output(output) as write:
        if job:
            getattr(check_jobs, job)(inputs, tag_column, write, **given)
            return
        failures = check_jobs.check(inputs, faults, tag_column, write, **given)
        for failure in failures:
            complain(failure)
        if failures and output != "-":  # or Make would take the report for a pass
            sys.exit(BAD_DATA)
    if failures:
        sys.exit(BAD_DATA)
