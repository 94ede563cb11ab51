#!/usr/bin/env python3
"""Fits the constants of the kernels' time models to records, and writes them into their header.

With no records, it first times the kernels on this machine's GPU. It needs SciPy and a C++
compiler. Build gemmlab again afterwards.
"""

import argparse
import collections
import ctypes
import itertools
import json
import os
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Iterator, NamedTuple, Sequence

import numpy
from scipy.optimize import least_squares

PROJECT = Path(__file__).resolve().parent.parent
HEADER = PROJECT / "variants/gemm/models/constants.hpp"
CONSTANT = re.compile(r"(?<=^  double )(\w+ = )([^;]+)", re.MULTILINE)
# The parameters that name each kernel's forms. The order is that of fit-models.cpp.
KERNELS = {
    "matmul_direct": ("rows", "columns", "warps", "depth"),
    "matmul_hopper": ("tile_m", "tile_n"),
    "matmul_ozaki": (),
    "matmul_wgmma": ("tile_m", "tile_n", "pairing"),
    "matmul_complex": ("rows", "columns"),
}
NAMES = list(KERNELS)
BYTES = {"f64": 8, "f32": 4, "bf16": 2, "f16": 2, "c128": 16}
# The kernels whose models are fitted in each size of value.
FITTED = {8: NAMES[:3], 4: NAMES[:3], 2: NAMES[3:4], 16: NAMES[4:]}
CASES_A_CONFIG = 1000  # a config's size has a limit
Record = dict[str, Any]
Numbers = numpy.ndarray[Any, numpy.dtype[numpy.float64]]


class Row(NamedTuple):
    """One way to run one product, which is transposed if that makes C row-major."""

    kernel: int
    value_bytes: int
    m: int
    n: int
    k: int
    pad: int
    a_by_columns: int
    b_by_columns: int
    multiprocessors: int
    copy_gbs: int
    first: int = 0
    second: int = 0
    third: int = 0
    fourth: int = 0
    parts: int = 1

    def product(self) -> tuple[int, ...]:
        return self[1:10]

    def entries(self) -> int:
        return self.m * self.n + self.k * (self.m + self.n)

    def form(self) -> tuple[int, ...]:
        return self[10:14]


class Models:
    def __init__(self, folder: str) -> None:
        library = f"{folder}/models.so"
        include = PROJECT / "core/include"
        subprocess.run([os.environ.get("CXX", "c++"), "-std=c++20", "-O1", "-shared", "-fPIC",
                        f"-I{include}", f"-I{include}/gemmlab/compat/cpu", "-o", library,
                        str(PROJECT / "scripts/fit-models.cpp")], check=True)
        self.library = ctypes.CDLL(library)

    def seconds(self, constants: Numbers, rows: Any) -> Numbers:
        rows = numpy.ascontiguousarray(rows, dtype=numpy.intc)
        seconds = numpy.empty(len(rows))
        self.library.model_seconds(constants.ctypes, rows.ctypes, len(rows), seconds.ctypes)
        return seconds

    def ways(self, row: Row) -> list[Row]:
        ways: list[Row] = []
        words = ctypes.c_int * len(row)
        take = ctypes.CFUNCTYPE(None, ctypes.POINTER(words))(lambda way: ways.append(Row(*way[0])))
        self.library.list_ways(words(*row), take)
        return ways


def product_of(dtype: str, sides: Sequence[int], by_columns: Sequence[bool]) -> Row:
    """The card's two figures only rank the ways that are worth timing."""
    return Row(0, BYTES[dtype], sides[0], sides[1], sides[2], 0, by_columns[0], by_columns[1],
               multiprocessors=132, copy_gbs=3500)


