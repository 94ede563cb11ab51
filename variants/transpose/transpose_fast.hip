// Compiled for one shape. A block takes as many matrices as give each thread `own` elements, so
// small ones keep all lanes busy, and a thread has all its loads in flight at once.
#include <gemmlab/stack.hpp>

namespace {

using Size = gemmlab::CompiledShape<23, 23, 1>;
using Own = gemmlab::Compiled<"own", 5>;

constexpr int kThreads = 256;
constexpr int kElements = Size::kM * Size::kN;
// The pitch in shared memory is odd, so that a row of the matrix spreads over the banks.
constexpr int kPitch = Size::kM | 1;

__host__ __device__ constexpr int matrices_a_block(int own) {
  return kThreads * own > kElements ? kThreads * own / kElements : 1;
}

template <class T, int Matrices>
__global__ void __launch_bounds__(kThreads) transpose_fast(gemmlab::Transpose<T> t) {
  constexpr int kTurns = gemmlab::ceil_div(Matrices * kElements, kThreads);
  T* copy = gemmlab::dynamic_shared<T>();
  const unsigned first = blockIdx.x * Matrices;
  const unsigned left = t.size - first;
  const unsigned count = (left < Matrices ? left : Matrices) * kElements;
  // Calls visit(turn, matrix, element) for this thread's elements.
  const auto for_each = [&](auto visit) {
#pragma unroll
    for (int turn = 0; turn < kTurns; ++turn) {
      const unsigned at = turn * kThreads + threadIdx.x;
      if (at < count) visit(turn, at / kElements, at % kElements);
    }
  };

  unsigned places[kTurns] = {};
  T values[kTurns] = {};
  for_each([&](int turn, unsigned matrix, unsigned element) {
    places[turn] = t.offsets[first + matrix] + element;
  });
  for_each([&](int turn, unsigned, unsigned) { values[turn] = t.blocks[places[turn]]; });
  for_each([&](int turn, unsigned matrix, unsigned element) {
    copy[(matrix * Size::kN + element / Size::kM) * kPitch + element % Size::kM] = values[turn];
  });
  __syncthreads();
  for_each([&](int turn, unsigned matrix, unsigned element) {
    t.blocks[places[turn]] =
        copy[(matrix * Size::kN + element % Size::kN) * kPitch + element / Size::kN];
  });
}

template <class T>
gemmlab::Variant<gemmlab::Transpose<T>> variant() {
  return {{.name = "transpose_fast",
           .summary = "Compiled for the shape; several matrices a block, all loads in flight",
           .params = {Own::param()},
           .built_for = Size::kSizes},
          [](const gemmlab::Shape&, const gemmlab::Params& params) {
            return Own::select(params, [](auto own) -> gemmlab::Launch<gemmlab::Transpose<T>> {
              constexpr int kMatrices = matrices_a_block(decltype(own)::value);
              constexpr std::size_t kBytes = sizeof(T) * kMatrices * Size::kN * kPitch;
              const auto kernel = transpose_fast<T, kMatrices>;
              gemmlab::allow_dynamic_shared(kernel, kBytes);
              return {[=](const gemmlab::Transpose<T>& t, hipStream_t stream) {
                hipLaunchKernelGGL(kernel, gemmlab::ceil_div(t.size, kMatrices), kThreads, kBytes,
                                   stream, t);
              }};
            });
          }};
}

const auto f64 = variant<double>();
const auto f32 = variant<float>();

}  // namespace
