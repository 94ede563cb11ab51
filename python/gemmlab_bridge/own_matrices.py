"""Reads the user's A and B with NumPy, for core/plan/own_matrices.cpp."""

from __future__ import annotations

import hashlib
import os
import sys
from pathlib import Path
from typing import Any

from gemmlab_bridge.arrays import OUR_TYPES, needed
from gemmlab_bridge.errors import Refusal


def arrays_in(name: str) -> list[tuple[str, Any]]:
    """`name` is a file, or FILE.npz:NAME. Each array comes with a name for messages."""
    file, _, member = (name, "", "") if os.path.exists(name) else name.rpartition(":")
    try:
        found = needed("numpy", "reading .npy files").load(file or name, allow_pickle=False)
        if not hasattr(found, "files"):
            return [(name, found)]
        named = sorted((one for one in found.files if one.lower() in ("a", "b")), key=str.lower)
        members = [member] if file and member else named if len(named) == 2 else found.files
        if len(members) > 2 or not set(members) <= set(found.files):
            raise Refusal(f"{file} holds {', '.join(found.files)}; name A and B, as in "
                          f"{file}:{found.files[0]},{file}:{found.files[-1]}")
        return [(f"{file}:{one}", found[one]) for one in members]
    except Refusal:
        raise
    except OSError as error:
        raise Refusal(f"cannot read {name}: {error.strerror or error}") from None
    except Exception as error:
        detail = "" if "pickle" in str(error) else f" ({error})"
        raise Refusal(f"{name} is not a whole .npy or .npz file of numbers{detail}") from None


class Facts:
    """What decides whether a type can hold a matrix, and its product."""

    def __init__(self, numpy: Any, matrix: Any, axis_of_k: int) -> None:
        sizes = numpy.abs(matrix.astype(complex if matrix.dtype.kind == "c" else float))
        self.is_whole = bool((sizes == sizes.round()).all())
        # The most negative integer of a type has no positive twin.
        self.largest = float((sizes - (matrix < 0) if matrix.dtype.kind == "i" else sizes).max())
        scale = float(sizes.max()) or 1.0
        self.norm = scale * float(numpy.linalg.norm(sizes / scale, axis=axis_of_k).max())


def read_matrices(names: list[str], folder: str) -> dict[str, Any]:
    """Writes them to `folder`, as OwnMatrices in core/model/task.hpp describes."""
    found = [array for name in names for array in arrays_in(name)]
    if len(found) != 2:
        raise Refusal(f"it needs two matrices, A and B, and finds {len(found)}")
    numpy = needed("numpy", "reading .npy files")
    for name, array in found:
        if array.dtype.kind not in "biufc":
            raise Refusal(f"{name} holds {array.dtype}, not numbers. Save bf16 or FP8 as float32")
        if not numpy.isfinite(array).all():
            raise Refusal(f"{name} holds NaN or infinity, for which there is no right product")
    (_, a), (_, b) = found
    a, b = a[None] if a.ndim == 1 else a, b[:, None] if b.ndim == 1 else b
    counts = {len(one) for one in (a, b) if one.ndim == 3}
    if (not {a.ndim, b.ndim} <= {2, 3} or a.shape[-1] != b.shape[-2] or len(counts) > 1
            or 0 in (a.size, b.size)):
        shapes = " and ".join(f"{name} is {array.shape}" for name, array in found)
        raise Refusal(f"A must be m x k and B k x n, or batches of those, but {shapes}")

    is_complex = "c" in (a.dtype.kind, b.dtype.kind)
    digest = hashlib.sha256(repr((a.shape, b.shape)).encode())
    for name, matrix in zip("AB", (a, b)):
        with Path(folder, name).open("wb") as file:
            for part in (matrix.real, matrix.imag)[:1 + is_complex]:
                values = numpy.ascontiguousarray(part, numpy.float64)
                digest.update(values)
                values.tofile(file)
    of_a, of_b = Facts(numpy, a, axis_of_k=-1), Facts(numpy, b, axis_of_k=-2)
    own = numpy.result_type(a.dtype.newbyteorder("="), b.dtype.newbyteorder("="))
    usual = "c128" if is_complex else "f64" if own.kind == "f" else "i32"
    return {
        "folder": folder,
        "hash": "sha256:" + digest.hexdigest()[:16],
        "sizes": [a.shape[-2], b.shape[-1], a.shape[-1]],
        "batch_count": max(counts, default=1),
        "broadcast": "none" if a.ndim == b.ndim else "a" if a.ndim == 2 else "b",
        "dtype": OUR_TYPES.get(own.name, usual),
        "is_whole": all(facts.is_whole for facts in (of_a, of_b)),
        "largest_entry": max(of_a.largest, of_b.largest),
        "largest_sum": min(of_a.norm * of_b.norm, sys.float_info.max),
    }
