"""From corpora and a recipe to a model folder."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from idtools.core.block import Block
from idtools.core.errors import IdtoolsError, listed
from idtools.core.version import VERSION
from idtools.engine.architectures import ARCHITECTURES
from idtools.engine.chosen_types import UnknownType, choose_types
from idtools.engine.placement import USUAL, Placement
from idtools.engine.tagger import Tagger
from idtools.formats.model_folder import Manifest, ModelFolder
from idtools.formats.model_writer import check_same_kind, new_model
from idtools.training.corpus import Corpus, unseen_tags
from idtools.training.lessons import Lessons, gold_lessons, with_soft_labels
from idtools.training.recipe import CLASSIC, Recipe
from idtools.training.workspace import workspace_for


@dataclass(frozen=True)
class Setting:
    """What a run has besides its recipe and its labelled data."""

    teachers: Sequence[Tagger] = ()
    unlabelled: Iterable[Block] = ()
    earlier: ModelFolder | None = None  # that of --init
    placement: Placement = USUAL
    verbose: bool = False
    warn: Callable[[str], None] = lambda message: None


ALONE = Setting()


def record_of(recipe: Recipe, lessons: Lessons, setting: Setting) -> dict[str, Any]:
    """What the manifest says of how a model was made."""
    return {
        "idtools": VERSION,
        "recipe": asdict(recipe),
        "seed": recipe.seed,
        "teachers": [teacher.fingerprint for teacher in setting.teachers],
        "init": setting.earlier and setting.earlier.fingerprint,
        "data": lessons.digests(),
        "words": len(lessons.examples.tokens),
    }


def manifest_of(recipe: Recipe, lessons: Lessons, setting: Setting) -> Manifest:
    targets = lessons.targets
    scheme = targets.scheme.name if targets.scheme else None
    record = record_of(recipe, lessons, setting)
    manifest = Manifest(recipe.architecture, targets.labels, scheme, {}, record)
    decoding: dict[str, Any] = {}
    if not recipe.mask:
        decoding["mask"] = False
    decoding |= {key: True for key in ("bio_output", "document_context") if getattr(recipe, key)}
    if recipe.default_types:
        try:
            decoding["default_types"] = choose_types(manifest, recipe.default_types)
        except UnknownType as error:
            raise IdtoolsError(f"default_types: {error}") from None
    return replace(manifest, network=decoding)


def train(
    output: Path, recipe: Recipe, gold: Corpus, dev: Corpus | None = None, setting: Setting = ALONE
) -> None:
    output = output.resolve()
    check_same_kind(output, recipe.architecture)
    with workspace_for(output) as workspace:
        if recipe.corrections and setting.earlier:
            from idtools.training.corrections import correction_lessons

            lessons = correction_lessons(gold, dev, setting.earlier)
        else:
            lessons = gold_lessons(gold, dev, recipe, setting.teachers)
        if dev and (unseen := unseen_tags(dev, lessons.targets)):
            setting.warn(
                f"{dev.source}: training never shows {listed(unseen)}, so dev counts them wrong"
            )
        if setting.teachers:
            lessons = with_soft_labels(lessons, recipe, setting.teachers, setting.unlabelled)
        manifest = manifest_of(recipe, lessons, setting)
        if recipe.architecture in CLASSIC:
            from idtools.training.linear import fit_linear

            fill = fit_linear(recipe, lessons, manifest, workspace)
        else:
            from idtools.training.fitting import Run, fit_tagger, prepare

            device = prepare(setting.placement, ARCHITECTURES[recipe.architecture].is_heavy, recipe)
            run = Run(recipe, lessons, workspace, setting.verbose)
            fill = fit_tagger(run, manifest, setting.earlier, device)
        with new_model(output, workspace) as folder:
            fill(folder)
    if recipe.corrections and not dev:
        score = ModelFolder(output).manifest.training["dev_score"]
        if score < 100:
            setting.warn(f"{gold.source}: not every correction was learnt: they score {score:.1f}")
