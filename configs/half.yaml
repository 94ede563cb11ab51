# FP16 and BF16 on square shapes and on those of language models, with B column-major as in a
# linear layer.
dtype: [bf16, f16]
layout: rcr
shapes:
  - 512x512x512
  - 1024x1024x1024
  - 2048x2048x2048
  - 3000x3000x3000
  - 3001x3001x3001
  - 4096x4096x4096
  - 8192x8192x8192
  - 16x4096x4096
  - 16x14336x4096
  - 128x4096x14336
  - 128x7168x2048
  - 512x6144x4096
  - 2048x14336x4096
  - 4096x4096x14336
  - 8192x8192x512
  - 256x256x32768
repetitions: 21
variants: [matmul_auto, vendor]
without_gpu: {shapes: [128x128x128, 16x256x512, 101x101x101], repetitions: 3}
