# What `make run` runs, on whichever device is found: the whole ladder in order, then any other
# FP64 kernel, such as one that you have added, and the vendor's library.
n: [1024, 4096]
repetitions: 10
variants: ['*', '!snitch_*', '!matmul_ptx', '!matmul_gcn', '!matmul_limbs', '!matmul_wgmma',
           '!matmul_direct', '!matmul_batched', '!matmul_complex', '!matmul_scaled']
without_gpu: {n: 256, repetitions: 3}
