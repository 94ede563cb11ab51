#!/usr/bin/env python3
"""Measures what a further kernel costs in a Bench, and whether the bench's memory grows.

    PYTHONPATH=build/share/gemmlab/python scripts/bench-package.py [--device D] [--n N] [--count C]

Each kernel is new to the bench. They are compiled beforehand, so that the times leave that out. Of
every ten, one does not compile, one is wrong and one crashes.
"""

import argparse
import os
import statistics
import time
from pathlib import Path

import gemmlab

KERNEL = """__global__ void kernel_NUMBER(const float* A, const float* B, float* C, int n) {
  const int row = blockIdx.y * 16 + threadIdx.y, column = blockIdx.x * 16 + threadIdx.x;
  if (row >= n || column >= n) return;
  float sum = 0;
  for (int i = 0; i < n; ++i) sum += A[row * n + i] * B[i * n + column];
  C[row * n + column] = sum FAULT;
}"""
FAULTS = {3: "no C++", 5: "+ 1", 7: "+ *(volatile float*)8"}


def resident_mib(process: int) -> float:
    """Of the process and its descendants."""
    threads = list(Path(f"/proc/{process}/task").iterdir())
    children = [int(child) for one in threads for child in (one / "children").read_text().split()]
    pages = int(Path(f"/proc/{process}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 2**20 + sum(map(resident_mib, children))


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--device", default="gpu")
parser.add_argument("--n", type=int, default=1024)
parser.add_argument("--count", type=int, default=30)
parser.add_argument("--all-right", action="store_true", help="so that no crash renews the worker")
options = parser.parse_args()
faults = {} if options.all_right else FAULTS
sources = [KERNEL.replace("NUMBER", str(number)).replace("FAULT", faults.get(number % 10, ""))
           for number in range(options.count)]
keys = {"device": options.device, "n": options.n, "language": "cuda"}
gemmlab.run(source=sources, dry_run=True, **keys)

seconds: dict[str, list[float]] = {}
memory = []
with gemmlab.Bench(**keys) as bench:
    for source in sources:
        start = time.perf_counter()
        [result] = bench.run(source=source)
        seconds.setdefault(result.cause or "pass", []).append(time.perf_counter() - start)
        memory.append(resident_mib(os.getpid()))
for cause, times in seconds.items():
    print(f"{cause:14} {len(times):4} kernels, median {statistics.median(times):.3f} s, "
          f"longest {max(times):.3f} s")
fifth = max(1, len(memory) // 5)
peaks = (max(memory[at:at + fifth]) for at in range(0, len(memory), fifth))
print("the most memory in each fifth of the run, in MiB:", *(round(peak) for peak in peaks))
