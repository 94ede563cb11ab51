# What `make run` runs: every kernel, on whichever device is found.
n: [1024, 4096]
repetitions: 10
without_gpu: {n: 256, repetitions: 3}
