# What `make run` runs: the whole ladder in order, on whichever device is found.
n: [1024, 4096]
repetitions: 10
variants: [matmul_naive, matmul_mid, matmul_fast, matmul_regtile, matmul_mma, matmul_hopper,
           matmul_ozaki, matmul_auto, vendor, '*']
without_gpu: {n: 256, repetitions: 3}
