"""A recipe from what a user writes: an earlier model's shape, a TOML file, then options."""

import difflib
import tomllib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import fields, replace
from typing import Any, get_args

import msgspec

from idtools.core.errors import DataError, IdtoolsError, first_line, listed, quoted
from idtools.core.presets import find_preset
from idtools.formats.model_folder import Manifest
from idtools.training.recipe import (
    CLASSIC,
    NO_AUGMENTATION,
    READING,
    STACKED,
    TAGGERS,
    Embedding,
    Kind,
    Recipe,
    recipe_for,
)

PRETRAINED = ("vectors", "charlm", "bilm", "transformer")
_COMMON = {"architecture", "scheme", "seed", "fraction", "epochs", "gold_share"}
_DECODING = {"default_types", "bio_output", "document_context", "mask"}  # kept in the manifest
OF_FULL_TRAINING = {"head", "scheme", "fraction", "frozen", "rows", "forgetting"}
_OF_STUDENTS = {"vote", "min_confidence"}
_HSA = {"hops", "character_global", "character_local", "word_global", "word_local"}
_STACK = {"embeddings", "layers", "hidden", "word_dropout", "lm_weight", "vocabulary"}
_OWN_KEYS = {
    "transformer": {"encoder", "first_freeze", "frozen_share"},
    "compact": {"rows", "dimension", "width", "dilations", "forgetting", "corrections"},
    "bilstm-crf": _STACK,
    "hsa": _STACK | _HSA,
    **{name: {"template", "l1", "l2"} for name in CLASSIC},
}
_SHAPE = {"dimension", "width", "dilations", "layers", "hidden", *_HSA}  # what --init decides
_EMBEDDING_KEYS = {
    **{kind: {"source", "tune"} for kind in ("charlm", "bilm")},
    "vectors": {"source"},
    "transformer": {"source", *READING},
}


class Misfit(IdtoolsError):
    """Choices that do not go together."""


def _names(kind: type) -> set[str]:
    return {field.name for field in fields(kind)}


def _keys_of(architecture: str) -> set[str]:
    shared = _names(Recipe).difference(*_OWN_KEYS.values())
    return _OWN_KEYS[architecture] | (
        _COMMON | _DECODING | _OF_STUDENTS | NO_AUGMENTATION.keys()
        if architecture in CLASSIC
        else shared
    )


def _refuse_unknown(names: Collection[str], known: Collection[str], what: str, source: str) -> None:
    for name in names:
        if name not in known:
            close = difflib.get_close_matches(name.lower(), known, 1)
            hint = f"did you mean {close[0]}?" if close else f"there are {listed(known, 60)}"
            raise DataError(f"there is no {what} {quoted(name)}: {hint}", source)


def _checked(values: Mapping[str, Any], source: str) -> dict[str, Any]:
    """The same keys, with values of the recipe's own types."""
    _refuse_unknown(values, _names(Recipe), "key", source)
    tables = values.get("embeddings")
    for table in tables if isinstance(tables, list) else ():
        if isinstance(table, dict):
            _refuse_unknown(table, _names(Embedding), "key", source)
            kind = str(table.get("kind", "words"))
            _refuse_unknown([kind], get_args(Kind), "kind of embedding", source)
            if extra := table.keys() - {"kind", "width"} - _EMBEDDING_KEYS.get(kind, set()):
                raise DataError(f"{listed(extra)} does not go with a {kind} embedding", source)
    try:
        recipe = msgspec.convert(values, Recipe)
    except msgspec.ValidationError as error:
        cause, _, place = str(error).partition(" - at `$.")
        raise DataError(f"{place.rstrip('`')}: {cause[0].lower()}{cause[1:]}", source) from None
    _refuse_unknown([recipe.architecture], TAGGERS, "architecture", source)
    return {name: getattr(recipe, name) for name in values}


def read_recipe(name: str) -> dict[str, Any]:
    """A file's or a preset's choices. Its paths count from its own folder, if they are there."""
    path = find_preset(name, ".toml")
    try:
        choices = _checked(tomllib.loads(path.read_text("utf-8-sig")), name)
    except (ValueError, RecursionError) as error:
        raise DataError(f"is no TOML in UTF-8: {first_line(error)}", name) from None

    def beside(source: str | None) -> str | None:
        return str(path.parent / source) if source and (path.parent / source).exists() else source

    choices |= {
        key: beside(choices[key]) for key in choices.keys() & {"encoder", "template", "init"}
    }
    if stack := choices.get("embeddings"):
        choices["embeddings"] = tuple(replace(own, source=beside(own.source)) for own in stack)
    return choices


