"""Tagging on a card. A block's work is queued whole, and waited for once, two blocks later."""

from collections.abc import Callable, Iterable, Iterator
from threading import Lock

import torch
from torch import Tensor

from idtools.core.arrays import Array
from idtools.core.block import Block
from idtools.core.decoder import Sweeps
from idtools.core.errors import ModelError
from idtools.core.tags import Tags
from idtools.engine.batching import FrontEnd
from idtools.engine.tagger import AnyBlock, Prediction, Tagger, overlapped
from idtools.formats.model_folder import ModelFolder
from idtools.neural.crf import uses_kernels
from idtools.neural.device import Device

_BLOCKS_AHEAD = 2


class CudaTagger(Tagger):
    def __init__(
        self,
        folder: ModelFolder,
        precision: str,
        front_end: FrontEnd,
        network: Callable[..., Tensor],
        device: Device,
    ) -> None:
        super().__init__(folder, precision)
        self._front_end, self._network, self._device = front_end, network, device
        self._transitions = device.upload(self.decoder.transitions)
        self._lock = Lock()  # a graph has one set of buffers

    def _scores(self, block: Block) -> Tensor:
        upload = self._device.upload
        emissions = self._transitions.new_empty((block.size, len(self.labels)))
        for batch in self._front_end.batches(block):
            scores = self._network(*map(upload, batch.inputs)).flatten(0, -2)
            picked = scores.index_select(0, upload(batch.picks)).float()
            emissions.index_copy_(0, upload(batch.words), picked)
        return emissions

    def _queued(
        self, blocks: Iterable[AnyBlock], wanted: Callable[[Block, Tensor], list[Tensor]]
    ) -> Iterator[tuple[AnyBlock, list[Array]]]:
        """Each block with what is `wanted` of it, given its emissions."""

        def start(block: Block) -> Callable[[], list[Array]]:
            with self._lock, self._device.in_use(), torch.inference_mode():
                emissions = self._scores(block)
                are_finite = emissions.isfinite().all()
                results = wanted(block, emissions.nan_to_num_(0, 0, 0))
                wait = self._device.download(are_finite, *results)

            def finish() -> list[Array]:
                are_finite, *results = wait()
                if not are_finite:
                    hint = ": try --precision fp32" * (self.precision != "fp32")
                    raise ModelError(
                        f"its scores overflow {self.precision}{hint}", self.folder.path
                    )
                return results

            return finish

        return overlapped(blocks, start, _BLOCKS_AHEAD)

    def emissions(self, blocks: Iterable[AnyBlock]) -> Iterator[tuple[AnyBlock, Array]]:
        for block, [emissions] in self._queued(blocks, lambda _, emissions: [emissions]):
            yield block, emissions

    def tag_blocks(
        self, blocks: Iterable[AnyBlock], confidence: bool = False
    ) -> Iterator[tuple[AnyBlock, Prediction]]:
        if not uses_kernels(self._device, len(self.labels)):
            yield from super().tag_blocks(blocks, confidence)
            return
        from idtools.neural.crf_kernels import best_paths, sweeps

        def decode(block: Block, emissions: Tensor) -> list[Tensor]:
            given = emissions, self._device.upload(block.bounds), self._transitions
            path = best_paths(*given)
            return [path, emissions, sweeps(*given)] if confidence else [path]

        for block, (path, *more) in self._queued(blocks, decode):
            certainty = None
            if confidence:
                emissions, arrivals = more
                both = Sweeps(arrivals[:, 0], arrivals[:, 1])
                certainty = self.decoder.confidence(emissions, block.bounds, path, both)
            yield block, Prediction(Tags(self.labels, path), certainty)
