"""Compile the Triton kernels for a card that need not be here, and print what each needs of it.

python tests/compile_kernels.py CAPABILITY [LABELS...]
"""

import json
import re
import subprocess
import sys
import tempfile
from unittest import mock

import torch
import triton
from triton.backends.compiler import GPUTarget

from idtools.engine.cuda import batches, kernels
from idtools.neural import crf_kernels

LAUNCH = triton.JITFunction.run


def compile_only(function, *arguments, warmup, **options):
    kernel = LAUNCH(function, *arguments, warmup=True, **options)
    with tempfile.NamedTemporaryFile() as cubin:
        cubin.write(kernel.asm["cubin"])
        cubin.flush()
        tool = triton.knobs.nvidia.cuobjdump.path
        usage = subprocess.check_output([tool, "-res-usage", cubin.name], text=True)
    registers, stack = map(int, re.search(r"REG:(\d+) STACK:(\d+)", usage).groups())
    facts = {"name": kernel.name, "width": options.get("WIDTH"), "registers": registers}
    print(json.dumps(facts | {"spilled": stack, "shared": kernel.metadata.shared}))


def main(capability, *label_counts):
    driver = mock.Mock(get_current_device=lambda: 0)
    driver.get_current_target.return_value = GPUTarget("cuda", capability, 32)
    triton.runtime.driver.set_active(driver)
    triton.JITFunction.run = compile_only

    states = torch.zeros((2048, 768), dtype=torch.float16)
    kernels.attend(states.repeat(1, 3), torch.from_numpy(batches.blank_inputs(2048)[2]), states, 12)
    kernels.add_and_normalise(states, states, states[0], states[0], 1e-5)
    for labels in label_counts or (7, 47):
        given = torch.zeros((2, labels)), torch.tensor([0, 2]), torch.zeros((labels + 1,) * 2)
        crf_kernels.best_paths(*given)
        crf_kernels.loss(*given, torch.tensor([0, 0]))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
