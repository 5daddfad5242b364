"""A small Marian model, from parallel text. It is saved in Hugging Face's format."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random

import numpy as np
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors
from tokenizers.trainers import BpeTrainer
from torch import Tensor, nn
from transformers import GenerationConfig, MarianConfig, MarianMTModel, PreTrainedTokenizerFast

from idtools.core.arrays import Array
from idtools.core.block import Block
from idtools.core.overlap import sentence_key
from idtools.core.placeholders import PLACEHOLDER, placeholder
from idtools.engine.batching import padded
from idtools.formats.model_folder import Manifest
from idtools.formats.model_writer import write_manifest
from idtools.formats.parallel import Pairs
from idtools.neural.transformer import ATTENTION
from idtools.training.examples import Examples
from idtools.training.learner import Start, Trainee
from idtools.training.pretraining.language_model import LanguageModel
from idtools.training.recipe import Recipe

# A pair is one sentence to the loop: its source's words, this, and its target's.
_SEAM = "\n"
_MARKS = {"pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>"}
_PAD, _END = 0, 1
_MAX_WORDS, _MAX_RATIO, _MAX_SUBWORDS = 80, 2.5, 256
_HEAD_WIDTH = 64
_SMOOTHING = 0.1
_SHORT_RUN = 10  # epochs, in which a model underfits, so that dropout only slows it
_PROTECTED_SHARE = 0.5
_CAPITALISED = re.compile(r"(?<!\w)[^\W\d_a-z]\w+(?: [^\W\d_a-z]\w+)*(?!\w)")


def _protected(source: str, target: str) -> tuple[str, str]:
    """Each name that both sides spell alike as a placeholder, so that it learns to copy those."""
    numbers: dict[str, int] = {}
    runs = set(_CAPITALISED.findall(target))

    def hide(found: re.Match[str]) -> str:
        return placeholder(numbers[found[0]]) if found[0] in numbers else found[0]

    for name in _CAPITALISED.findall(source):
        if name in runs and name[0].isupper():
            numbers.setdefault(name, len(numbers) + 1)
    return _CAPITALISED.sub(hide, source), _CAPITALISED.sub(hide, target)


def as_sentences(parallel: Iterable[Pairs], excluded: set[str]) -> Iterator[Block]:
    """Without the pairs that are empty, very long, or too uneven to be translations."""
    random = Random(0)
    for pairs in parallel:
        sentences = []
        for pair in zip(pairs.source.sentences, pairs.targets, strict=True):
            source, target = (own.written for own in pair)
            short, long = sorted((len(source.split()), len(target.split())))
            is_usable = short and long <= min(_MAX_WORDS, _MAX_RATIO * short + 2)
            if is_usable and excluded.isdisjoint(sentence_key(own.tokens) for own in pair):
                if random.random() < _PROTECTED_SHARE and not PLACEHOLDER.search(source):
                    source, target = _protected(source, target)
                sentences.append([*source.split(), _SEAM, *target.split()])
        yield Block.of(sentences)


def _texts(block: Block) -> list[str]:
    """Each pair's source, then its target."""
    return [side for own in block.sentences() for side in " ".join(own).split(f" {_SEAM} ")]


def _train_tokenizer(texts: list[str], size: int) -> Tokenizer:
    """One for both languages, so that a name can be copied piece by piece."""
    tokenizer = Tokenizer(models.BPE(unk_token=_MARKS["unk_token"]))
    tokenizer.normalizer = normalizers.NFKC()
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.Metaspace(), pre_tokenizers.Punctuation()]
    )
    tokenizer.decoder = decoders.Metaspace()
    trainer = BpeTrainer(vocab_size=size, special_tokens=[*_MARKS.values()], show_progress=False)
    tokenizer.train_from_iterator(texts, trainer)
    end = _MARKS["eos_token"]
    tokenizer.post_processor = processors.TemplateProcessing(
        single=f"$A {end}", special_tokens=[(end, _END)]
    )
    return tokenizer


def _marian(recipe: Recipe, vocabulary: int) -> MarianMTModel:
    heads = max(
        own for own in range(1, recipe.hidden // _HEAD_WIDTH + 2) if not recipe.hidden % own
    )
    config = MarianConfig(
        vocab_size=vocabulary,
        d_model=recipe.hidden,
        encoder_layers=recipe.layers,
        # A shallow decoder loses little, and runs once for each word (Kasai et al., 2021).
        decoder_layers=min(recipe.layers, 2),
        encoder_attention_heads=heads,
        decoder_attention_heads=heads,
        encoder_ffn_dim=2 * recipe.hidden,
        decoder_ffn_dim=2 * recipe.hidden,
        activation_function="relu",
        dropout=recipe.dropout if recipe.epochs > _SHORT_RUN else 0.0,
        init_std=0.7 * recipe.hidden**-0.5,
        scale_embedding=True,
        max_position_embeddings=_MAX_SUBWORDS,
        pad_token_id=_PAD,
        eos_token_id=_END,
        forced_eos_token_id=None,
        decoder_start_token_id=_PAD,
        attn_implementation=ATTENTION,
    )
    return MarianMTModel(config)


class Translation(LanguageModel):
    def __init__(self, start: Start) -> None:
        self._tokenizer = _train_tokenizer(_texts(start.lessons.examples), start.recipe.vocabulary)
        self._tokenizer.enable_truncation(_MAX_SUBWORDS)
        self._model = _marian(start.recipe, self._tokenizer.get_vocab_size())
        self.trainee = Trainee(network=self._model, front_end=self).on(start.device)

    def _subwords(self, block: Block) -> list[list[int]]:
        return [found.ids for found in self._tokenizer.encode_batch_fast(_texts(block))]

    def sizes(self, block: Block) -> Array:
        """By the longer side, which wastes the least on padding."""
        return 2 * np.array(list(map(len, self._subwords(block)))).reshape(-1, 2).max(1)

    def _grid(self, sentences: list[list[int]]) -> Tensor:
        lengths = np.array(list(map(len, sentences)))
        return self.trainee.device.upload(padded(np.concatenate(sentences), lengths).T)

    def loss(self, examples: Examples) -> Tensor:
        ids = self._subwords(examples)
        sources, wanted = self._grid(ids[::2]), self._grid(ids[1::2])
        is_word = wanted != _PAD
        with self.trainee.device.in_bf16():
            states = self._model.model(
                input_ids=sources,
                attention_mask=sources != _PAD,
                decoder_input_ids=nn.functional.pad(wanted[:, :-1], (1, 0), value=_PAD),
                use_cache=False,
            ).last_hidden_state
            return nn.functional.cross_entropy(
                self._model.lm_head(states[is_word]),
                wanted[is_word],
                reduction="sum",
                label_smoothing=_SMOOTHING * self._model.training,
            )

    def save(self, folder: Path, manifest: Manifest) -> None:
        self._model.generation_config = GenerationConfig(
            pad_token_id=_PAD, eos_token_id=_END, decoder_start_token_id=_PAD
        )
        self._model.save_pretrained(folder)
        self._tokenizer.no_truncation()
        wrapped = PreTrainedTokenizerFast(
            tokenizer_object=self._tokenizer, model_max_length=_MAX_SUBWORDS, **_MARKS
        )
        wrapped.save_pretrained(folder)
        # transformers 5 writes a name for this class that 4 does not know. Both know this one.
        path = folder / "tokenizer_config.json"
        settings = json.loads(path.read_bytes()) | {"tokenizer_class": "PreTrainedTokenizerFast"}
        path.write_text(json.dumps(settings, indent=1), "utf-8")
        write_manifest(folder, manifest)
