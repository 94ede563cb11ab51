// Applies a product's bias and activation in a pass over C, after a kernel that does not.
#pragma once

#include <gemmlab/entry_run.hpp>
#include <gemmlab/gemm.hpp>

namespace gemmlab {

struct NamedActivation {
  Activation activation;

  template <class Sum>
  constexpr Sum operator()(Sum x) const {
    return activated(activation, x);
  }
};

// C is row-major. An item is a run of `Count` entries in one of its rows.
template <int Count, class T, class Out, class Function>
struct SecondPass {
  FullGemm<T, Out> batch;
  Function function;

  [[nodiscard]] constexpr std::int64_t items() const {
    return std::int64_t{batch.batch_count} * batch.m * (batch.n / Count);
  }

  constexpr void run(std::int64_t line, int column) const {
    using Run = EntryRun<Out, Count>;
    const std::int64_t matrix = batch.batch_count == 1 ? 0 : line / batch.m;
    const auto row = static_cast<int>(line - matrix * batch.m);
    const auto fusion = Fusion<T>::of(batch);
    Run& place = *reinterpret_cast<Run*>(batch.matrix(matrix).c + row * batch.ldc + column);
    Run own = place;
    for (int i = 0; i < Count; ++i)
      own.at[i] = function(fusion.with_bias(SumOf<T>{own.at[i]}, row, column + i));
    place = own;
  }
};

template <int Count, class T, class Out, class Function>
__global__ void matmul_second_pass(SecondPass<Count, T, Out, Function> pass) {
  const int runs = pass.batch.n / Count;
  for (std::int64_t item = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x; item < pass.items();
       item += std::int64_t{gridDim.x} * blockDim.x)
    pass.run(item / runs, static_cast<int>(item % runs) * Count);
}

template <class T, class Out, class Function>
void make_second_pass(const Product& product, Function function, hipStream_t stream, bool on_host) {
  const auto batch = FullGemm<T, Out>::of(product.c.by_columns() ? product.transposed() : product);
  const SecondPass<1, T, Out, Function> singly{batch, function};
  if (on_host) {
    for (std::int64_t line = 0; line < std::int64_t{batch.batch_count} * batch.m; ++line) {
      for (int column = 0; column < batch.n; ++column) singly.run(line, column);
    }
    return;
  }
  const auto queue = [&]<int Count>(const SecondPass<Count, T, Out, Function>& pass) {
    constexpr std::int64_t kThreads = 256, kMostBlocks = 1 << 20;
    hipLaunchKernelGGL((matmul_second_pass<Count, T, Out, Function>),
                       dim3(std::min(ceil_div(pass.items(), kThreads), kMostBlocks)),
                       dim3(kThreads), 0, stream, pass);
  };
  constexpr int kWidest = 16 / sizeof(Out);
  const bool is_aligned = (batch.n | batch.ldc | batch.stride_c) % kWidest == 0 &&
                          reinterpret_cast<std::uintptr_t>(batch.c) % 16 == 0;
  is_aligned ? queue(SecondPass<kWidest, T, Out, Function>{batch, function}) : queue(singly);
}

// The same, for either type of C. T is the product's BiasOf type.
template <class T, class Function>
void second_pass(const Product& product, Function function, hipStream_t stream, bool on_host) {
  (product.c.type == product.sum
       ? make_second_pass<T, SumOf<T>, Function>
       : make_second_pass<T, T, Function>)(product, function, stream, on_host);
}

// Returns the launch that `make` gives for the product without its bias and activation, followed by
// the pass if it has any.
template <class T, class Make>
Launch<Product> with_second_pass(const Product& planned, Make make,
                                 [[maybe_unused]] bool on_host = false) {
  Launch<Product> launch = make(planned.unfused());
  if (!planned.is_fused()) return launch;
  if constexpr (kIsComplex<T>) {
    throw Declined("a complex product has no bias and no activation");
  } else {
    launch.run = [=, run = launch.run](const Product& product, hipStream_t stream) {
      run(product.unfused(), stream);
      second_pass<T>(product, NamedActivation{product.activation}, stream, on_host);
    };
    detail::report_epilogue(launch, detail::kSecondKernel);
    return launch;
  }
}

}  // namespace gemmlab
