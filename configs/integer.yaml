# Exact int32 products, from the plain kernel to the INT8 matrix units.
dtype: i32
n: [1024, 4096]
repetitions: 10
variants: [matmul_naive, matmul_mid, matmul_ptx, matmul_gcn, matmul_fast, matmul_regtile, matmul_limbs]
without_gpu: {n: 128, repetitions: 3}
