# Kernels that run natively on the CPU, beside OpenBLAS with as many threads.
device: cpu
dtype: [f64, f32]
threads: [1, 2]
repetitions: 30
cases:
  - {n: [64, 256], variants: [host_baseline, host_simd, vendor]}
  - {n: [1024, 2048], variants: [host_simd, vendor]}
