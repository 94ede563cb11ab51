// One thread for each complex entry of C. It is slow, but it needs no workspace and no alignment,
// and it takes lists of pointers.
#pragma once

#include <gemmlab/gemm.hpp>

namespace as_real {

template <class T>
__global__ void matmul_plain_complex(gemmlab::Product p, gemmlab::Epilogue<T> epilogue) {
  const std::int64_t entries = std::int64_t{p.batch_count} * p.m * p.n;
  for (std::int64_t at = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x; at < entries;
       at += std::int64_t{gridDim.x} * blockDim.x) {
    const std::int64_t matrix = at / p.n / p.m, row = at / p.n % p.m, column = at % p.n;
    T sum = 0;
    for (int i = 0; i < p.k; ++i)
      sum += conjugated_if(p.a.is_conjugated, p.a.at<T>(matrix, row, i)) *
             conjugated_if(p.b.is_conjugated, p.b.at<T>(matrix, i, column));
    epilogue(sum, p.c.at<T>(matrix, row, column));
  }
}

template <class T>
void multiply_plainly(const gemmlab::Product& product, hipStream_t stream) {
  constexpr std::int64_t kThreads = 128, kMostBlocks = 1 << 20;
  const std::int64_t entries = std::int64_t{product.batch_count} * product.m * product.n;
  hipLaunchKernelGGL(matmul_plain_complex<T>,
                     dim3(std::min(gemmlab::ceil_div(entries, kThreads), kMostBlocks)),
                     dim3(kThreads), 0, stream, product,
                     gemmlab::Epilogue<T>::of(gemmlab::LayoutGemm<T>::of(product)));
}

}  // namespace as_real
