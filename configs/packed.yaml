# D = A B + C, with int32 A, C and D, and a B of 4, 8 or 16 bits.
problem: packed
bits: [4, 8, 16]
signed: [false, true]
n: 4096
repetitions: 10
variants: [packed_naive, packed_fragment, packed_tensor]
without_gpu: {n: 128, repetitions: 3}
