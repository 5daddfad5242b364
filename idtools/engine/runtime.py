"""The CPU back end: a model's int8 graph, run by ONNX Runtime."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from idtools.core.arrays import Array
from idtools.core.errors import ModelError, first_line

# Its official builds report to their maker unless this is set before they load.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

_FATAL_ONLY = 4
# Each of these fused kernels takes several times as long as the two that it replaces.
_SLOW_FUSIONS = ["SkipLayerNormFusion", "BiasGeluFusion"]


def _has_vnni() -> bool:
    with suppress(OSError), open("/proc/cpuinfo", encoding="ascii", errors="replace") as facts:
        flags = next((line.split() for line in facts if line.startswith("flags")), [])
        return "avx512_vnni" in flags or ("avx_vnni" in flags and "avx512f" not in flags)
    return False


class Graph:
    """Runs on the calling thread: a batch per core scales better than cores sharing a batch."""

    def __init__(self, path: Path, table: Array | None = None) -> None:
        """With a `table`, the first input is ids, to be looked up there."""
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = _FATAL_ONLY
        options.enable_mem_pattern = False  # it keeps a plan for each shape, and shapes are many
        if not _has_vnni():
            # There the U8S8 kernels saturate. This takes U8U8 ones, which are half as fast.
            options.add_session_config_entry("session.x64quantprecision", "1")
        graph = path.read_bytes()  # given bytes, it follows no reference to another file
        try:
            self._session = onnxruntime.InferenceSession(
                graph, options, ["CPUExecutionProvider"], disabled_optimizers=_SLOW_FUSIONS
            )
        except Exception as error:  # its error classes share no other base
            raise ModelError(f"is damaged: {first_line(error)}", path) from None
        self._names = [argument.name for argument in self._session.get_inputs()]
        self._table = table

    def __call__(self, inputs: Sequence[Array]) -> Array:
        if self._table is not None:
            inputs = [self._table.take(inputs[0], 0), *inputs[1:]]
        scores: Array = self._session.run(None, dict(zip(self._names, inputs, strict=True)))[0]
        return scores
