# The top of the ladder beside native cuBLAS DGEMM, on an H100 or H200.
device: gpu
dtype: f64
shapes:
  - 512x512x512
  - 1000x1000x1000
  - 1024x1024x1024
  - 1536x1536x1536
  - 2048x2048x2048
  - 3001x3001x3001
  - 4096x4096x4096
  - 8192x8192x8192
  - 16384x16384x16384
  - 8192x8192x256
  - 16384x64x4096
  - 128x128x65536
repetitions: 12
variants: [matmul_hopper, matmul_ozaki, matmul_auto, vendor]
