"""Tagging on the CPU, with a batch running on each core."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from idtools.core.arrays import Array
from idtools.core.block import Block
from idtools.core.machine import usable_cores
from idtools.engine.batching import BackEnd, Batch, FrontEnd
from idtools.engine.tagger import AnyBlock, Tagger, overlapped
from idtools.formats.model_folder import ModelFolder


class CpuTagger(Tagger):
    def __init__(
        self,
        folder: ModelFolder,
        precision: str,
        front_end: FrontEnd,
        back_end: BackEnd,
        threads: int | None = None,
    ) -> None:
        super().__init__(folder, precision)
        self._front_end, self._back_end = front_end, back_end
        self._threads = threads or usable_cores()

    def _score(self, batch: Batch, emissions: Array) -> None:
        scores = self._back_end(batch.inputs)
        emissions[batch.words] = scores.reshape(-1, len(self.labels))[batch.picks]

    def emissions(self, blocks: Iterable[AnyBlock]) -> Iterator[tuple[AnyBlock, Array]]:
        """This thread prepares the next block while the pool works on the last, then joins in."""
        pool = ThreadPoolExecutor(max(self._threads - 1, 1))

        def submit(batch: Batch, emissions: Array) -> Future[None]:
            return pool.submit(self._score, batch, emissions) if self._threads > 1 else Future()

        def start(block: Block) -> Callable[[], Array]:
            emissions = np.empty((block.size, len(self.labels)), np.float32)
            runs = [(batch, submit(batch, emissions)) for batch in self._front_end.batches(block)]

            def finish() -> Array:
                for batch, run in runs:
                    if run.cancel():
                        self._score(batch, emissions)
                for _, run in runs:
                    if not run.cancelled():
                        run.result()
                return emissions

            return finish

        try:
            yield from overlapped(blocks, start, ahead=1)
        finally:
            pool.shutdown(cancel_futures=True)
