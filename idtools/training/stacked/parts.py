"""An embedding of a recipe to the embedders that it stands for, with their weights and tables."""

import hashlib
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch

from idtools.core.arrays import Array
from idtools.core.errors import ModelError, listed
from idtools.core.keys import KeyIndex, keys_of
from idtools.engine.stacked.feeders import rows_of
from idtools.formats.model_folder import MANIFEST, ModelFolder
from idtools.formats.vectors import read_vectors
from idtools.training.learner import Start
from idtools.training.recipe import READING, Embedding

_COVERAGE_SAMPLE, _LEAST_COVERAGE = 100_000, 0.05
_WIDTHS = {"words": 100, "char-cnn": 64, "char-lstm": 50}


@dataclass(frozen=True)
class Part:
    kind: str
    shape: dict[str, Any]  # what its embedder and its feeder are built from
    weights: Mapping[str, Array] = field(default_factory=dict)  # if it has been trained
    tables: Mapping[str, Array] = field(default_factory=dict)
    is_frozen: bool = False
    scaling: Mapping[str, Array] = field(default_factory=dict)  # if a tagger has had it
    forgetting: Array | None = None

    def settings(self) -> dict[str, Any]:
        """For the manifest. The digest tells a checkpoint that a source has changed."""
        digest = hashlib.sha256()
        for _, array in sorted({**self.weights, **self.tables}.items()):
            digest.update(np.ascontiguousarray(array).data)
        return {"kind": self.kind, "shape": self.shape, "digest": digest.hexdigest()}


def tables_of(parts: Sequence[Part]) -> dict[str, Array]:
    """Under the names by which a model folder gives each embedder its own."""
    return {
        f"{place}.{name}": table
        for place, part in enumerate(parts)
        for name, table in part.tables.items()
    }


def held_by(folder: ModelFolder, kind: str, is_frozen: bool = True) -> list[Part]:
    """The embedders of one kind in a language model's folder, or a tagger's."""
    return [
        Part(
            kind,
            own["shape"],
            folder.tensors(f"embedders.{place}."),
            folder.tables(f"{place}."),
            is_frozen,
            folder.tensors(f"scalings.{place}."),
        )
        for place, own in enumerate(folder.manifest.network.get("embedders", ()))
        if own["kind"] == kind
    ]


def _words(embedding: Embedding, start: Start) -> list[Part]:
    """Those of the corpus, and those that the earlier model knew."""
    counts = Counter(start.lessons.examples.tokens)
    seen, width = keys_of(counts), embedding.width or _WIDTHS["words"]
    known = held_by(start.earlier, "words")[:1] if start.earlier else []
    keys = np.unique(np.concatenate([seen, *(part.tables["keys"] for part in known)]))
    index, table = KeyIndex(keys), (0.1 * torch.randn(1 + len(keys), width)).numpy()
    # Rare words are hidden at random, so that the row for unknown ones learns (Kiperwasser, 2016).
    chances = np.zeros(len(table), np.float32)
    chances[index.rows(seen)] = 1 / (1 + np.array(list(counts.values())))
    for part in known:
        if part.shape["width"] == width:  # or else the whole stack is refused
            table[:] = part.weights["table.weight"][0]  # a new word starts as an unknown one
            table[np.append(0, index.rows(part.tables["keys"]))] = part.weights["table.weight"]
    shape = {"width": width, "rows": len(table)}
    return [Part("words", shape, {"table.weight": table}, {"keys": keys}, forgetting=chances)]


def _spelling(embedding: Embedding, start: Start) -> list[Part]:
    return [Part(embedding.kind, {"width": embedding.width or _WIDTHS[embedding.kind]})]


