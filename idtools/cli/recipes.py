"""From a command's options to a recipe."""

from collections.abc import Mapping, Sequence
from typing import Any

import click

from idtools.core.errors import require_neural
from idtools.formats.model_folder import ModelFolder
from idtools.jobs.models import find_model, use_writable_hub_cache
from idtools.training.recipe import CLASSIC, Recipe
from idtools.training.recipe_file import (
    OF_FULL_TRAINING,
    Misfit,
    compose,
    read_recipe,
    read_settings,
)


def chosen_recipe(
    name: str | None,
    settings: Sequence[str],
    embed: Sequence[str],
    options: Mapping[str, Any],
    distilled: bool = False,
    may_correct: bool = False,
) -> tuple[Recipe, ModelFolder | None]:
    """With the model that it starts from. An option that is None was not given."""
    choices = (read_recipe(name) if name else {}) | read_settings(settings)
    choices |= {key: value for key, value in options.items() if value is not None}
    if may_correct and OF_FULL_TRAINING.isdisjoint(choices):
        choices.setdefault("corrections", True)
    earlier = ModelFolder(find_model(choices["init"])) if choices.get("init") else None
    try:
        recipe = compose(choices, embed, distilled, earlier.manifest if earlier else None)
    except Misfit as error:
        raise click.UsageError(str(error)) from None
    if recipe.architecture not in CLASSIC:
        require_neural("training")
    use_writable_hub_cache()
    return recipe, earlier
