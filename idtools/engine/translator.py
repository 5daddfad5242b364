"""Any Hugging Face sequence-to-sequence model, run on batches of sentences of like length."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from idtools.core.errors import ModelError, quoted
from idtools.core.machine import keep_freed_memory, usable_cores
from idtools.core.placeholders import PLACEHOLDER
from idtools.engine.batching import padded_groups
from idtools.engine.placement import Placement
from idtools.neural.device import CPU
from idtools.neural.pretrained import load_translator, load_wrapped_tokenizer

_BATCH_SUBWORDS = {False: 1 << 12, True: 1 << 15}  # on a CPU, and on a card; over all beams
_PIECE_WORDS = 80  # models learn from sentences, and skip parts of anything longer
_MAX_SUBWORDS = 512
_GROWTH, _SLACK = 2.5, 12  # a translation that is longer than this, in subwords, has run away
_LOOP = re.compile(r"(?<!\S)((?:\S+ ){1,8}?)\1{3}|(\w{2,12}?[-/]?)\2{4}")


def _pieces(text: str) -> list[str]:
    """Cut after punctuation, where there is any."""
    words, pieces, start = text.split(), [], 0
    while len(words) - start > _PIECE_WORDS:
        ends = range(start + _PIECE_WORDS, start + _PIECE_WORDS // 4, -1)
        stops = (end for marks in (".!?", ",;:") for end in ends if words[end - 1][-1] in marks)
        pieces.append(" ".join(words[start : (start := next(stops, ends[0]))]))
    return [*pieces, " ".join(words[start:])]


def _has_words(text: str) -> bool:
    return any(map(str.isalpha, PLACEHOLDER.sub("", text)))


def _loops(text: str) -> bool:
    return bool(_LOOP.search(text + " "))


class Translator:
    def __init__(
        self,
        name: str,
        placement: Placement,
        prefix: str = "",
        languages: tuple[str, str] | None = None,
        beams: int | None = None,
    ) -> None:
        self._device, self._prefix = placement.card(is_heavy=True) or CPU, prefix
        model, self._tokenizer = load_translator(name), load_wrapped_tokenizer(name)
        with self._device.in_use():
            self._model = model.eval().to(self._device.place)
        self._limit = min(getattr(model.config, "max_position_embeddings", 1 << 30), _MAX_SUBWORDS)
        self._beams = beams or model.generation_config.num_beams or 1
        self._options: dict[str, Any] = {"num_beams": self._beams, "do_sample": False}
        if languages:
            self._tokenizer.src_lang, _ = languages
            _, first = (self._language_id(language, name) for language in languages)
            self._options["forced_bos_token_id"] = first
        torch.set_num_threads(placement.threads or usable_cores())
        keep_freed_memory()

    def _language_id(self, language: str, name: str) -> int:
        """NLLB and mBART have a subword of that name, and M2M100 one between underscores."""
        vocabulary = self._tokenizer.get_vocab()
        found = vocabulary.get(f"__{language}__", vocabulary.get(language))
        if found is None or not hasattr(type(self._tokenizer), "src_lang"):
            raise ModelError(f"has no language called {quoted(language)}", name)
        return found

    @torch.inference_mode()
    def _generate(self, ids: list[list[int]]) -> list[str | None]:
        rooms = [min(int(_GROWTH * len(own)) + _SLACK, self._limit - 1) for own in ids]
        inputs = self._tokenizer.pad({"input_ids": ids}, return_tensors="pt")
        with self._device.in_use():
            outputs = self._model.generate(
                **inputs.to(self._device.place), max_length=max(rooms) + 1, **self._options
            ).tolist()
        texts = self._tokenizer.batch_decode(outputs, skip_special_tokens=True)
        ends = set(np.atleast_1d(self._model.generation_config.eos_token_id).tolist())
        # Some models start with their end mark, and some are made to end with it.
        return [
            " ".join(text.split()) if ends.intersection(output[1:room]) else None
            for text, output, room in zip(texts, outputs, rooms, strict=True)
        ]

    def _translations(self, pieces: list[str]) -> dict[str, str | None]:
        found: dict[str, str | None] = {}
        if not pieces:
            return found
        ids = self._tokenizer([self._prefix + piece for piece in pieces])["input_ids"]
        lengths = np.array(list(map(len, ids)))
        fitting = np.flatnonzero(lengths <= self._limit)
        budget = _BATCH_SUBWORDS[self._device.is_card] // self._beams + 1
        for group in padded_groups(lengths[fitting], budget):
            places = fitting[group].tolist()
            for place, text in zip(places, self._generate([ids[at] for at in places]), strict=True):
                if text and (not _loops(text) or _loops(pieces[place])):
                    found[pieces[place]] = text
        return found

    def __call__(self, texts: Sequence[str]) -> list[str | None]:
        """A text without words is copied. None is for a model that loops or says nothing."""
        cut = list(map(_pieces, texts))
        distinct = dict.fromkeys(piece for pieces in cut for piece in pieces)
        found = self._translations(list(filter(_has_words, distinct)))
        done = [[found.get(own) if _has_words(own) else own for own in pieces] for pieces in cut]
        return [None if None in own else " ".join(filter(None, own)) for own in done]
