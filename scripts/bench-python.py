#!/usr/bin/env python3
"""Measures how well Python kernels are timed on a GPU. It needs PyTorch and Triton.

    scripts/bench-python.py [RUNNER]
"""

import importlib
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, Callable

import torch
from triton.testing import do_bench

PROJECT = Path(__file__).resolve().parent.parent
RUNNER = sys.argv[1] if len(sys.argv) > 1 else str(PROJECT / "build/bin/runner")
EXAMPLE = PROJECT / "examples/triton_gemm.py"
TORCH_KERNELS = """import torch
def returned(a, b): return torch.matmul(a, b)
def filled(a, b, c): torch.matmul(a, b, out=c)
"""


def records_of(kernel: Path, flags: str) -> list[dict[str, Any]]:
    command = [RUNNER, "--kernel", str(kernel), "--python", sys.executable, "--device", "gpu"]
    output = subprocess.check_output([*command, "--format", "jsonl", *flags.split()], text=True)
    return [json.loads(line) for line in output.splitlines()]


def compare_with_vendor() -> None:
    with tempfile.TemporaryDirectory() as folder:
        kernels = Path(folder, "with_torch.py")
        kernels.write_text(TORCH_KERNELS)
        for record in records_of(kernels, "--n 4096"):
            print(f"{record['variant']:9} f64 4096: {record['vs_vendor']:.3f} of vendor's speed")


def sustained(launch: Callable[[], object]) -> float:
    """By default it launches back to back for 125 ms, which can make a card lower its clock."""
    return float(do_bench(launch, return_mode="median"))


def in_bursts(launch: Callable[[], object]) -> float:
    """Its fewest launches, with pauses between, as gemmlab has them."""
    times = []
    for _ in range(15):
        time.sleep(0.1)
        times.append(float(do_bench(launch, warmup=0, rep=0)))
    return statistics.median(times)


def compare_with_do_bench() -> None:
    sys.path.insert(0, str(EXAMPLE.parent))
    triton_gemm = importlib.import_module(EXAMPLE.stem).triton_gemm
    types = {"f64": torch.float64, "f32": torch.float32, "bf16": torch.bfloat16}
    # do_bench clears the L2 cache before each launch.
    flags = f"--n 2048,4096 --dtype {','.join(types)} --cache cold --inputs normal --no-vendor"
    for record in records_of(EXAMPLE, flags):
        n, dtype, ours = record["n"], record["dtype"], record["median_ms"]
        a, b, c = (torch.randn(n, n, dtype=types[dtype], device="cuda") for _ in range(3))
        print(f"example {dtype:4} {n}: {ours:.4f} ms at {record['telemetry']['clock_mhz']} MHz")
        for label, measure in (("do_bench", sustained), ("short do_bench", in_bursts)):
            theirs = measure(lambda: triton_gemm(a, b, c))
            print(f"  {label:15} {theirs:.4f} ms at {torch.cuda.clock_rate()} MHz; "
                  f"gemmlab's time differs by {ours / theirs - 1:+.1%}")


print(torch.cuda.get_device_name())
compare_with_vendor()
compare_with_do_bench()
