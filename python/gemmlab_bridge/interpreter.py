"""Tries Triton's interpreter on a right kernel, so that its faults are not blamed on the user's.

Some releases have no bfloat16, and some cannot run a loop with NumPy 2.4 or later.
"""

import functools
from typing import Any

import torch
import triton
import triton.language as tl

from gemmlab_bridge.errors import explained
from gemmlab_bridge.frameworks import version_of


@triton.jit
def add_squares(matrix: Any, result: Any, count: Any) -> None:
    places = tl.arange(0, 16)[:, None] * 16 + tl.arange(0, 16)[None, :]
    tile = tl.load(matrix + places)
    total = tl.zeros((16, 16), tl.float32)
    for _ in range(count):
        total += tl.dot(tile, tile)
    tl.store(result + places, total)


@functools.lru_cache(maxsize=None)
def fault(is_bfloat16: bool) -> str:
    """Why it cannot be used, or nothing."""
    ones = torch.ones(16, 16, dtype=torch.bfloat16 if is_bfloat16 else torch.float32)
    result = torch.zeros(16, 16, dtype=torch.float32)
    name = f"the interpreter of Triton {triton.__version__}"
    try:
        add_squares[(1,)](ones, result, 2)
    except Exception as error:
        return (
            f"{name} does not work with NumPy {version_of('numpy')}; try NumPy 2.3 or older "
            f"({explained(error)})"
        )
    return "" if bool((result == 32).all()) else f"{name} cannot multiply {ones.dtype}"
