"""Word alignment by the likeness of a multilingual encoder's states (Dou & Neubig, 2021)."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch
from torch import Tensor, nn

from idtools.core.arrays import Array, bounds_of, ranges
from idtools.core.block import Block
from idtools.core.links import Links, Sentences
from idtools.core.machine import keep_freed_memory, usable_cores
from idtools.engine.batching import Batch, within_budget
from idtools.engine.placement import Placement
from idtools.engine.subwords import PaddedSubwords
from idtools.neural.device import CPU
from idtools.neural.pretrained import load_lower_layers, load_tokenizer, window_of

DEFAULT_ENCODER, _DEFAULT_LAYER = "sentence-transformers/LaBSE", 6
# A subword links to those that get over this share of its softmax. Chosen on en-es and ro-en.
_SHARPNESS, _LEAST_SHARE = 60, 0.1
_WORDS_AT_ONCE = 1 << 14
_BATCH_SUBWORDS = {False: 1 << 9, True: 1 << 14}  # on a core, and on a card
_ROWS_AT_ONCE = 256


def _choices(choosers: Array, others: Array) -> Array:
    """Each link's chooser and choice: [2, L]."""
    found = []
    for start in range(0, len(choosers), _ROWS_AT_ONCE):
        cosines = choosers[start : start + _ROWS_AT_ONCE] @ others.T
        weights = np.exp(_SHARPNESS * (cosines - cosines.max(1, keepdims=True)))
        rows, columns = np.nonzero(weights > _LEAST_SHARE * weights.sum(1, keepdims=True))
        found.append((rows + start, columns))
    return np.concatenate(found, 1)


class EmbeddingAligner:
    def __init__(self, name: str | None, layer: int | None, placement: Placement) -> None:
        name = name or DEFAULT_ENCODER
        self._device = device = placement.card(is_heavy=True) or CPU
        model = load_lower_layers(
            name, layer or (_DEFAULT_LAYER if name == DEFAULT_ENCODER else None)
        )
        for part in model.modules():
            if isinstance(part, nn.Linear) and device.has_bf16:
                part.bfloat16()
        with device.in_use():
            self._model = model.eval().to(device.place)
        tokenizer = load_tokenizer(name)
        window = window_of(name, model, tokenizer)
        self._subwords = PaddedSubwords(tokenizer, window, _BATCH_SUBWORDS[device.is_card])
        # A batch on each core is quicker than all cores on each batch.
        self._threads = 1 if device.is_card else placement.threads or usable_cores()
        torch.set_num_threads(1)
        keep_freed_memory()

    @torch.inference_mode()
    def _states(self, batch: Batch, counts: Array) -> Tensor:
        """Of unit length, for each subword of the words that it answers for."""
        device = self._device
        with device.in_use():
            ids, mask = map(device.upload, batch.inputs)
            with device.in_bf16():
                states = self._model(input_ids=ids, attention_mask=mask)[0].flatten(0, 1)
            rows = device.upload(ranges(batch.picks, batch.picks + counts[batch.words]))
            return nn.functional.normalize(states[rows].float()).cpu()

    def _link(self, block: Block, pairs: Array) -> tuple[Array, Array]:
        """The block has each pair's source, then its target."""
        counts = self._subwords.counts(block)
        offsets, batches = bounds_of(counts), list(self._subwords.batches(block))
        vectors = np.empty((offsets[-1], self._model.config.hidden_size), np.float32)

        def embed(batch: Batch) -> None:
            rows = ranges(offsets[batch.words], offsets[batch.words + 1])
            vectors[rows] = self._states(batch, counts).numpy()

        with ThreadPoolExecutor(self._threads) as pool:
            list(pool.map(embed, batches))
        words, cuts = np.repeat(block.word_numbers(), counts) - 1, offsets[block.bounds].tolist()
        forward: list[list[Array]] = []
        backward: list[list[Array]] = []
        for pair, start, middle, stop in zip(
            pairs, cuts[::2], cuts[1::2], cuts[2::2], strict=False
        ):
            source, target = vectors[start:middle], vectors[middle:stop]
            for found, (own, other) in (
                (forward, _choices(source, target)),
                (backward, _choices(target, source)[::-1]),
            ):
                found.append([np.full(len(own), pair), words[start + own], words[middle + other]])
        return np.concatenate(forward, 1).T, np.concatenate(backward, 1).T

    def __call__(self, sources: Sentences, targets: Sentences) -> tuple[Links, Links]:
        lengths = np.array([list(map(len, sources)), list(map(len, targets))], np.int64)
        filled = np.flatnonzero(lengths.all(0))
        found = [(np.empty((0, 3), np.int64),) * 2]
        for part in within_budget(lengths.sum(0)[filled], _WORDS_AT_ONCE):
            sentences = (side[pair] for pair in filled[part] for side in (sources, targets))
            found.append(self._link(Block.of(sentences), filled[part]))
        forward, backward = (Links.of(np.concatenate(own)) for own in zip(*found, strict=True))
        return forward, backward
