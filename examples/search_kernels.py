#!/usr/bin/env python3
"""Generates a small family of kernels, and keeps the fastest right one in fastest.cu.

    search_kernels.py [N]

Half of the family add up their sums in FP16, which is quick, and wrong for a product of floats.
"""

import itertools
import string
import sys
from pathlib import Path

import gemmlab

TEMPLATE = string.Template("""#include <cuda_fp16.h>

// A block makes $tile x $tile entries of C, and each of its threads $rows of one column.
template <int Tile, int Rows, class Sum>
__global__ void tiled(const float* A, const float* B, float* C, int m, int n, int k) {
  __shared__ float a[Tile][Tile], b[Tile][Tile];
  const int x = threadIdx.x, y = threadIdx.y * Rows;
  const int row = blockIdx.y * Tile + y, column = blockIdx.x * Tile + x;
  Sum sums[Rows] = {};
  for (int start = 0; start < k; start += Tile) {
    for (int r = 0; r < Rows; ++r) {
      a[y + r][x] = row + r < m && start + x < k ? A[(row + r) * k + start + x] : 0;
      b[y + r][x] = start + y + r < k && column < n ? B[(start + y + r) * n + column] : 0;
    }
    __syncthreads();
    for (int i = 0; i < Tile; ++i)
      for (int r = 0; r < Rows; ++r) sums[r] += Sum(a[y + r][i] * b[i][x]);
    __syncthreads();
  }
  for (int r = 0; r < Rows; ++r)
    if (row + r < m && column < n) C[(row + r) * n + column] = sums[r];
}

void tile${tile}_rows${rows}_$sum(const float* A, const float* B, float* C, int m, int n, int k) {
  const dim3 grid((n + $tile - 1) / $tile, (m + $tile - 1) / $tile);
  tiled<$tile, $rows, $sum><<<grid, dim3($tile, $tile / $rows)>>>(A, B, C, m, n, k);
}
""")

sources = [TEMPLATE.substitute(tile=tile, rows=rows, sum=kind)
           for (tile, rows), kind in itertools.product([(16, 1), (32, 8)], ["float", "half"])]
with gemmlab.Bench(language="cuda") as bench:
    results = bench.run(source=sources, n=sys.argv[1] if sys.argv[1:] else None)
print(results)
best = min((result for result in results if result.passed), key=lambda r: r.median_ms or 0)
Path("fastest.cu").write_text(best.source or "")
print(f"fastest.cu has {best.variant}." + (" These times are emulated." if best.emulated else ""))
