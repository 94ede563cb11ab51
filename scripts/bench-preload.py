#!/usr/bin/env python3
"""Times unchanged PyTorch and CuPy code with the preload and without it, on an NVIDIA GPU.

    scripts/bench-preload.py [--library FILE] [PATTERN]

The processes take turns. A time is by the host's clock, over calls that run back to back for about
50 ms, or 10 ms in a random case. So it includes the host's cost. With a PATTERN, only the cases
whose names match it run, such as those of "complex|linear".
"""

import argparse
import ctypes
import importlib.util
import itertools
import math
import os
import random
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, Callable

USUAL_LIBRARY = Path(__file__).resolve().parent.parent / "build/lib/libgemmlab_preload.so"
ROUNDS = 7
SMALL_CASES = ["product float64 256", "product float32 256"]
CASES = [
    *(f"product float64 {n}" for n in (1024, 2048, 3001, 4096, 8192, 16384)),
    *(f"{form} float64 8192" for form in ("addmm", "transposed", "sliced", "cupy")),
    *(f"product float32 {n}" for n in (1024, 8192)),
    *(f"product {dtype} {n}" for dtype in ("complex128", "complex64")
      for n in (1024, 2048, 4096, 8192)),
    "linear float64 8192", "linear float32 8192", "training float32 2048",
    *(f"update float64 6144x6144x6144 NN 0 {a} {b}" for a, b in (
        ("normal", "normal"), ("softmax", "normal"), ("softmax", "softmax"),
        ("identity", "identity"), ("graph", "graph"), ("wide", "normal"), ("wide", "wide"))),
    *(f"update float32 768x768x65536 TN 0 {a} normal" for a in ("relu", "rare")),
]


def random_case(seed: int, dtype: str, is_hard: bool) -> str:
    """A hard case is large enough to be taken, and has data that suit the INT8 route badly."""
    draw = random.Random(seed)
    # Half of the sizes are multiples of 64, as in most programs.
    sizes = [round(2 ** draw.uniform(9.5 if is_hard else 7, 13.5) / step) * step
             for step in draw.choices((1, 64), k=3)]
    transposes = "".join(draw.choices("NT", k=2))
    beta = draw.randrange(2)
    kinds = draw.sample(("normal", draw.choice(("wide", "softmax", "sparse", "nan"))), k=2)
    return (f"update {dtype} {'x'.join(map(str, sizes))} {transposes} {beta} "
            + (" ".join(kinds) if is_hard else "normal normal"))


def data_of(kind: str, rows: int, columns: int, dtype: str) -> Any:
    import torch

    x = torch.randn(rows, columns, dtype=getattr(torch, dtype), device="cuda")
    first_row = torch.arange(rows, device="cuda")[:, None] == 0
    kinds: dict[str, Callable[[], Any]] = {
        "normal": lambda: x,
        "softmax": lambda: torch.softmax(3 * x.real, dim=1).to(x.dtype),
        "identity": lambda: 1e-6 * x + torch.eye(rows, columns, device="cuda"),
        "graph": lambda: (x > 2.326).to(x.dtype),  # 1% are ones
        "sparse": lambda: x * (torch.rand_like(x.real) < 0.01),
        "wide": lambda: x * torch.exp(8 * torch.randn_like(x.real)),
        "nan": lambda: torch.where(torch.rand_like(x.real) < 1e-5, torch.nan, x),
        "relu": lambda: torch.relu(x),
        "rare": lambda: torch.relu(x - 3.7 * first_row),  # one unit seldom fires
    }
    return kinds[kind]()


def update_for(dtype: str, shape: str, transposes: str, beta: str, of_a: str,
               of_b: str) -> Callable[[], Any]:
    def matrix(kind: str, rows: int, columns: int, order: str) -> Any:
        values = data_of(kind, rows, columns, dtype)
        return values.T.contiguous().T if order == "T" else values

    m, n, k = map(int, shape.split("x"))
    a, b = matrix(of_a, m, k, transposes[0]), matrix(of_b, k, n, transposes[1])
    c = matrix("normal", m, n, "N")
    return lambda: c.addmm_(a, b, beta=int(beta))


def layer_for(form: str, dtype: str, size: int) -> Callable[[], Any]:
    import torch

    place = {"dtype": getattr(torch, dtype), "device": "cuda"}
    if form == "linear":
        linear, rows = torch.nn.Linear(size, size, **place), torch.randn(size, size, **place)
        return lambda: linear(rows)
    layer = torch.nn.TransformerEncoderLayer(size, 16, 4 * size, batch_first=True, **place)
    tokens = torch.randn(16, 512, size, **place)
    optimizer = torch.optim.SGD(layer.parameters(), lr=1e-4)

    def step() -> None:
        optimizer.zero_grad()
        layer(tokens).square().mean().backward()
        optimizer.step()

    return step


