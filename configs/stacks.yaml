# DBCSR's default workload at five shapes, and its transposes. On the CPU, `vendor` is LIBXSMM.
dtype: f64
stack_size: 30000
batch: 50
repetitions: 9
cases:
  - problem: stack
    shapes: [4x4x4, 5x13x5, 13x13x13, 23x23x23, 32x32x32]
    variants: [stack_naive, stack_fast, vendor]
  - problem: transpose
    shapes: [23x23x1, 5x13x1]
    variants: [transpose_naive, transpose_fast, vendor]
without_gpu: {stack_size: 300, batch: 1, repetitions: 3}
