"""The CPU back end: a model's int8 graph, run by ONNX Runtime."""

import os
from collections.abc import Sequence
from pathlib import Path

from idtools.core.arrays import Array
from idtools.core.errors import ModelError, first_line

# Its official builds report to their maker unless this is set before they load.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

_ERRORS_ONLY = 4


class Graph:
    """Runs on the calling thread: a batch for each core scales better than cores sharing a batch."""

    def __init__(self, path: Path, table: Array | None = None) -> None:
        """With a `table`, the first input is ids, to be looked up there."""
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = _ERRORS_ONLY
        options.enable_mem_pattern = False  # it keeps a plan for each shape, and shapes are many
        # Where the CPU lacks VNNI, its U8S8 kernels saturate: this makes it use U8U8 there.
        options.add_session_config_entry("session.x64quantprecision", "1")
        graph = path.read_bytes()  # given bytes, it follows no reference to another file
        try:
            self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        except Exception as error:  # its error classes share no other base
            raise ModelError(f"is damaged: {first_line(error)}", path) from None
        self._names = [argument.name for argument in self._session.get_inputs()]
        self._table = table

    def __call__(self, inputs: Sequence[Array]) -> Array:
        if self._table is not None:
            inputs = [self._table.take(inputs[0], 0), *inputs[1:]]
        scores: Array = self._session.run(None, dict(zip(self._names, inputs, strict=True)))[0]
        return scores
