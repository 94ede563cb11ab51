# FP8 with each kind of scales, on the shapes of a large language model's linear layers. The weights
# are read from memory on every call, as they are in such a model.
dtype: e4m3
layout: rcr
scales: [block, row, tensor]
scale_layout: cc
cache: cold
shapes:
  - 64x2112x7168
  - 64x24576x1536
  - 64x32768x512
  - 64x7168x16384
  - 64x4096x7168
  - 64x7168x2048
  - 128x2112x7168
  - 128x24576x1536
  - 128x32768x512
  - 128x7168x16384
  - 128x4096x7168
  - 128x7168x2048
  - 4096x2112x7168
  - 4096x24576x1536
  - 4096x32768x512
  - 4096x7168x16384
  - 4096x4096x7168
  - 4096x7168x2048
repetitions: 21
variants: [matmul_auto, vendor]
without_gpu: {shapes: [64x256x512], repetitions: 3}
