"""A transformer, ready to be fine-tuned."""

from dataclasses import replace
from typing import Any

import numpy as np
from tokenizers import Tokenizer
from torch import Tensor

from idtools.engine.architectures import subwords_of
from idtools.engine.subwords import PaddedSubwords
from idtools.formats.model_folder import TOKENIZER
from idtools.neural.pretrained import load_encoder, load_tokenizer, window_of
from idtools.neural.transformer import TransformerNetwork, built_from, prepare_to_train
from idtools.training.int8_transformer import int8_transformer
from idtools.training.learner import Learner, Start, batches_in


def transformer_learner(name: str, model: Any, tokenizer: Tokenizer, legal: Tensor) -> Learner:
    network, window = TransformerNetwork(legal, model), window_of(name, model, tokenizer)
    front_end = PaddedSubwords(tokenizer, window)
    return Learner(
        network=network,
        front_end=front_end,
        head=network.head_parameters(),
        to_int8=lambda sample: int8_transformer(network, batches_in(sample, front_end)),
        settings={"window": window},
        files={TOKENIZER: tokenizer.to_str()},
    )


def fine_tuner(start: Start) -> Learner:
    recipe, labels = start.recipe, start.lessons.targets.labels
    name = str(recipe.init or recipe.encoder)
    if start.earlier:
        names = {"id2label": dict(enumerate(labels)), "label2id": None}
        model = built_from(start.earlier.manifest.network["config"] | names)
        tokenizer, _ = subwords_of(start.earlier)
    else:
        model, tokenizer = load_encoder(name, labels), load_tokenizer(name)
    learner = transformer_learner(name, model, tokenizer, start.legal)
    assert isinstance(learner.network, TransformerNetwork)
    start.copy_into(learner.network, start.inherited())
    prepare_to_train(model, recipe.dropout)
    layers = learner.network.layers()
    frozen = int(recipe.frozen_share * len(layers))
    stops = np.linspace(recipe.first_freeze, 1, frozen, endpoint=False).tolist()
    return replace(learner, freezing=dict(zip(layers, stops, strict=False)))
