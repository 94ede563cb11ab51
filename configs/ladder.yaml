# What `make run` runs: the whole ladder in order, on whichever device is found, and then any
# other FP64 kernel, such as one that you have added.
n: [1024, 4096]
repetitions: 10
variants: [matmul_naive, matmul_mid, matmul_fast, matmul_regtile, matmul_mma, matmul_hopper,
           matmul_ozaki, matmul_auto, vendor, '*',
           '!snitch_*', '!matmul_ptx', '!matmul_gcn', '!matmul_limbs']
without_gpu: {n: 256, repetitions: 3}
