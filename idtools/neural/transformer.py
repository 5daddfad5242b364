"""A BERT-like encoder under a linear layer, as Hugging Face defines it."""

from typing import Any

import torch
import transformers
from torch import Tensor, nn
from transformers import AutoConfig, AutoModelForTokenClassification

from idtools.neural.network import FastDropout, Network

# Eager attention is the quickest on a CPU for sentences, above all backwards, and exports plainly.
ATTENTION = "eager"

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def built_from(config: dict[str, Any]) -> Any:
    """A token classifier with random weights."""
    return AutoModelForTokenClassification.from_config(
        AutoConfig.for_model(**config), attn_implementation=ATTENTION, trust_remote_code=False
    ).float()


def config_of(model: Any) -> dict[str, Any]:
    config = model.config.to_diff_dict()
    return {key: value for key, value in config.items() if not key.startswith("_")}


def prepare_to_train(model: Any, dropout: float) -> None:
    """Freeze the embeddings, which are most of the weights, and make dropout cheap."""
    getattr(model.base_model, "embeddings", model.get_input_embeddings()).requires_grad_(False)
    fast = FastDropout(dropout)
    for parent in list(model.modules()):
        on_attention = hasattr(parent, "num_attention_heads") or hasattr(parent, "n_heads")
        for name, child in list(parent.named_children()):
            if isinstance(child, nn.Dropout) and on_attention:
                child.p = 0.0
            elif isinstance(child, nn.Dropout):
                setattr(parent, name, fast)


class TransformerNetwork(Network):
    def __init__(self, legal: Tensor, model: Any) -> None:
        super().__init__(legal)
        self.model = model

    @staticmethod
    def from_settings(legal: Tensor, config: dict[str, Any], **_: object) -> "TransformerNetwork":
        return TransformerNetwork(legal, built_from(config))

    def embed(self, ids: Tensor) -> Tensor:
        return self.model.get_input_embeddings()(ids)

    def forward(self, vectors: Tensor, mask: Tensor | None = None) -> Tensor:
        """Subword vectors [B, L, D] to scores [B, L, K]."""
        return self.model(inputs_embeds=vectors, attention_mask=mask).logits

    def settings(self) -> dict[str, Any]:
        table = self.model.get_input_embeddings().weight
        return {
            "config": config_of(self.model),
            "table": next(name for name, weight in self.named_parameters() if weight is table),
        }

    def layers(self) -> list[nn.Module]:
        """The encoder's layers from the bottom, or none if they share their weights."""
        depth = self.model.config.num_hidden_layers
        stacks = (part for part in self.model.modules() if isinstance(part, nn.ModuleList))
        return next((list(stack) for stack in stacks if len(stack) == depth), [])

    def head_parameters(self) -> list[torch.nn.Parameter]:
        encoder = set(self.model.base_model.parameters())
        return [weight for weight in self.parameters() if weight not in encoder]
