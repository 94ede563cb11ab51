// One block for each entry of the stack. Its matrix passes through shared memory.
// gemmlab: step=1
#include <gemmlab/stack.hpp>

constexpr int kThreads = 128;

template <class T>
__global__ void transpose_naive(gemmlab::Transpose<T> t) {
  T* copy = gemmlab::dynamic_shared<T>();
  T* matrix = t.blocks + t.offsets[blockIdx.x];
  const auto first = static_cast<int>(threadIdx.x);
  for (int at = first; at < t.m * t.n; at += kThreads) copy[at] = matrix[at];
  __syncthreads();
  for (int at = first; at < t.m * t.n; at += kThreads) matrix[at] = copy[at % t.n * t.m + at / t.n];
}

template <class T>
static gemmlab::Variant<gemmlab::Transpose<T>> variant() {
  return {{.name = "transpose_naive", .summary = "A block of threads a matrix"},
          [](const gemmlab::Shape& shape, const gemmlab::Params&) {
            const std::size_t bytes = sizeof(T) * shape.m * shape.n;
            gemmlab::allow_dynamic_shared(transpose_naive<T>, bytes);
            return [=](const gemmlab::Transpose<T>& t, hipStream_t stream) {
              hipLaunchKernelGGL(transpose_naive<T>, gemmlab::launchable(t.size, kThreads),
                                 kThreads, bytes, stream, t);
            };
          }};
}

static const auto f64 = variant<double>();
static const auto f32 = variant<float>();
