// stack_naive in OpenCL C.
// gemmlab: step=1 backends=opencl
#include <gemmlab/opencl.hpp>

#include "atomic_add.hpp"

namespace {

namespace cl = gemmlab::opencl;

constexpr const char* kSource = R"(
kernel void stack_naive(int m, int n, int k, global const int* entries, global const T* a,
                        global const T* b, global T* c) {
  global const int* entry = entries + 3 * get_group_id(0);
  a += entry[0] - 1;
  b += entry[1] - 1;
  for (int at = get_local_id(0); at < m * n; at += get_local_size(0)) {
    T sum = 0;
    for (int l = 0; l < k; ++l) sum += a[l * m + at % m] * b[l * n + at / m];
    add_atomically(c + entry[2] - 1 + at, sum);
  }
})";

template <class T>
cl::Variant<gemmlab::Stack<T>> variant() {
  return {{.name = "stack_naive", .summary = "A block an entry, with an atomic add for each sum"},
          [](const gemmlab::Shape&, const gemmlab::Params&) {
            const cl::Kernel kernel(kAtomicAdd + kSource, "stack_naive", gemmlab::kDtypeName<T>,
                                    {64, 1});
            return [=](const gemmlab::Stack<T>& s, cl_command_queue queue) {
              kernel.launch(queue, {static_cast<std::size_t>(s.size), 1}, s.m, s.n, s.k, s.entries,
                            s.a, s.b, s.c);
            };
          }};
}

const auto f64 = variant<double>();
const auto f32 = variant<float>();

}  // namespace