def read_settings(settings: Sequence[str]) -> dict[str, Any]:
    """`KEY=VALUE`, where a value that is no TOML is a string."""
    values = {}
    for setting in settings:
        key, _, text = map(str.strip, setting.partition("="))
        try:
            values[key] = tomllib.loads(f"value = {text}")["value"]
        except (ValueError, RecursionError):
            values[key] = text
    return _checked(values, "--set")


def _stack(embeddings: Sequence[Embedding], added: Sequence[str]) -> list[Embedding]:
    """`KIND=SOURCE` gives its source to an embedding of that kind that has none, or adds one."""
    stack = list(embeddings)
    for text in added:
        kind, _, source = text.partition("=")
        table = {"kind": kind.lower()} | ({"source": source} if source else {})
        [new] = _checked({"embeddings": [table]}, "--embed")["embeddings"]
        waiting = [at for at, own in enumerate(stack) if own.kind == new.kind and not own.source]
        if waiting:
            stack[waiting[0]] = replace(stack[waiting[0]], source=new.source)
        else:
            stack.append(new)
    return stack


def _shape_of(manifest: Manifest) -> dict[str, Any]:
    """What a run takes over from the model that it starts from."""
    architecture, earlier = manifest.architecture, manifest.training.get("recipe", {})
    if architecture not in TAGGERS or architecture in CLASSIC:
        raise Misfit(f"--init takes a neural tagger, not a {architecture} model")
    names = _SHAPE & _keys_of(architecture) & earlier.keys()
    shape = {"architecture": architecture} | {name: earlier[name] for name in names}
    if architecture in STACKED:
        stack = earlier["embeddings"]
        # The earlier model holds all that it had of a pretrained kind, from however many sources.
        held = {own["kind"]: own for own in stack if own["kind"] in PRETRAINED}
        shape["embeddings"] = [
            {key: own[key] for key in _EMBEDDING_KEYS.get(own["kind"], {"width"}) - {"source"}}
            | {"kind": own["kind"]}
            for own in [*(own for own in stack if own["kind"] not in held), *held.values()]
        ]
    return _checked(shape, "--init")


def _with_sources(recipe: Recipe, added: Sequence[str]) -> Recipe:
    stack = _stack(recipe.embeddings, added)
    if not stack:
        characters = [Embedding("char-cnn")] * (recipe.architecture != "hsa")
        stack = [Embedding("words"), *characters]
    for place, own in enumerate(stack):
        if own.kind in PRETRAINED and not own.source:
            if not recipe.init:
                raise Misfit(f"{own.kind} needs a source: give --embed {own.kind}=SOURCE")
            stack[place] = replace(own, source=recipe.init)
    return replace(recipe, embeddings=tuple(stack))


def compose(
    choices: Mapping[str, Any],
    added: Sequence[str] = (),
    distilled: bool = False,
    earlier: Manifest | None = None,
) -> Recipe:
    """`added` are embeddings, as --embed gives them. `earlier` is that of the --init."""
    shape = _shape_of(earlier) if earlier else {}
    for name in (shape.keys() & choices.keys()) - {"embeddings"}:
        if shape[name] != choices[name]:
            raise Misfit(f"the {name} of the --init model is {shape[name]}, not {choices[name]}")
    if earlier and choices.get("encoder"):
        raise Misfit("--init brings its own encoder: leave out --encoder")
    if choices.get("corrections") and (distilled or not earlier):
        raise Misfit("corrections need --init, and do not go with --teacher")
    values = shape | dict(choices)
    if earlier and choices.get("corrections"):
        if extra := choices.keys() & OF_FULL_TRAINING:
            raise Misfit(f"{listed(extra)}: not with corrections, which keep the model as it is")
        kept = _DECODING & earlier.network.keys()
        values = _checked({key: earlier.network[key] for key in kept}, "--init") | values
    architecture = values.pop("architecture", "transformer")
    given = values.keys() | ({"embeddings"} if added else set())
    if extra := given - _keys_of(architecture):
        raise Misfit(f"{listed(extra)}: not for the architecture {architecture}; see --arch")
    recipe = recipe_for(architecture, distilled, **values)
    if not distilled and (extra := {name for name in _OF_STUDENTS if values.get(name)}):
        raise Misfit(f"{listed(extra)}: only with --teacher")
    if distilled and ((recipe.head == "crf" and not recipe.vote) or recipe.scheme):
        raise Misfit("a student has its teacher's scheme, and without --vote a softmax head")
    recipe = replace(recipe, encoder=None) if earlier else recipe
    return _with_sources(recipe, added) if architecture in STACKED else recipe
