"""A Triton kernel for every floating-point type, layout, alpha and beta.

    runner --kernel examples/triton_gemm.py --dtype bf16 --n 4096
    runner tune --kernel examples/triton_gemm.py --dtype bf16 --set tile_n=128,256 --set stages=3,4
"""

from typing import Optional

import torch
import triton
import triton.language as tl

# Tiles in one band of rows run together, so that they share B in the L2 cache.
BAND_TILES = tl.constexpr(8)


@triton.jit
def tile_of_product(
    a: tl.tensor, b: tl.tensor, c: tl.tensor, m: tl.tensor, n: tl.tensor, k: tl.tensor,
    a_down: tl.tensor, a_across: tl.tensor, b_down: tl.tensor, b_across: tl.tensor,
    c_down: tl.tensor, c_across: tl.tensor,
    alpha: tl.float64, beta: tl.float64,  # without these types, Triton would round them to f32
    reads_c: tl.constexpr, sum_type: tl.constexpr,
    tile_m: tl.constexpr, tile_n: tl.constexpr, tile_k: tl.constexpr,
) -> None:
    tiles_a_band = BAND_TILES * tl.cdiv(n, tile_n)
    band_top = tl.program_id(0) // tiles_a_band * BAND_TILES
    band_height = tl.minimum(BAND_TILES, tl.cdiv(m, tile_m) - band_top)
    place = tl.program_id(0) % tiles_a_band
    rows = ((band_top + place % band_height) * tile_m + tl.arange(0, tile_m)).to(tl.int64)[:, None]
    columns = (place // band_height * tile_n + tl.arange(0, tile_n)).to(tl.int64)[None, :]

    depths = tl.arange(0, tile_k).to(tl.int64)
    a += rows * a_down + depths[None, :] * a_across
    b += depths[:, None] * b_down + columns * b_across
    sums = tl.zeros((tile_m, tile_n), sum_type)
    for done in range(0, k, tile_k):
        is_in_k = depths < k - done
        left = tl.load(a, (rows < m) & is_in_k[None, :], 0)
        right = tl.load(b, is_in_k[:, None] & (columns < n), 0)
        # For f32 the default is TF32, which loses 13 bits.
        sums = tl.dot(left, right, sums, input_precision="ieee", out_dtype=sum_type)
        a += tile_k * a_across
        b += tile_k * b_down

    c += rows * c_down + columns * c_across
    exists = (rows < m) & (columns < n)
    sums *= tl.full((), alpha, sum_type)
    if reads_c:
        sums += tl.full((), beta, sum_type) * tl.load(c, exists).to(sum_type)
    tl.store(c, sums, exists)


def triton_gemm(
    a: torch.Tensor, b: torch.Tensor, c: torch.Tensor, alpha: float = 1.0, beta: float = 0.0,
    tile_m: Optional[int] = None, tile_n: Optional[int] = None, stages: int = 3,
) -> None:
    """Computes c = alpha a b + beta c. The defaults suit an H100."""
    is_16_bit = a.element_size() == 2
    tile_m = tile_m or (128 if is_16_bit else 64)
    tile_n = tile_n or (256 if is_16_bit else 64)
    (m, k), n = a.shape, b.shape[1]
    tile_of_product[(triton.cdiv(m, tile_m) * triton.cdiv(n, tile_n),)](
        a, b, c, m, n, k, *a.stride(), *b.stride(), *c.stride(), alpha, beta,
        reads_c=beta != 0, sum_type=tl.float64 if a.dtype == torch.float64 else tl.float32,
        tile_m=tile_m, tile_n=tile_n, tile_k=128 // a.element_size(),
        num_warps=8 if is_16_bit else 4, num_stages=stages,
    )
