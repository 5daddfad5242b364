"""id-check"""

import sys
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from math import ceil
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from idtools.cli import options
from idtools.cli.command import BAD_DATA, Filter, complain
from idtools.training.recipe import DEFAULT_ENCODER, TAGGERS

if TYPE_CHECKING:
    from idtools.formats.sink import Write
    from idtools.formats.table import Table

    Files = Sequence[tuple[str, Iterable[Table]]]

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
    help="The audit's model. By default a BiLSTM-CRF over frozen XLM-R. crf is "
    " far quicker and needs no torch, but finds fewer.",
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
    options.check_stdin(*files, given["merge"])
    options.check_spared([output], [given["merge"]] if job == "merge" else files)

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
            jobs: dict[str, Callable[..., None]] = {
                "audit": _audit,
                "merge": _merge,
                "agreement": _agree,
            }
            jobs[job](inputs, tag_column, write, **given)
            return
        failures = _check(inputs, faults, tag_column, write, **given)
        for failure in failures:
            complain(failure)
        if failures and output != "-":  # or Make would take the report for a pass
            sys.exit(BAD_DATA)
    if failures:
        sys.exit(BAD_DATA)


def _check(
    inputs: "Files",
    faults: Sequence[Any],
    tag_column: str | None,
    write: "Write",
    as_json: bool,
    scheme: str | None,
    fail_on: Sequence[str],
    limit: int,
    **_: Any,
) -> list[str]:
    """Gives what makes it fail."""
    import json

    from idtools.core.errors import DataError
    from idtools.core.schemes import SCHEMES
    from idtools.evaluate.census import Census
    from idtools.evaluate.grids import as_plain
    from idtools.formats.annotation import read_annotation

    files = []
    for (source, tables), met in zip(inputs, faults, strict=True):
        files.append(read_annotation(tables, source, tag_column, met.append))
        met += [DataError("has no sentences", source)] * (not len(files[-1].words))
    census = Census(files, faults, SCHEMES.get(scheme or ""))
    write(json.dumps(census.facts()) + "\n" if as_json else as_plain(census.grids(limit)))
    failures = list(map(str, census.errors[:limit]))
    failures += [f"and {len(census.errors) - limit:,} more: see --limit"] * (
        len(census.errors) > limit
    )
    return failures + [
        f"{kind}: {len(found):,}" for kind in fail_on if (found := getattr(census, kind))
    ]


def _audit(
    inputs: "Files",
    tag_column: str | None,
    write: "Write",
    architecture: str | None,
    recipe_name: str | None,
    settings: Sequence[str],
    embed: Sequence[str],
    folds: int,
    top: int | float | None,
    seed: int,
    device: str,
    threads: int | None,
    **_: Any,
) -> None:
    from idtools.cli.recipes import chosen_recipe
    from idtools.core.errors import require_neural
    from idtools.engine.placement import Placement
    from idtools.formats.annotation import read_annotation
    from idtools.formats.corrections import render_suspect
    from idtools.jobs.audit import Audit
    from idtools.training.train import Setting

    if not (architecture or recipe_name):
        require_neural("the audit, but for --arch crf,")
        recipe_name, embed = "audit", embed or [f"transformer={DEFAULT_ENCODER}"]
    chosen = {"architecture": architecture, "seed": seed}
    recipe, earlier = chosen_recipe(recipe_name, settings, embed, chosen)
    files = [read_annotation(tables, source, tag_column) for source, tables in inputs]
    if isinstance(top, float):
        top = ceil(round(top * sum(len(file.bounds) - 1 for file in files), 6))
    setting = Setting(earlier=earlier, placement=Placement(device, threads=threads), warn=complain)
    write("".join(map(render_suspect, islice(Audit(recipe, setting, folds)(files), top))))


def _merge(
    inputs: "Files",
    tag_column: str | None,
    write: "Write",
    merge: str,
    new_tags: bool,
    merge_encoding: str,
    **_: Any,
) -> None:
    from idtools.formats.corpus_writer import CorpusWriter
    from idtools.formats.reader import Reader
    from idtools.formats.source import side_file
    from idtools.jobs.merging import merged

    with side_file("merge"):
        corrected = list(Reader(encoding=merge_encoding).tables(merge))
    writer = CorpusWriter(None, tag_column, write)
    for table in merged((tables for _, tables in inputs), corrected, tag_column, new_tags):
        writer.add_file([table])


def _agree(
    inputs: "Files",
    tag_column: str | None,
    write: "Write",
    as_json: bool,
    renamings: Sequence[str],
    map_encoding: str,
    **_: Any,
) -> None:
    import json

    from idtools.core.relabel import Relabeller
    from idtools.evaluate.grids import as_plain
    from idtools.jobs.comparing import measure_agreement

    relabeller = Relabeller(options.read_mapping(renamings, map_encoding))
    agreement = measure_agreement(inputs, tag_column, relabeller, complain)
    write(json.dumps(agreement.facts()) + "\n" if as_json else as_plain(agreement.grids()))
