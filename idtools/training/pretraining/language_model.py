"""What the language models share: their dev score, and how they are kept."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from torch import nn

from idtools.core.arrays import Array
from idtools.core.errors import ModelError
from idtools.formats.model_folder import Manifest, ModelFolder
from idtools.formats.model_writer import write_manifest, write_weights
from idtools.neural.stacked.network import embedder_for
from idtools.training.examples import Examples
from idtools.training.objectives import Objective
from idtools.training.stacked.learner import load_part
from idtools.training.stacked.parts import Part, held_by, tables_of


class LanguageModel(Objective):
    measure = "log-likelihood per word"

    def judge(self, examples: Examples) -> Array:
        return np.full(examples.size, -float(self.loss(examples)) / examples.size)

    def score(self, judged: Array) -> float:
        return float(judged.mean())

    @abstractmethod
    def save(self, folder: Path, manifest: Manifest) -> None: ...


def earlier_parts(folder: ModelFolder, kind: str) -> list[Part]:
    if folder.manifest.architecture != kind:
        raise ModelError(f"is no folder that id-pretrain {kind} made", folder.path)
    return held_by(folder, kind, is_frozen=False)


class EmbeddingModel(LanguageModel):
    """One that is kept as the embedders of a tagger are, without its layer for guessing."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self.parts = parts
        embedders = [embedder_for(part.settings()) for part in parts]
        for embedder, part in zip(embedders, parts, strict=True):
            load_part(embedder, part)
        self.embedders = nn.ModuleList(embedders)

    def save(self, folder: Path, manifest: Manifest) -> None:
        weights = self.embedders.state_dict(prefix="embedders.")
        tables = tables_of(self.parts)
        write_weights(folder, {name: own.numpy() for name, own in weights.items()}, tables)
        shapes = [{"kind": part.kind, "shape": part.shape} for part in self.parts]
        write_manifest(folder, replace(manifest, network={"embedders": shapes}))
