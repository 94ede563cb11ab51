# matmul_auto beside the vendor on strided batches, from the tiny matrices of finite elements to
# those of attention. The small ones are limited by the memory, so read their GB/s.
device: gpu
dtype: [f64, f32, bf16]
repetitions: 9
warmup: 1
variants: [matmul_auto, vendor]
cases:
  - {shape: 8x8x8, batch_count: 262144}
  - {shape: 16x16x16, batch_count: 65535}
  - {shape: 32x32x32, batch_count: 16384}
  - {shape: 50x50x50, batch_count: 8192}
  - {shape: 64x64x64, batch_count: 4096}
  - {shape: 128x128x128, batch_count: 1024}
  - {shape: 512x512x512, batch_count: 256}
  - {shape: 1024x1024x64, batch_count: 256}
  - {shape: 512x2048x1024, batch_count: 128}
