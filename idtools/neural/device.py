"""Where torch computes, and how arrays get there and back without anything waiting."""

import os
import shutil
import sysconfig
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import torch
from torch import Tensor

from idtools.core.arrays import Array
from idtools.core.errors import IdtoolsError, first_line
from idtools.core.machine import cache_folder

_BF16_FEATURES = ("avx512_bf16", "amx_bf16")
_OLDEST_FOR_TRITON = (8, 0)


@dataclass(frozen=True)
class Device:
    place: torch.device
    has_kernels: bool = False  # those in Triton

    @property
    def is_card(self) -> bool:
        return self.place.type == "cuda"

    @property
    def has_bf16(self) -> bool:
        """Elsewhere bf16 is emulated, and slower than fp32."""
        if self.is_card:
            return torch.cuda.is_bf16_supported(including_emulation=False)
        if hasattr(torch.cpu, "get_capabilities"):
            return any(map(torch.cpu.get_capabilities().get, _BF16_FEATURES))
        return bool(torch.cpu._is_avx512_bf16_supported())  # older torch

    def in_bf16(self) -> torch.autocast:
        return torch.autocast(self.place.type, torch.bfloat16, enabled=self.has_bf16)

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Triton launches on the current card, whichever its arguments are on."""
        try:
            with torch.cuda.device(self.place if self.is_card else -1):
                yield
        except torch.OutOfMemoryError:
            cause = "the GPU is out of memory: free some of it, or use --device cpu"
            raise IdtoolsError(cause) from None
        except RuntimeError as error:  # such as a card too full or too busy to be opened
            if not str(error).startswith("CUDA error"):
                raise
            raise IdtoolsError(f"the GPU failed: {first_line(error)}") from None

    def upload(self, array: Array) -> Tensor:
        """Torch pools pinned buffers, and reuses one only when the card has read it."""
        tensor = torch.from_numpy(array).contiguous()
        return (tensor.pin_memory() if self.is_card else tensor).to(self.place, non_blocking=True)

    def download(self, *tensors: Tensor) -> Callable[[], list[Array]]:
        """Queue the copies, which go to pinned buffers. Calling the result waits for them."""
        copies = [tensor.to("cpu", non_blocking=True) for tensor in tensors]
        copied = torch.cuda.current_stream(self.place).record_event() if self.is_card else None

        def wait() -> list[Array]:
            if copied is not None:
                copied.synchronize()
            return [copy.numpy() for copy in copies]

        return wait


CPU = Device(torch.device("cpu"))


def _can_compile_for(card: torch.device) -> bool:
    """Triton builds its launchers with a C compiler and Python's headers, which many lack."""
    compiler = os.environ.get("CC") or shutil.which("gcc") or shutil.which("clang")
    is_recent = torch.cuda.get_device_capability(card) >= _OLDEST_FOR_TRITON
    has_headers = Path(sysconfig.get_config_var("INCLUDEPY"), "Python.h").exists()
    return bool(compiler and has_headers and is_recent and find_spec("triton"))


def find_card(worker: int = 0) -> Device | None:
    """Workers take the cards in turn. Under Triton's interpreter, the CPU stands in for one."""
    if os.environ.get("TRITON_INTERPRET") == "1" and find_spec("triton"):
        return Device(CPU.place, has_kernels=True)
    if not torch.cuda.is_available():
        return None
    # Its own cache is under the home folder, which cron jobs and containers may lack.
    os.environ.setdefault("TRITON_CACHE_DIR", str(cache_folder() / "triton"))
    card = torch.device("cuda", worker % torch.cuda.device_count())
    return Device(card, _can_compile_for(card))


def require_card(worker: int = 0) -> Device:
    if card := find_card(worker):
        return card
    if not torch.backends.cuda.is_built():
        raise IdtoolsError(f"--device cuda needs a CUDA build of torch, not {torch.__version__}")
    raise IdtoolsError("--device cuda finds no GPU: see nvidia-smi and CUDA_VISIBLE_DEVICES")
