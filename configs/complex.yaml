# Complex products beside the vendor's library: square ones, and C = Aᴴ B as in an overlap matrix.
dtype: [c128, c64]
repetitions: 7
warmup: 1
variants: [matmul_auto, vendor]
cases:
  - {n: [256, 512, 1024, 2048, 4096, 8192]}
  - {shapes: [512x512x32768, 2048x2048x16384], layout: rcc, conjugate: a}
without_gpu: {shapes: [64x64x64], repetitions: 3}
