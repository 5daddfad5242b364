"""More of an encoder's own pretraining: guessing subwords that are hidden (Devlin et al., 2019)."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from idtools.core.errors import ModelError
from idtools.engine.subwords import PaddedSubwords
from idtools.formats.model_folder import Manifest
from idtools.formats.model_writer import write_manifest
from idtools.neural.pretrained import (
    load_masked_model,
    load_tokenizer,
    load_wrapped_tokenizer,
    window_of,
)
from idtools.neural.transformer import prepare_to_train
from idtools.training.examples import Examples
from idtools.training.learner import Start, Trainee
from idtools.training.pretraining.language_model import LanguageModel

_CHOSEN, _MASKED, _REPLACED = 0.15, 0.8, 0.1


class MaskedLM(LanguageModel):
    def __init__(self, start: Start) -> None:
        name = str(start.recipe.encoder)
        self._model, self._wrapped = load_masked_model(name), load_wrapped_tokenizer(name)
        if self._wrapped.mask_token_id is None:
            raise ModelError("its tokenizer has no mask token", name)
        tokenizer = load_tokenizer(name)
        self._subwords = PaddedSubwords(tokenizer, window_of(name, self._model, tokenizer))
        prepare_to_train(self._model, start.recipe.dropout)
        self.trainee = Trainee(network=self._model, front_end=self._subwords).on(start.device)

    def _guesses(self, ids: Tensor, mask: Tensor, places: Tensor) -> Tensor:
        """The head is as large as the rest, so it is shown only the places that count."""

        def pick(module: Any, arguments: Any, output: Any) -> None:
            output.last_hidden_state = output.last_hidden_state.flatten(0, 1)[places][None]

        with self._model.base_model.register_forward_hook(pick):
            return self._model(input_ids=ids, attention_mask=mask).logits[0]

    def loss(self, examples: Examples) -> Tensor:
        # Dev is hidden alike every time.
        seed = int(torch.randint(1 << 62, ())) if self._model.training else 0
        random, device = np.random.default_rng(seed), self.trainee.device
        [((ids, mask), _, _)] = self._subwords.batches(examples)
        ordinary = np.flatnonzero(mask & ~np.isin(ids, self._wrapped.all_special_ids))
        places = random.permutation(ordinary)[: round(_CHOSEN * len(ordinary)) or 1]
        wanted, fates = ids.take(places), random.random(len(places))
        others = random.integers(len(self._wrapped), size=len(places))
        kept_or_not = np.where(fates < _MASKED + _REPLACED, others, wanted)
        ids.put(places, np.where(fates < _MASKED, self._wrapped.mask_token_id, kept_or_not))
        with device.in_bf16():
            scores = self._guesses(*map(device.upload, (ids, mask, places)))
            loss = torch.nn.functional.cross_entropy(scores, device.upload(wanted), reduction="sum")
        return loss * examples.size / max(len(places), 1)

    def save(self, folder: Path, manifest: Manifest) -> None:
        """In Hugging Face's format."""
        self._model.save_pretrained(folder)
        self._wrapped.save_pretrained(folder)
        write_manifest(folder, manifest)
