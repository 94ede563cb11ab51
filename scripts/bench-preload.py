#!/usr/bin/env python3
"""Times unchanged PyTorch and CuPy code with the preload and without it, on an NVIDIA GPU.

    scripts/bench-preload.py [LIBRARY]

Two processes take turns. A time is by the host's clock, over calls that run back to back for about
50 ms, or 10 ms in a random case. So it includes the host's cost.
"""

import importlib.util
import math
import os
import random
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, Callable

USUAL_LIBRARY = Path(__file__).resolve().parent.parent / "build/lib/libgemmlab_preload.so"
ROUNDS = 7
RANDOM_CASES = 100
CASES = [
    *(f"product float64 {n}" for n in (256, 1024, 2048, 3001, 4096, 8192, 16384)),
    *(f"{form} float64 8192" for form in ("addmm", "transposed", "sliced", "cupy")),
    *(f"product float32 {n}" for n in (256, 1024, 8192)),
]


def random_case(seed: int, dtype: str) -> str:
    draw = random.Random(seed)
    # Half of the sizes are multiples of 64, as in most programs.
    sizes = [round(2 ** draw.uniform(7, 13.5) / step) * step for step in draw.choices((1, 64), k=3)]
    transposes = "".join(draw.choices("NT", k=2))
    return f"update {dtype} {'x'.join(map(str, sizes))} {transposes} {draw.randrange(2)}"


def update_for(dtype: str, shape: str, transposes: str, beta: str) -> Callable[[], Any]:
    import torch

    def matrix(rows: int, columns: int, order: str) -> Any:
        values = torch.randn(rows * columns, dtype=getattr(torch, dtype), device="cuda")
        return values.view(columns, rows).T if order == "T" else values.view(rows, columns)

    m, n, k = map(int, shape.split("x"))
    a, b, c = matrix(m, k, transposes[0]), matrix(k, n, transposes[1]), matrix(m, n, "N")
    return lambda: c.addmm_(a, b, beta=int(beta))


def call_for(case: str) -> Callable[[], Any]:
    import torch

    if case.startswith("update"):
        return update_for(*case.split()[1:])
    form, dtype, size = case.split()
    a, b, c = torch.randn(3, int(size), int(size), dtype=getattr(torch, dtype), device="cuda")
    if form == "cupy":
        a, b = map(importlib.import_module("cupy").asarray, (a, b))
    if form == "transposed":
        a = a.T
    if form == "sliced":
        a, b = a[1:, 1:], b[1:, 1:]
    return (lambda: torch.addmm(c, a, b)) if form == "addmm" else (lambda: a @ b)


def serve() -> None:
    """Answers each case on standard input with the seconds of one call."""
    import torch

    def seconds(count: int) -> float:
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(count):
            call()
        torch.cuda.synchronize()
        return (time.perf_counter() - start) / count

    latest = ""
    for case in sys.stdin:
        if case != latest:
            latest, call = case, call_for(case)
            seconds(2)
            count = max(2, round((0.01 if case.startswith("update") else 0.05) / seconds(3)))
        print(seconds(count), flush=True)


def compare(library: str) -> None:
    children = [
        subprocess.Popen([sys.executable, __file__, "--serve"], env=variables,
                         stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        for variables in (dict(os.environ), {**os.environ, "LD_PRELOAD": library})
    ]

    def ask(child: "subprocess.Popen[str]", case: str) -> float:
        assert child.stdin and child.stdout
        print(case, file=child.stdin, flush=True)
        return float(child.stdout.readline())

    def speed_up(case: str, least_shown: float) -> float:
        rounds = [[ask(child, case) for child in children] for _ in range(ROUNDS)]
        plain, ours = (1e3 * statistics.median(times) for times in zip(*rounds))
        if plain / ours < least_shown:
            print(f"{case:38} {plain:9.4f}  {ours:10.4f}  {plain / ours:8.2f}", flush=True)
        return float(plain / ours)

    print(f"{'case':38} cuBLAS ms  preload ms  speed-up")
    for case in CASES:
        if not case.startswith("cupy") or importlib.util.find_spec("cupy"):
            speed_up(case, math.inf)
    for dtype in ("float64", "float32"):
        ratios = [speed_up(random_case(seed, dtype), 0.97) for seed in range(RANDOM_CASES)]
        print(f"{RANDOM_CASES} random calls in {dtype}: geometric mean "
              f"{statistics.geometric_mean(ratios):.2f}, worst {min(ratios):.2f}")
    for child in children:
        child.communicate()


if sys.argv[1:] == ["--serve"]:
    serve()
else:
    compare(os.path.abspath(sys.argv[1] if len(sys.argv) > 1 else str(USUAL_LIBRARY)))
