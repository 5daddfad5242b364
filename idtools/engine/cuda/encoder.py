"""BERT and its twins over packed rows in fp16, from a model folder's weights.

It does without transformers, which takes seconds to import. Tests hold it to that library's model.
"""

from typing import Any, NamedTuple

import torch
from safetensors import safe_open
from torch import Tensor
from torch.nn.functional import embedding, linear, pad

from idtools.formats.model_folder import WEIGHTS, ModelFolder
from idtools.neural.device import Device

_ROBERTAS = ("roberta", "xlm-roberta", "camembert")
_GELUS = ("gelu", "gelu_new", "gelu_pytorch_tanh")
_MAX_HEAD = 128
_ALIGNMENT = 8
_TABLE = "embeddings.word_embeddings.weight"


def is_bert_like(config: dict[str, Any]) -> bool:
    return (
        config["model_type"] in ("bert", *_ROBERTAS)
        and config["hidden_act"] in _GELUS
        and config.get("position_embedding_type") in (None, "absolute")
        and not config.get("is_decoder")
        and config["hidden_size"] <= _MAX_HEAD * config["num_attention_heads"]
    )


class _Affine(NamedTuple):
    weight: Tensor
    bias: Tensor


class _Layer(NamedTuple):
    project: _Affine  # to queries, keys and values at once
    mix: _Affine
    first_norm: _Affine
    widen: _Affine
    narrow: _Affine
    second_norm: _Affine


class PackedEncoder:
    def __init__(self, folder: ModelFolder, device: Device) -> None:
        config = folder.manifest.network["config"]
        base = folder.manifest.network["table"].removesuffix(_TABLE)
        self._heads, self._epsilon = config["num_attention_heads"], config["layer_norm_eps"]
        with safe_open(folder.path / WEIGHTS, "pt") as stored:

            def read(name: str) -> Tensor:
                return stored.get_tensor(name).to(device.place)

            def affine(*names: str) -> _Affine:
                weights = [read(f"{name}.weight") for name in names]
                biases = [read(f"{name}.bias") for name in names]
                return _Affine(torch.cat(weights).half(), torch.cat(biases).half())

            def layer(own: str) -> _Layer:
                return _Layer(
                    affine(*(f"{own}.attention.self.{part}" for part in ("query", "key", "value"))),
                    affine(f"{own}.attention.output.dense"),
                    affine(f"{own}.attention.output.LayerNorm"),
                    affine(f"{own}.intermediate.dense"),
                    affine(f"{own}.output.dense"),
                    affine(f"{own}.output.LayerNorm"),
                )

            self._table = read(base + _TABLE).half()
            first = config["pad_token_id"] + 1 if config["model_type"] in _ROBERTAS else 0
            places = read(f"{base}embeddings.position_embeddings.weight")[first:]
            segment = read(f"{base}embeddings.token_type_embeddings.weight")[0]
            self._places = (places + segment).half()
            self._norm = affine(f"{base}embeddings.LayerNorm")
            depth = config["num_hidden_layers"]
            self._layers = [layer(f"{base}encoder.layer.{number}") for number in range(depth)]
            weight, bias = affine("model.classifier")
            # An odd number of labels would get cuBLAS's slow kernels, chosen anew for each size.
            self._labels, filler = len(bias), -len(bias) % _ALIGNMENT
            self._output = _Affine(pad(weight, (0, 0, 0, filler)), pad(bias, (0, filler)))

    def __call__(self, ids: Tensor, places: Tensor, tiles: Tensor) -> Tensor:
        """A packed batch to scores, [N, K]."""
        from idtools.engine.cuda.kernels import add_and_normalise, attend

        def normalised(states: Tensor, updates: Tensor, norm: _Affine) -> Tensor:
            return add_and_normalise(states, updates, norm.weight, norm.bias, self._epsilon)

        states = normalised(
            embedding(ids, self._table), embedding(places, self._places), self._norm
        )
        contexts = torch.zeros_like(states)
        for layer in self._layers:
            attend(linear(states, *layer.project), tiles, contexts, self._heads)
            states = normalised(states, linear(contexts, *layer.mix), layer.first_norm)
            # On a card, this puts the bias and GELU (in its tanh form) in the product's epilogue.
            wide = torch._addmm_activation(
                layer.widen.bias, states, layer.widen.weight.T, use_gelu=True
            )
            states = normalised(states, linear(wide, *layer.narrow), layer.second_norm)
        return linear(states, *self._output)[:, : self._labels]
