"""Models and tokenizers from the Hugging Face hub, or from a folder in its format."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from tokenizers import Tokenizer
from transformers import (
    AutoConfig,
    AutoModel,
    AutoModelForMaskedLM,
    AutoModelForSeq2SeqLM,
    AutoModelForTokenClassification,
    AutoTokenizer,
    BertTokenizerFast,
)
from transformers.utils import cached_file

from idtools.core.errors import ModelError, first_line, listed
from idtools.neural.transformer import ATTENTION

_MAX_WINDOW = 256
_NOT_NEEDED = re.compile(r"\bpooler\.|\bembed_positions\.")  # unused, or not learnt


@contextmanager
def _loading(name: str) -> Iterator[None]:
    try:
        yield
    except ModelError:
        raise
    except Exception as error:  # the hub, its HTTP client and each file's parser have their own
        raise ModelError(f"cannot be loaded: {first_line(error)}", name) from None


def load_wrapped_tokenizer(name: str) -> Any:
    with _loading(name):
        # IndoBERT-lite is an ALBERT with BERT's vocabulary, for which AutoTokenizer guesses wrong.
        is_albert = AutoConfig.from_pretrained(name, trust_remote_code=False).model_type == "albert"
        has_wordpieces = is_albert and cached_file(
            name, "vocab.txt", _raise_exceptions_for_missing_entries=False
        )
        loader: Any = BertTokenizerFast if has_wordpieces else AutoTokenizer
        loaded = loader.from_pretrained(name, trust_remote_code=False)
        if len(loaded) <= len(loaded.all_special_ids):
            raise ModelError("has no tokenizer files", name)
        return loaded


def load_tokenizer(name: str) -> Tokenizer:
    with _loading(name):
        return Tokenizer.from_str(load_wrapped_tokenizer(name).backend_tokenizer.to_str())


def window_of(name: str, model: Any, tokenizer: Tokenizer) -> int:
    """How many subwords the model can read at once. The tokenizer must be its own."""
    if (size := tokenizer.get_vocab_size()) > len(model.get_input_embeddings().weight):
        raise ModelError(f"its tokenizer has {size:,} subwords, more than it has embeddings", name)
    # RoBERTa counts its positions from 2.
    return min(_MAX_WINDOW, getattr(model.config, "max_position_embeddings", 512) - 2)


def _load(
    name: str, head: str | None, loader: Any = AutoModelForTokenClassification, **options: Any
) -> Any:
    with _loading(name):
        model, report = loader.from_pretrained(
            name,
            attn_implementation=ATTENTION,
            trust_remote_code=False,
            weights_only=True,
            output_loading_info=True,
            **options,
        )
    # Whatever is missing has been drawn at random, in silence.
    missing = list(report["missing_keys"])
    prefix = "" if model.base_model is model else model.base_model_prefix + "."
    encoder = [key for key in missing if key.startswith(prefix)]
    if encoder := [key for key in encoder if not _NOT_NEEDED.search(key)]:
        raise ModelError(f"lacks weights: {listed(encoder, 3)}", name)
    if head and any(head in key for key in missing):
        raise ModelError(
            "is no token-classification model: train one with id-train --encoder", name
        )
    return model.float()


def load_encoder(name: str, labels: list[str]) -> Any:
    """The encoder under a new head for these labels."""
    model = _load(
        name,
        head=None,
        num_labels=len(labels),
        id2label=dict(enumerate(labels)),
        label2id={label: place for place, label in enumerate(labels)},
        ignore_mismatched_sizes=True,
    )
    head = model.classifier
    head.weight.data.normal_(std=0.02)
    head.bias.data.zero_()
    return model


def load_masked_model(name: str) -> Any:
    """If it comes without its head for guessing words, that starts at random."""
    return _load(name, head=None, loader=AutoModelForMaskedLM)


def load_lower_layers(name: str, count: int | None) -> Any:
    """An encoder cut off at a layer: by default, two thirds of the way up."""
    with _loading(name):
        config = AutoConfig.from_pretrained(name, trust_remote_code=False)
        depth = config.num_hidden_layers
    if config.is_encoder_decoder or (count or 0) > depth:
        raise ModelError(f"is no encoder with a layer {count or depth}", name)
    return _load(name, None, AutoModel, num_hidden_layers=count or max(2 * depth // 3, 1))


def load_translator(name: str) -> Any:
    return _load(name, None, AutoModelForSeq2SeqLM)


def load_classifier(name: str) -> Any:
    """A model that someone has already trained to tag."""
    model = _load(name, head="classifier", use_safetensors=True)
    kinds = model.config.architectures or ["ForTokenClassification"]
    if not any(kind.endswith("ForTokenClassification") for kind in kinds):
        raise ModelError(f"is a {kinds[0]}, not a token-classification model", name)
    return model