def call_for(case: str) -> Callable[[], Any]:
    import torch

    torch.manual_seed(0)
    if case.startswith("update"):
        return update_for(*case.split()[1:])
    form, dtype, size = case.split()
    if form in ("linear", "training"):
        return layer_for(form, dtype, int(size))
    a, b, c = torch.randn(3, int(size), int(size), dtype=getattr(torch, dtype), device="cuda")
    if form == "cupy":
        a, b = map(importlib.import_module("cupy").asarray, (a, b))
    if form == "transposed":
        a = a.T
    if form == "sliced":
        a, b = a[1:, 1:], b[1:, 1:]
    return (lambda: torch.addmm(c, a, b)) if form == "addmm" else (lambda: a @ b)


def seconds_to_pass_on(n: int) -> float:
    """The host's extra time for a call through the preload. Both sides are in this process, as
    two processes differ by more than that."""
    import torch

    matrices = torch.randn(3, n, n, dtype=torch.float64, device="cuda")
    a, b, c = (ctypes.c_void_p(matrix.data_ptr()) for matrix in matrices)
    one, zero = (ctypes.byref(ctypes.c_double(value)) for value in (1, 0))
    arguments = (ctypes.c_void_p(torch.cuda.current_blas_handle()), 0, 0, n, n, n,
                 one, a, n, b, n, zero, c, n)
    libraries = ctypes.CDLL(None), ctypes.CDLL(f"libcublas.so.{torch.version.cuda.split('.')[0]}")

    def seconds(gemm: Callable[..., int]) -> float:
        torch.cuda.synchronize()
        start = time.perf_counter()
        statuses = [gemm(*arguments) for _ in range(50)]
        assert not any(statuses)
        return (time.perf_counter() - start) / len(statuses)

    hooked, direct = (library.cublasDgemm_v2 for library in libraries)
    return statistics.median(seconds(hooked) - seconds(direct) for _ in range(200))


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
        if case.startswith("pass"):
            print(seconds_to_pass_on(int(case.split()[1])), flush=True)
            continue
        if case != latest:
            latest, call = case, call_for(case)
            # One hiccup here would leave so few calls that the wait at their end would be timed.
            one_call = min(seconds(2) for _ in range(3))
            count = max(2, round((0.01 if case.startswith("update") else 0.05) / one_call))
        print(seconds(count), flush=True)


class Child:
    def __init__(self, **variables: str) -> None:
        self.process = subprocess.Popen(
            [sys.executable, __file__, "--serve"], env={**os.environ, **variables},
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def ask(self, case: str) -> float:
        assert self.process.stdin and self.process.stdout
        print(case, file=self.process.stdin, flush=True)
        return float(self.process.stdout.readline())


def compare(library: str, wanted: Callable[[str], Any]) -> None:
    plain, preloaded = Child(), Child(LD_PRELOAD=library)
    controls = [Child() for _ in range(3) if any(map(wanted, SMALL_CASES))]

    def speed_up(case: str, shown_under: float = math.inf, other: Child = preloaded) -> float:
        rounds = [(plain.ask(case), other.ask(case)) for _ in range(ROUNDS)]
        first, second = (1e3 * statistics.median(times) for times in zip(*rounds))
        if first / second < shown_under:
            print(f"{case:54} {first:9.4f}  {second:10.4f}  {first / second:8.2f}", flush=True)
        return float(first / second)

    print(f"{'case':54} cuBLAS ms  preload ms  speed-up")
    for case in filter(wanted, SMALL_CASES):
        speed_up(case)
        ratios = ", ".join(f"{speed_up(case, 0, control):.2f}" for control in controls)
        print(f"  other processes with no preload have {ratios}")
    for n in (256, 1024):
        print(f"passing on a call at N = {n} takes {1e6 * preloaded.ask(f'pass {n}'):.2f} µs more")
    for case in filter(wanted, CASES):
        if not case.startswith("cupy") or importlib.util.find_spec("cupy"):
            speed_up(case)
    for dtype, is_hard in itertools.product(
            ("float64", "float32", "complex128", "complex64"), (False, True)):
        name = f"{'hard' if is_hard else 'random'} calls in {dtype}"
        if not wanted(name):
            continue
        found = [speed_up(random_case(seed, dtype, is_hard), 0.95)
                 for seed in range(50 if is_hard else 100)]
        print(f"{len(found)} {name}: geometric mean "
              f"{statistics.geometric_mean(found):.2f}, worst {min(found):.2f}")
    for child in (plain, preloaded, *controls):
        child.process.communicate()


if sys.argv[1:] == ["--serve"]:
    serve()
else:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--library", default=USUAL_LIBRARY)
    parser.add_argument("pattern", nargs="?", default="")
    options = parser.parse_args()
    compare(os.path.abspath(options.library), re.compile(options.pattern).search)
