"""The CRF on a card beside pytorch-crf: decoding alone, and within a training step."""

import statistics
import time
from random import Random

import numpy as np
import torch
import torchcrf
import transformers

from idtools.core.arrays import bounds_of
from idtools.core.schemes import SCHEMES, legal_transitions
from idtools.neural.crf import CRF, padding_for
from idtools.training.learner import Start
from idtools.training.loop import Trainer, batches_of
from idtools.training.objectives import Tagging
from idtools.training.transformer_learner import fine_tuner


def seconds(work, card, repeats):
    """The median, after a run to warm up."""
    times = []
    for _ in range(1 + repeats):
        start = time.perf_counter()
        work()
        card.download(torch.zeros(1, device=card.place))()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


@torch.no_grad()
def viterbi_seconds(card, lengths, types, repeats):
    """Ours and theirs, from emissions on the card to labels on the host."""
    labels = SCHEMES["bio"].labels([f"T{number}" for number in range(types)])
    crf = CRF(torch.from_numpy(legal_transitions(labels, SCHEMES["bio"]))).to(card.place)
    crf.transitions.normal_()
    peer = torchcrf.CRF(len(labels), batch_first=True).to(card.place)
    masked = crf._masked()
    peer.transitions.copy_(masked[:-1, :-1])
    peer.start_transitions.copy_(masked[-1, :-1])
    peer.end_transitions.copy_(masked[:-1, -1])

    bounds = bounds_of(np.sort(lengths))
    emissions = torch.randn((bounds[-1], len(labels)), device=card.place)
    paddings = [padding_for(bounds[at : at + 1025], card) for at in range(0, len(lengths), 1024)]
    batches = [(emissions[words], mask) for words, mask in paddings]

    def ours():
        return card.download(crf.best_paths(emissions, bounds, card))()[0]

    def theirs():
        return [path for batch in batches for path in peer.decode(*batch)]

    assert np.mean(ours() == np.concatenate(theirs())) > 0.999  # rounding may break a tie
    return seconds(ours, card, 5 * repeats), seconds(theirs, card, repeats)


def step_seconds(card, recipe, lessons, steps, repeats):
    """Ours and theirs, over the same batches, with the same weights to train: no layer is frozen.

    Theirs has its batches on the card beforehand, and transformers' default attention.
    """
    labels = lessons.targets.labels
    learner = fine_tuner(Start(recipe, lessons)).on(card)
    chosen = batches_of(learner, lessons.examples, recipe.batch_size, Random(0))[:steps]
    batches = list(map(lessons.examples.take, chosen))
    trainer = Trainer(Tagging(learner, lessons, recipe), lessons, recipe)

    def ours():
        for batch in batches:
            trainer.step(batch, recipe.warmup_share)

    torch.backends.cuda.enable_cudnn_sdp(False)  # as in id-train
    model = transformers.AutoModelForTokenClassification.from_pretrained(
        recipe.encoder, num_labels=len(labels)
    )
    model.base_model.embeddings.requires_grad_(False)
    peer = torch.nn.ModuleList([model, torchcrf.CRF(len(labels), batch_first=True)])
    weights = [own for own in peer.to(card.place).train().parameters() if own.requires_grad]
    optimiser = torch.optim.AdamW(weights, recipe.learning_rate, fused=True)
    prepared = []
    for batch in batches:
        [(inputs, picks, order)] = learner.front_end.batches(batch)
        words, mask = padding_for(batch.bounds, card)
        firsts, gold = card.upload(picks[np.argsort(order)]), card.upload(batch.rows)
        prepared.append((list(map(card.upload, inputs)), firsts[words], gold[words], mask))

    def theirs():
        for inputs, firsts, gold, mask in prepared:
            with torch.autocast(card.place.type, torch.bfloat16):
                emissions = model(*inputs).logits.flatten(0, 1)[firsts].float()
                loss = -peer[1](emissions, gold, mask, reduction="token_mean")
            loss.backward()
            torch.nn.utils.clip_grad_norm_(weights, 1.0)
            optimiser.step()
            optimiser.zero_grad()

    return [seconds(work, card, repeats) / len(batches) for work in (ours, theirs)]
