"""A network as CUDA graphs, so that a batch costs Python one launch, not a hundred."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import torch
from torch import Tensor


@contextmanager
def _unsplit_products() -> Iterator[None]:
    """cuBLAS splits the sums of small products, so a row's scores would depend on its batch.

    A graph keeps the kernels that it was recorded with, so the program's own settings come back.
    """
    cuda, products = torch.backends.cuda, torch.backends.cuda.matmul
    library = cuda.preferred_blas_library()
    rounds = products.allow_fp16_reduced_precision_reduction
    splits = products.allow_fp16_reduced_precision_reduction_split_k
    cuda.preferred_blas_library("cublaslt")
    products.allow_fp16_reduced_precision_reduction = (False, False)
    try:
        yield
    finally:
        products.allow_fp16_reduced_precision_reduction = (rounds, splits)
        cuda.preferred_blas_library(library)


class _Recording(NamedTuple):
    inputs: Sequence[Tensor]
    graph: torch.cuda.CUDAGraph
    output: Tensor


class Graphs:
    """One for each example. They share their memory: read an output before the next call."""

    def __init__(
        self, network: Callable[..., Tensor], examples: Iterable[Sequence[Tensor]]
    ) -> None:
        self._network = network  # a graph holds the addresses of weights, not the weights
        self._recordings: dict[int, _Recording] = {}
        pool, stream = torch.cuda.graph_pool_handle(), torch.cuda.Stream()
        with _unsplit_products():
            # The largest goes first, so that the others fit in what it frees.
            for inputs in sorted(examples, key=lambda inputs: -len(inputs[0])):
                stream.wait_stream(torch.cuda.current_stream())
                with torch.cuda.stream(stream):
                    network(*inputs)  # compiling and loading kernels cannot be recorded
                graph = torch.cuda.CUDAGraph()
                with torch.cuda.graph(graph, pool, stream, capture_error_mode="thread_local"):
                    output = network(*inputs)
                self._recordings[len(inputs[0])] = _Recording(inputs, graph, output)

    def __call__(self, *inputs: Tensor) -> Tensor:
        recording = self._recordings[len(inputs[0])]
        for fixed, given in zip(recording.inputs, inputs, strict=True):
            fixed.copy_(given)
        recording.graph.replay()
        return recording.output
