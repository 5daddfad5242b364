"""A Hugging Face token-classification model to a model folder."""

from pathlib import Path

import numpy as np
import torch

from idtools.core.block import Block
from idtools.core.schemes import SCHEMES, Scheme, detect_scheme, legal_transitions
from idtools.core.spans import count_shapes
from idtools.core.tags import OUTSIDE, Tags, split_tag
from idtools.engine.reference import run_network
from idtools.formats.model_folder import Manifest
from idtools.neural.pretrained import load_classifier, load_tokenizer
from idtools.training.export import export
from idtools.training.learner import Learner
from idtools.training.transformer_learner import transformer_learner

# Shows the size of each layer's activations, and how the model spells the start of a name.
_SAMPLE = Block.of(
    sentence.split()
    for sentence in (
        "Menteri Sari Wulandari membuka Bank Mandiri di Surabaya , Jawa Timur , Senin ( 3/6 ) .",
        '" Harga naik 12,5 persen , " kata Budi Santoso dari Universitas Indonesia di Jakarta .',
        "BANJIR RENDAM RATUSAN RUMAH DI BEKASI",
        "tim dari jepang bertemu warga bandung pada 2019 dan menjanjikan bantuan Rp4 miliar",
        "Mary Johnson of the World Bank met John Smith in London on Friday , officials said .",
        "Shares of Toyota and Microsoft fell 3.2 % after Germany and France raised taxes .",
        "Ya .",
    )
)


@torch.no_grad()
def _scheme_of(learner: Learner, labels: list[str]) -> Scheme | None:
    """Labels alone cannot tell BIO from IOB1, and the wrong mask would forbid most names."""
    prefixes = {split_tag(label)[0] for label in labels} - {OUTSIDE}
    fitting = [scheme for scheme in SCHEMES.values() if prefixes == set(scheme.prefixes)]
    if OUTSIDE not in map(str.upper, labels):
        return None
    if prefixes != {"B", "I"}:
        return fitting[0] if fitting else SCHEMES["bioes" if "E" in prefixes else "bilou"]
    types = {split_tag(label)[1] for label in labels} - {""}
    if any(("B", type_) not in map(split_tag, labels) for type_ in types):
        return SCHEMES["iob1"]
    guesses = np.zeros(len(_SAMPLE.tokens), int)
    for batch in learner.front_end.batches(_SAMPLE):
        guesses[batch.words] = (
            run_network(learner.network, batch.inputs).flatten(0, 1).argmax(1).numpy()[batch.picks]
        )
    shapes = count_shapes(Tags(labels, guesses), _SAMPLE.bounds)
    return detect_scheme(shapes)


def convert_classifier(name: str, folder: Path) -> None:
    model = load_classifier(name)
    labels = [model.config.id2label[place] for place in range(model.config.num_labels)]
    legal = torch.from_numpy(legal_transitions(labels, None))
    learner = transformer_learner(name, model, load_tokenizer(name), legal)
    learner.network.eval()
    scheme = _scheme_of(learner, labels)
    manifest = Manifest(
        "transformer", labels, scheme.name if scheme else None, {}, {"converted_from": name}
    )
    export(learner, manifest, [_SAMPLE], folder)
