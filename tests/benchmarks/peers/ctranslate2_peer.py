"""A model folder's own weights in a length-sorted CTranslate2 int8 loop.

ctranslate2_peer.py convert MODEL FOLDER
ctranslate2_peer.py tag FOLDER INPUT OUTPUT WORKERS THREADS BATCH_SUBWORDS

It is given every advantage: no torch, and idtools' batched array decoder.
"""

import json
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

if sys.argv[1] == "tag":
    sys.modules["torch"] = sys.modules["transformers"] = None  # only its converters need them

import ctranslate2
import numpy as np
from columns import read_sentences, tagged, words_of
from tokenizers import Tokenizer

from idtools.core.arrays import bounds_of
from idtools.core.decoder import Decoder
from idtools.core.schemes import SCHEMES


def convert(model, folder):
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    from idtools.engine.reference import load_network
    from idtools.formats.model_folder import MANIFEST, TOKENIZER, ModelFolder

    model, folder = ModelFolder(Path(model)), Path(folder)
    network = load_network(model)
    # The converter knows XLM-R only under this head, which the loop leaves unused.
    carrier = AutoModelForSequenceClassification.from_config(network.model.config)
    carrier.roberta.load_state_dict(network.model.roberta.state_dict())
    carrier.save_pretrained(folder / "hub")
    AutoTokenizer.from_pretrained(model.manifest.training["recipe"]["encoder"]).save_pretrained(
        folder / "hub"
    )
    ctranslate2.converters.TransformersConverter(str(folder / "hub")).convert(
        str(folder / "encoder"), quantization="int8", force=True
    )
    shutil.rmtree(folder / "hub")
    head = {name: weight.detach() for name, weight in network.model.classifier.named_parameters()}
    np.savez(folder / "head.npz", transitions=network.crf.transitions.detach(), **head)
    for name in (MANIFEST, TOKENIZER):
        shutil.copy(model.path / name, folder)


def tag(folder, source, output, workers, threads, budget):
    folder = Path(folder)
    manifest, head = (
        json.loads((folder / "manifest.json").read_text()),
        dict(np.load(folder / "head.npz")),
    )
    encoder = ctranslate2.Encoder(
        str(folder / "encoder"),
        compute_type="int8",
        inter_threads=int(workers),
        intra_threads=int(threads),
    )
    sentences = read_sentences(source)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    encoded = tokenizer.encode_batch(list(map(words_of, sentences)), is_pretokenized=True)
    bounds = bounds_of(list(map(len, sentences)))
    emissions = np.zeros((bounds[-1], len(manifest["labels"])), np.float32)

    batches = [[]]
    for place in sorted(range(len(encoded)), key=lambda place: len(encoded[place])):
        if batches[-1] and (len(batches[-1]) + 1) * len(encoded[place]) > int(budget):
            batches.append([])
        batches[-1].append(place)

    def score(batch):
        states = np.asarray(
            encoder.forward_batch([encoded[place].ids[:512] for place in batch]).last_hidden_state
        )
        for state, place in zip(states, batch, strict=True):
            words, firsts = np.unique(
                np.array(encoded[place].word_ids[1:-1][:510], int), return_index=True
            )
            emissions[bounds[place] + words] = state[firsts + 1] @ head["weight"].T + head["bias"]

    with ThreadPoolExecutor(int(workers)) as pool:
        list(pool.map(score, batches))
    decoder = Decoder(manifest["labels"], SCHEMES[manifest["scheme"]], head["transitions"])
    tags = np.split(
        np.array(manifest["labels"])[decoder.best_paths(emissions, bounds)], bounds[1:-1]
    )
    Path(output).write_text("".join(map(tagged, sentences, tags)), "utf-8")


if __name__ == "__main__":
    {"convert": convert, "tag": tag}[sys.argv[1]](*sys.argv[2:])
