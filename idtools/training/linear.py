"""Training the CRF and the maximum-entropy tagger, which have a solver and no loop."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from random import Random

from idtools.classic.solver import solve
from idtools.classic.templates import Templates
from idtools.core.presets import find_preset
from idtools.core.tags import Tags
from idtools.engine.loading import load_folder
from idtools.engine.placement import USUAL
from idtools.evaluate.scores import headline_score
from idtools.formats.model_folder import MANIFEST, Manifest
from idtools.formats.model_writer import write_manifest, write_weights
from idtools.training.augment import augment
from idtools.training.curve import Curve, write_curve
from idtools.training.lessons import Lessons
from idtools.training.recipe import Recipe


def read_templates(name: str) -> Templates:
    # Only a comment can be anything but ASCII.
    text = find_preset(name, ".template").read_text("utf-8-sig", "replace")
    return Templates.parse(text.split("\n"), name)


def fit_linear(
    recipe: Recipe, lessons: Lessons, manifest: Manifest, workspace: Path
) -> Callable[[Path], None]:
    """Gives what fills its folder."""
    templates, targets = read_templates(recipe.template), lessons.targets
    examples = lessons.examples.take(lessons.sentences)
    examples = augment(examples, targets, recipe, Random(recipe.seed))
    tags, is_local = (
        Tags(targets.labels, targets.likeliest[examples.rows]),
        recipe.architecture == "maxent",
    )
    settings = {"c1": recipe.l1, "c2": recipe.l2, "max_iterations": recipe.epochs}
    keys, table, transitions, losses = solve(
        templates, examples, tags, is_local, settings, workspace
    )
    shape = {"templates": templates.lines(), "rows": len(table), "is_local": is_local}
    manifest = replace(manifest, network=manifest.network | shape)

    def fill(folder: Path) -> None:
        write_weights(folder, {"table": table, "crf.transitions": transitions}, {"keys": keys})
        write_manifest(folder, manifest)
        if (dev := lessons.dev).block.size:
            [(_, guess)] = load_folder(folder, USUAL).tag_blocks([dev.block])
            score = headline_score(dev.tags, guess.tags, dev.block.bounds, dev.marks_spans)
            (folder / MANIFEST).unlink()
            write_manifest(
                folder, replace(manifest, training=manifest.training | {"dev_score": score})
            )
        write_curve(folder, Curve(losses or [0], kept=len(losses)))

    return fill
