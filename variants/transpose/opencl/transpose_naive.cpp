// transpose_naive in OpenCL C. The largest blocks do not fit in every device's local memory, so the
// items hold the matrix between them.
// gemmlab: step=1 backends=opencl
#include <gemmlab/opencl.hpp>

namespace {

namespace cl = gemmlab::opencl;

constexpr const char* kSource = R"(
kernel void transpose_naive(int m, int n, global const int* offsets, global T* blocks) {
  global T* matrix = blocks + offsets[get_group_id(0)];
  T values[LONGEST * LONGEST / 128 + 1];
  for (int at = get_local_id(0); at < m * n; at += 128) values[at / 128] = matrix[at];
  barrier(CLK_GLOBAL_MEM_FENCE);
  for (int at = get_local_id(0); at < m * n; at += 128) matrix[at % m * n + at / m] = values[at / 128];
})";

template <class T>
cl::Variant<gemmlab::Transpose<T>> variant() {
  return {{.name = "transpose_naive", .summary = "A block of threads a matrix"},
          [](const gemmlab::Shape&, const gemmlab::Params&) {
            const cl::Kernel kernel(kSource, "transpose_naive", gemmlab::kDtypeName<T>, {128, 1},
                                    {{"LONGEST", gemmlab::kLongestBlockSide}});
            return [=](const gemmlab::Transpose<T>& t, cl_command_queue queue) {
              kernel.launch(queue, {static_cast<std::size_t>(t.size), 1}, t.m, t.n, t.offsets,
                            t.blocks);
            };
          }};
}

const auto f64 = variant<double>();
const auto f32 = variant<float>();

}  // namespace
