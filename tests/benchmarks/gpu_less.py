"""What a CPU can tell of the CUDA back end, given a trained XLM-R. docs/gpu.md has the method.

python tests/benchmarks/gpu_less.py host MODEL FILE
python tests/benchmarks/gpu_less.py rounding MODEL FILE
"""

import os
import sys
import time
from unittest import mock

from measure import ROOT

sys.path.insert(0, str(ROOT))
os.environ["TRITON_INTERPRET"] = "1"

import numpy as np
import torch
from torch.nn.functional import gelu, linear

import idtools
from idtools.core.machine import prepare_process
from idtools.engine.cuda import encoder
from idtools.formats.reader import Reader
from idtools.jobs.stream import tag_into_one
from idtools.jobs.tagging import Settings
from idtools.neural import crf_kernels


def host(model, path):
    """Reading, subwords, packing and writing, with the network and Viterbi replaced by zeros."""
    prepare_process()
    torch.set_num_threads(1)
    tagger, outcomes = idtools.load(model, device="cuda"), []
    tagger._network = lambda ids, *_: torch.zeros(len(ids), len(tagger.labels))
    crf_kernels.best_paths = lambda emissions, *_: torch.zeros(len(emissions), dtype=torch.int64)
    start = time.perf_counter()
    tag_into_one([path], os.devnull, None, lambda: tagger, Settings(), outcomes)
    words = outcomes[0].counts.words
    print(f"{words:,} words at {words / (time.perf_counter() - start):,.0f} words/s")


def rounding(model, path):
    """The real kernels, between products that round as a card's do and its tanh form of GELU."""

    def product(states, weight, bias):
        return linear(states.float(), weight.float(), bias.float())

    def activated(bias, states, weight, use_gelu):
        return gelu(product(states, weight.T, bias), approximate="tanh").half()

    def tags(**placement):
        tagged = idtools.load(model, **placement).tag_blocks(Reader().tables(path))
        return np.concatenate([guess.tags.ids for _, guess in tagged])

    with (
        mock.patch.object(encoder, "linear", lambda *given: product(*given).half()),
        mock.patch.object(torch, "_addmm_activation", activated),
    ):
        found = tags(device="cuda")
    print(f"{np.sum(found != tags(precision='fp32'))} of {len(found):,} tags differ from fp32's")


if __name__ == "__main__":
    {"host": host, "rounding": rounding}[sys.argv[1]](*sys.argv[2:])
