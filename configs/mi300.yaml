# The ladder on an MI300, beside rocBLAS. It runs on any other GPU too, and on none.
device: auto
dtype: f64
n: [1024, 2048, 4096]
block: 16
tile: [16, 32]
repetitions: 20
warmup: 2
variants: [matmul_naive, matmul_mid, matmul_fast, matmul_regtile, matmul_mfma, vendor]
without_gpu: {n: 256, repetitions: 3}
