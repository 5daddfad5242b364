"""What each of id-check's four jobs makes of its options. Each imports only what it needs."""

import json
from collections.abc import Iterable, Sequence
from itertools import islice
from math import ceil
from typing import Any

from idtools.cli import options
from idtools.cli.command import complain
from idtools.formats.sink import Write
from idtools.formats.table import Table
from idtools.training.recipe import DEFAULT_ENCODER

Files = Sequence[tuple[str, Iterable[Table]]]


def check(
    inputs: Files,
    faults: Sequence[Any],
    tag_column: str | None,
    write: Write,
    as_json: bool,
    scheme: str | None,
    fail_on: Sequence[str],
    limit: int,
    **_: Any,
) -> list[str]:
    """Gives what makes it fail."""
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


def audit(
    inputs: Files,
    tag_column: str | None,
    write: Write,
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


def merge(
    inputs: Files,
    tag_column: str | None,
    write: Write,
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


def agreement(
    inputs: Files,
    tag_column: str | None,
    write: Write,
    as_json: bool,
    renamings: Sequence[str],
    map_encoding: str,
    **_: Any,
) -> None:
    from idtools.core.relabel import Relabeller
    from idtools.evaluate.grids import as_plain
    from idtools.jobs.comparing import measure_agreement

    relabeller = Relabeller(options.read_mapping(renamings, map_encoding))
    agreement = measure_agreement(inputs, tag_column, relabeller, complain)
    write(json.dumps(agreement.facts()) + "\n" if as_json else as_plain(agreement.grids()))