def random_product(draw: random.Random) -> Row:
    """Small, thin and large products, of which most have rows that are aligned."""
    dtype = draw.choice(("f64", "f64", "f64", "f64", "f32", "f32", "bf16", "bf16", "c128"))
    if dtype == "bf16":
        multiple = draw.choice((8, 64, 128, 256))
        least, most = draw.choice(((400, 5000), (16, 50_000)))
    else:
        multiple = draw.choice((1, 1, 2, 8, 16, 32, 64, 128))
        least, most = draw.choice(((48, 2000), (100, 3000), (2, 100_000), (600, 12_000)))
    while True:
        sizes = [least * (most / least) ** draw.random() for _ in range(3)]
        sides = [max(multiple, 2, int(size) // multiple * multiple) for size in sizes]
        product = product_of(dtype, sides[:1] * 3 if draw.random() < 0.25 else sides,
                             (draw.random() < 0.3, draw.random() < 0.6))
        if product.entries() < (6e7 if least >= 400 else 2e7):
            return product


def usual_products() -> Iterator[Row]:
    """Programs favour round sizes, which random ones would seldom hit."""
    for config, dtype in (("every-call.yaml", "f64"), ("half.yaml", "bf16")):
        text = (PROJECT / "configs" / config).read_text(encoding="utf-8")
        for sides in re.findall(r"^ +- (\d+)x(\d+)x(\d+)$", text, re.MULTILINE):
            yield product_of(dtype, [int(side) for side in sides], (False, dtype == "bf16"))


def cases_to_time(models: Models, constants: Numbers, count: int, seed: int) -> Iterator[Record]:
    """For each product, the ways that look fastest now, and a few that do not."""
    draw = random.Random(seed)
    for product in [*usual_products(), *(random_product(draw) for _ in range(count))]:
        dtype = next(name for name, size in BYTES.items() if size == product.value_bytes)
        ways = [way for name in FITTED[product.value_bytes]
                for way in models.ways(product._replace(kernel=NAMES.index(name)))]
        times = models.seconds(constants, ways)
        ranked = [ways[at] for at in numpy.argsort(times) if times[at] < 1.6 * times.min()]
        best_of_forms = {(way.kernel, way.form()): way for way in reversed(ranked)}.values()
        # Checking takes most of the time, so a large product gets fewer ways.
        room = min(8, max(2, round(4e8 / (product.entries() * product.value_bytes))))
        chosen = sorted(best_of_forms, key=ranked.index)[:room] + draw.choices(ranked, k=room // 3)
        chosen += {way.kernel: way for way in reversed(ranked)}.values()
        beta = draw.choice((0, 0, 1))
        # An alpha of its own has each way timed alone. Among many kernels, one would lose its code
        # from the caches unless the way before it happened to use the same.
        for alpha, way in enumerate(dict.fromkeys(chosen), 1):
            name = NAMES[way.kernel]
            params = dict(zip(KERNELS[name], way.form()))
            if "tile_m" in params:
                params["parts"] = way.parts
            yield {"variant": name, "params": params, "dtype": dtype, "alpha": alpha, "beta": beta,
                   "shape": f"{way.m}x{way.n}x{way.k}",
                   "layout": "rc"[way.a_by_columns] + "rc"[way.b_by_columns] + "r"}


def essentials(record: Record) -> Record:
    kept = {key: record[key] for key in ("variant", "dtype", "m", "n", "k", "median_ms")}
    kept["settings"] = {key: record["settings"][key] for key in ("layout", "pad", "beta")}
    kept["reported"] = {key: value for key, value in record["reported"].items()
                        if key != "workspace_bytes"}
    kept["ceilings"] = {"copy_gbs": round(record["ceilings"]["copy_gbs"])}
    return kept


def measure(cases: list[Record], runner: str, output: Path, folder: str) -> None:
    config = Path(folder, "cases.yaml")
    command = [runner, "--config", str(config), "--device", "gpu", "--no-vendor",
               "--repetitions", "7", "--warmup", "1", "--format", "jsonl"]
    with output.open("x", encoding="utf-8") as file:
        for first in range(0, len(cases), CASES_A_CONFIG):
            config.write_text(json.dumps({"cases": cases[first:first + CASES_A_CONFIG]}))
            ran = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True)
            for record in map(json.loads, ran.stdout.splitlines()):
                if record["status"] == "pass":
                    file.write(json.dumps(essentials(record), separators=(",", ":")) + "\n")
            file.flush()


MODELLED_SETTINGS = {"alpha", "beta", "pad", "inputs", "cache", "layout"}


def row_of(record: Record, multiprocessors: int) -> Row | None:
    """None if no model describes what the record timed."""
    reported, settings = record.get("reported") or {}, record["settings"]
    name = reported.get("chosen", record["variant"])
    if (name not in KERNELS or name not in FITTED.get(BYTES.get(record["dtype"], 0), ())
            or not record["median_ms"] or not record.get("ceilings")
            or reported.get("path", "tiles") not in ("tiles", "int8")
            or settings.get("inputs", "uniform") != "uniform"
            or not settings.keys() <= MODELLED_SETTINGS
            or settings.get("cache", "warm") != "warm"
            or any(key not in reported for key in KERNELS[name])):
        return None
    m, n, k, pad = record["m"], record["n"], record["k"], settings["pad"]
    if not re.fullmatch("[rc]{3}", layout := settings.get("layout", "rrr")):
        raise ValueError(f"the layout {layout!r} is unknown")
    a, b, c = (letter == "c" for letter in layout)
    if c:
        m, n, a, b = n, m, not b, not a
    if name == "matmul_wgmma" and any((side + pad) % 8 for side in (m if a else k, k if b else n)):
        return None  # its time includes copies
    form = [reported[key] for key in KERNELS[name]] + [0] * 4
    return Row._make(map(int, [
        NAMES.index(name), BYTES[record["dtype"]], m, n, k, pad, a, b, multiprocessors,
        record["ceilings"]["copy_gbs"], *form[:4], reported.get("parts", 1)]))


def read_times(paths: list[Path], multiprocessors: int) -> dict[Row, float]:
    """Returns the least seconds of each row. The models do not know beta, so rows can repeat."""
    times: dict[Row, float] = {}
    for path in paths:
        for number, line in enumerate(path.read_text(encoding="utf-8-sig").splitlines(), 1):
            try:
                if line.strip() and (row := row_of(record := json.loads(line), multiprocessors)):
                    seconds = record["median_ms"] / 1e3
                    counts = (row.m, row.n, row.k, row.pad + 1, row.parts, row.copy_gbs)
                    if not all(0 < number < 2 ** 31 for number in (seconds, *counts)):
                        raise ValueError("a time, size or rate is out of range")
                    times[row] = min(seconds, times.get(row, numpy.inf))
            except (ValueError, KeyError, TypeError, AttributeError, OverflowError) as error:
                sys.exit(f"{path}:{number}: this is not a record in the format jsonl ({error!r})")
    return times


def products_of(rows: list[Row]) -> list[list[int]]:
    places = collections.defaultdict(list)
    for at, row in enumerate(rows):
        places[row.product()].append(at)
    return list(places.values())


def fit(models: Models, start: Numbers, rows: list[Row], measured: Numbers) -> Numbers:
    """Makes the errors and the losses small. A weak pull towards the start keeps the constants that
    no record speaks of."""
    table = numpy.array(rows, dtype=numpy.intc)
    product = numpy.zeros(len(rows), dtype=int)
    loss = numpy.zeros(len(rows))
    for number, places in enumerate(products_of(rows)):
        product[places] = number
        loss[places] = numpy.log(measured[places] / measured[places].min())

    def mean_in_product(values: Any, weights: Any) -> Any:
        return numpy.bincount(product, values * weights) / numpy.bincount(product, weights)

    def misses(changes: Numbers) -> Any:
        errors = numpy.log(models.seconds(start * numpy.exp(changes), table) / measured)
        # An error that all the ways of a product share changes no choice, so it counts half.
        shared = mean_in_product(errors, numpy.ones(len(rows)))[product]
        # The choice is blurred among ways within about 2% of each other, so that it has a slope.
        chance = numpy.exp(-numpy.clip((errors - shared + loss) / 0.02, -300, 300))
        return numpy.concatenate(
            [errors - shared / 2, 4 * mean_in_product(loss, chance), 0.06 * changes])

    found = least_squares(misses, numpy.zeros(len(start)), loss="soft_l1", f_scale=0.05,
                          max_nfev=40, ftol=1e-4)
    return numpy.array([float(f"{value:.3g}") for value in start * numpy.exp(found.x)])


def describe(label: str, modelled: Numbers, rows: list[Row], measured: Numbers) -> None:
    """A product's loss is how much slower the model's choice is than its best timed way."""
    losses = [measured[places[modelled[places].argmin()]] / measured[places].min() - 1
              for places in products_of(rows)]
    error = numpy.median(abs(modelled / measured - 1))
    print(f"{label:7} {error:12.1%} {numpy.mean(losses):10.1%} {max(losses):11.1%}")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("records", nargs="*", type=Path, help="files in the format jsonl")
    parser.add_argument("--header", type=Path, default=HEADER, help="the file to rewrite")
    parser.add_argument("--multiprocessors", type=int, default=132, help="of the card (132)")
    parser.add_argument("--runner", default=str(PROJECT / "build/bin/runner"))
    parser.add_argument("--products", type=int, default=300, help="random ones to time (300)")
    parser.add_argument("--seed", type=int, default=1, help="picks those products")
    parser.add_argument("--output", type=Path, default="times.jsonl",
                        help="a new file for their records (times.jsonl)")
    options = parser.parse_args()
    if options.multiprocessors < 2:
        parser.error("--multiprocessors must be at least 2")
    return options


def main() -> None:
    options = parse_options()
    text = options.header.read_text(encoding="utf-8")
    start = numpy.array([float(number) for _, number in CONSTANT.findall(text)])
    with tempfile.TemporaryDirectory() as folder:
        models = Models(folder)
        if len(start) != models.library.constant_count():
            sys.exit(f"{options.header} does not have the constants of {HEADER}")
        if not options.records:
            cases = list(cases_to_time(models, start, options.products, options.seed))
            measure(cases, options.runner, options.output, folder)
    times = read_times(options.records or [options.output], options.multiprocessors)
    rows = list(itertools.compress(times, numpy.isfinite(models.seconds(start, list(times)))))
    if not rows:
        sys.exit(f"no record is a time of {', '.join(NAMES)} or matmul_auto on a GPU")
    measured = numpy.array([times[row] for row in rows])
    fitted = fit(models, start, rows, measured)
    print(f"{len(rows)} times of {len(products_of(rows))} products")
    print("        median error  mean loss  worst loss")
    describe("before", models.seconds(start, rows), rows, measured)
    describe("after", models.seconds(fitted, rows), rows, measured)
    numbers = iter(fitted)
    options.header.write_text(CONSTANT.sub(lambda found: f"{found[1]}{next(numbers):g}", text),
                              encoding="utf-8")


try:
    main()
except (OSError, UnicodeError, subprocess.CalledProcessError) as failure:
    sys.exit(f"fit-models: {failure}")
