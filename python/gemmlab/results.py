"""Records as Python objects, and their table."""

from __future__ import annotations

import html
import importlib
import json
import os
from typing import Any, Dict, List

COLUMNS = ("source_index", "variant", "params", "dtype", "m", "n", "k", "status", "cause",
           "median_ms", "gflops", "vs_vendor", "vs_paused", "gflop_per_joule", "reason")
LONGEST_CELL = 80


class Result(Dict[str, Any]):
    """A record, whose fields are attributes too. One that this record lacks is None."""

    schema: int
    variant: str
    params: dict[str, int]
    problem: str
    dtype: str
    m: int
    n: int
    k: int
    settings: dict[str, Any]
    seed: int
    backend: str
    device: str
    emulated: bool
    call: str | None
    arguments: dict[str, str] | None

    status: str
    cause: str | None
    reason: str | None
    warning: str | None
    draw: int | None
    errors: int | None
    accuracy_bits: float | None
    error_rms: float | None
    error_max_units: float | None
    worst_entry: dict[str, float] | None
    check_s: float | None
    timeout_s: float | None

    samples_ms: list[float] | None
    median_ms: float | None
    timing: str | None
    spread: float | None
    gflops: float | None
    gbs: float | None
    device_copy_gbs: float | None
    copy_in_ms: float | None
    copy_in_gbs: float | None
    checksum: float | None
    cycles_core: int | None
    cycles_total: int | None
    cycle_counter: str | None
    modelled: bool | None
    fpu_use: float | None
    vs_vendor: float | None
    vs_vendor_interval: list[float] | None
    vs_paused: float | None
    energy_j: float | None
    gflop_per_joule: float | None
    efficiency_vs_vendor: float | None

    reported: dict[str, Any] | None
    resources: dict[str, Any] | None
    telemetry: dict[str, Any] | None
    ceilings: dict[str, float] | None
    provenance: dict[str, Any]
    sweep: dict[str, Any] | None
    would_run: bool | None
    repeat: str | None
    findings: list[dict[str, Any]] | None
    accesses_unchecked: str | None

    source: str | None  # for a kernel that was given as text
    source_index: int | None  # its place in the list of texts

    def __getattr__(self, name: str) -> Any:
        if name in self or name in Result.__annotations__:
            return self.get(name)
        raise AttributeError(f"this record has no field {name!r}")

    @property
    def passed(self) -> bool:
        return self.status == "pass"


def cell(value: Any) -> str:
    if isinstance(value, dict):
        return " ".join(f"{name}={part}" for name, part in value.items())
    if isinstance(value, float):
        return f"{value:.0f}" if value >= 1000 else f"{value:.4g}"
    text = "" if value is None else str(value)
    return "".join(letter if letter.isprintable() else " " for letter in text)


class Results(List[Result]):
    """The results of one call. `log` holds what gemmlab and the kernels printed meanwhile."""

    log: str = ""

    def to_pandas(self) -> Any:
        """A table in which nested fields have columns too, such as `settings.alpha`."""
        return importlib.import_module("pandas").json_normalize([dict(result) for result in self])

    def save(self, file: str | os.PathLike[str]) -> None:
        """Adds the records to a .jsonl file, for `gemmlab report` and `gemmlab compare`."""
        with open(file, "a", encoding="utf-8") as lines:
            lines.writelines(json.dumps(result) + "\n" for result in self)

    def _rows(self) -> list[tuple[str, ...]]:
        columns = [[name, *(cell(result.get(name)) for result in self)] for name in COLUMNS]
        return list(zip(*(column for column in columns if any(column[1:]))))

    def __repr__(self) -> str:
        rows = [[text if len(text) <= LONGEST_CELL else text[:LONGEST_CELL - 3] + "..."
                 for text in row] for row in self._rows()]
        widths = [max(map(len, column)) for column in zip(*rows)]
        return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows) or "[]"

    def _repr_html_(self) -> str:
        def line(row: tuple[str, ...], tag: str) -> str:
            return "".join(f"<{tag}>{html.escape(text)}</{tag}>" for text in row)

        lines = (line(row, "td" if at else "th") for at, row in enumerate(self._rows()))
        return "<table>" + "".join(f"<tr>{cells}</tr>" for cells in lines) + "</table>"
