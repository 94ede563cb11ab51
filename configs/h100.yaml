# The ladder on an H100 or H200, beside cuBLAS.
device: auto
dtype: f64
n: [1024, 2048, 4096]
block: 16
tile: [16, 32]
repetitions: 20
warmup: 2
variants: [matmul_naive, matmul_mid, matmul_fast, matmul_regtile, matmul_mma, vendor]
without_gpu: {n: 256, repetitions: 3, arch: sm_90}