def _vectors(embedding: Embedding, start: Start) -> list[Part]:
    vectors = read_vectors(Path(str(embedding.source)))
    keys, firsts = np.unique(keys_of(vectors.words), return_index=True)
    table = np.zeros((1 + len(keys), vectors.table.shape[1]), np.float16)
    vectors.table.take(firsts, 0, table[1:], "clip")
    if not vectors.ngrams:
        tokens = start.lessons.examples.tokens[:_COVERAGE_SAMPLE]
        if (share := np.mean(rows_of(KeyIndex(keys), tokens) > 0)) < _LEAST_COVERAGE:
            cause = f"has vectors for only {share:.0%} of the training words"
            raise ModelError(f"{cause}: are they of its language?", embedding.source)
    shape: dict[str, Any] = {"width": table.shape[1]}
    tables = {"keys": keys, "vectors": table}
    if vectors.ngrams:
        tables["ngrams"], *shape["ngrams"] = vectors.ngrams
    return [Part("vectors", shape, tables=tables, is_frozen=True)]


def _from_flair(embedding: Embedding, start: Start) -> list[Part]:
    from idtools.training.stacked.flair_files import read_flair

    return [Part("charlm", *read_flair(str(embedding.source)), is_frozen=not embedding.tune)]


def _no_folder(embedding: Embedding, start: Start) -> list[Part]:
    raise ModelError("is no folder that id-pretrain bilm made", embedding.source)


def _transformer(embedding: Embedding, start: Start) -> list[Part]:
    from idtools.neural.pretrained import load_encoder, load_tokenizer, window_of
    from idtools.neural.transformer import built_from, config_of

    name = str(embedding.source)
    model, tokenizer = load_encoder(name, ["O", "X"]), load_tokenizer(name)
    depth = model.config.num_hidden_layers
    if wrong := [str(layer) for layer in embedding.layers if not -depth - 1 <= layer <= depth]:
        raise ModelError(f"has the layers 0 to {depth}, not {listed(wrong)}", name)
    layers = [layer % (depth + 1) for layer in embedding.layers]
    config = config_of(model) | {"vocab_size": (model.config.pad_token_id or 0) + 1}
    # Layers above those wanted are left out, unless the last has a norm of its own after it.
    if hasattr(model.base_model, "encoder") and not hasattr(model.base_model.encoder, "LayerNorm"):
        config["num_hidden_layers"] = max(*layers, 1)
    weights, table = model.base_model.state_dict(), model.get_input_embeddings().weight.detach()
    kept = {
        f"model.{key}": weights[key][: len(own)].numpy()
        for key, own in built_from(config).base_model.state_dict().items()
    }
    shape = {
        "config": config,
        "window": window_of(name, model, tokenizer),
        "layers": layers,
        "average_layers": embedding.average_layers,
        "pooling": embedding.pooling,
    }
    spelt = np.frombuffer(tokenizer.to_str().encode(), np.uint8)
    tables = {"subwords": table.half().numpy(), "tokenizer": spelt}
    return [Part("transformer", shape, kept, tables, is_frozen=True)]


_MAKERS: dict[str, Callable[[Embedding, Start], list[Part]]] = {
    "vectors": _vectors,
    "words": _words,
    "char-cnn": _spelling,
    "char-lstm": _spelling,
    "charlm": _from_flair,
    "bilm": _no_folder,
    "transformer": _transformer,
}


def parts_of(embedding: Embedding, start: Start) -> list[Part]:
    source = Path(embedding.source or "")
    if embedding.source and embedding.source == start.recipe.init:
        folder = start.earlier
    elif (
        embedding.source and (source / MANIFEST).exists() and not (source / "config.json").exists()
    ):
        folder = ModelFolder(source)
    else:
        return _MAKERS[embedding.kind](embedding, start)
    assert folder
    if not (parts := held_by(folder, embedding.kind, not embedding.tune)):
        raise ModelError(f"holds no {embedding.kind} embeddings", embedding.source)
    if embedding.kind == "transformer":
        usual, held = Embedding("transformer"), folder.manifest.training["recipe"]["embeddings"]
        for key in READING:
            theirs = [np.ravel(own[key]).tolist() for own in held if own["kind"] == "transformer"]
            wanted = getattr(embedding, key)
            if wanted != getattr(usual, key) and np.ravel(wanted).tolist() not in theirs:
                cause = f"holds a transformer with other {key}: name the transformer itself"
                raise ModelError(cause, embedding.source)
    return parts
