// transpose_fast in OpenCL C. Items gather through the cache into registers, and write in order.
// gemmlab: backends=opencl
#include <gemmlab/opencl.hpp>

namespace {

namespace cl = gemmlab::opencl;

constexpr const char* kSource = R"(
#define TURNS ((MATRICES * M * N + 255) / 256)

kernel void transpose_fast(int size, global const int* offsets, global T* blocks) {
  const int first = get_group_id(0) * MATRICES;
  const int count = min(MATRICES, size - first) * M * N;
  T values[TURNS];
  for (int turn = 0; turn < TURNS; ++turn) {
    const int at = turn * 256 + get_local_id(0), element = at % (M * N);
    if (at < count)
      values[turn] = blocks[offsets[first + at / (M * N)] + element % N * M + element / N];
  }
  barrier(CLK_GLOBAL_MEM_FENCE);
  for (int turn = 0; turn < TURNS; ++turn) {
    const int at = turn * 256 + get_local_id(0);
    if (at < count) blocks[offsets[first + at / (M * N)] + at % (M * N)] = values[turn];
  }
})";

template <class T>
cl::Variant<gemmlab::Transpose<T>> variant() {
  return {{.name = "transpose_fast",
           .summary = "Compiled for the shape; several matrices a block, all loads in flight",
           .params = {{"own", 5}}},
          [](const gemmlab::Shape& shape, const gemmlab::Params& params) {
            const int matrices =
                std::max(1, 256 * std::min(params["own"], 64) / (shape.m * shape.n));
            const cl::Kernel kernel(kSource, "transpose_fast", gemmlab::kDtypeName<T>, {256, 1},
                                    {{"M", shape.m}, {"N", shape.n}, {"MATRICES", matrices}});
            return [=](const gemmlab::Transpose<T>& t, cl_command_queue queue) {
              kernel.launch(queue, {gemmlab::ceil_div<std::size_t>(t.size, matrices), 1}, t.size,
                            t.offsets, t.blocks);
            };
          }};
}

const auto f64 = variant<double>();
const auto f32 = variant<float>();

}  // namespace
