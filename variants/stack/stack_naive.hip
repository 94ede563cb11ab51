// One block for each entry of the stack, and one thread for each element of its C. Other entries
// share that C, so every sum is added atomically.
// gemmlab: step=1
#include <gemmlab/stack.hpp>

template <class T>
__global__ void stack_naive(gemmlab::Stack<T> s) {
  const gemmlab::StackEntry entry = s.entries[blockIdx.x];
  const T* a = s.a + entry.a - 1;
  const T* b = s.b + entry.b - 1;
  for (int at = static_cast<int>(threadIdx.x); at < s.m * s.n; at += static_cast<int>(blockDim.x)) {
    T sum = 0;
    for (int l = 0; l < s.k; ++l) sum += a[l * s.m + at % s.m] * b[l * s.n + at / s.m];
    atomicAdd(&s.c[entry.c - 1 + at], sum);
  }
}

template <class T>
static gemmlab::Variant<gemmlab::Stack<T>> variant() {
  return {{.name = "stack_naive", .summary = "A block an entry, with an atomic add for each sum"},
          [](const gemmlab::Shape& shape, const gemmlab::Params&) {
            const int threads = std::min(gemmlab::round_up(shape.m * shape.n, 32), 128);
            return [=](const gemmlab::Stack<T>& s, hipStream_t stream) {
              hipLaunchKernelGGL(stack_naive<T>, gemmlab::launchable(s.size, threads), threads, 0,
                                 stream, s);
            };
          }};
}

static const auto f64 = variant<double>();
static const auto f32 = variant<float>();
