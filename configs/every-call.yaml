# matmul_auto beside cuBLAS on the calls that programs make: small, thin and large, as a product
# and as an update, in the usual layouts. It takes two or three minutes on an H100 or H200.
device: gpu
dtype: f64
repetitions: 9
warmup: 1
variants: [matmul_auto, vendor]
cases:
  - beta: [0, 1]
    layout: [rrr, rcr, crr, ccc]
    shapes:
      - 32x32x32
      - 64x64x64
      - 128x128x128
      - 256x256x256
      - 384x384x384
      - 512x512x512
      - 768x768x768
      - 1000x1000x1000
      - 1024x1024x1024
      - 1536x1536x1536
      - 2048x2048x2048
      - 3001x3001x3001
      - 4096x4096x4096
      - 8192x8192x8192
      - 8192x8192x32
      - 8192x8192x256
      - 8192x8192x512
      - 8192x8192x1024
      - 100000x32x32
      - 1x8192x8192
      - 96x12000x3000
      - 16384x64x4096
      - 128x128x65536
  - shape: 16384x16384x16384
