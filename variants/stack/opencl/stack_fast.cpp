// stack_fast for OpenCL C, which has no matrix instructions. A work-group takes `group` entries.
// Its 8 x 8 items keep C in registers across a run, and share slabs of A and B in local memory.
// gemmlab: backends=opencl
#include <gemmlab/opencl.hpp>

#include "atomic_add.hpp"

namespace {

namespace cl = gemmlab::opencl;

constexpr const char* kSource = R"(
#define ROWS ((M + 7) / 8)
#define COLUMNS ((N + 7) / 8)
#define SLAB (K < 16 ? K : 16)

kernel void stack_fast(int size, int group, global const int* entries, global const T* a,
                       global const T* b, global T* c) {
  // The padding is for the work-items past an edge, whose sums are never stored.
  local T a_slab[SLAB * M + 8], b_slab[SLAB * N + 8];
  const int item = get_local_id(0), row = item % 8, column = item / 8;
  const int first = get_group_id(0) * group, end = min(first + group, size);
  T sums[ROWS][COLUMNS] = {{0}};
  for (int at = first; at < end; ++at) {
    global const int* entry = entries + 3 * at;
    for (int k0 = 0; k0 < K; k0 += SLAB) {
      const int depth = min(SLAB, K - k0);
      for (int i = item; i < depth * M; i += 64) a_slab[i] = a[entry[0] - 1 + k0 * M + i];
      for (int i = item; i < depth * N; i += 64) b_slab[i] = b[entry[1] - 1 + k0 * N + i];
      barrier(CLK_LOCAL_MEM_FENCE);
      for (int l = 0; l < depth; ++l) {
        for (int i = 0; i < ROWS; ++i) {
          for (int j = 0; j < COLUMNS; ++j)
            sums[i][j] += a_slab[l * M + row + 8 * i] * b_slab[l * N + column + 8 * j];
        }
      }
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (at + 1 == end || entry[5] != entry[2]) {
      for (int i = 0; i < ROWS; ++i) {
        for (int j = 0; j < COLUMNS; ++j) {
          if (row + 8 * i < M && column + 8 * j < N)
            add_atomically(c + entry[2] - 1 + (column + 8 * j) * M + row + 8 * i, sums[i][j]);
          sums[i][j] = 0;
        }
      }
    }
    // Without this barrier, PoCL 3 applies the first work-item's result of the edge test to all.
    barrier(CLK_LOCAL_MEM_FENCE);
  }
})";

template <class T>
cl::Variant<gemmlab::Stack<T>> variant() {
  return {{.name = "stack_fast",
           .summary = "Compiled for the shape; C in registers across a run",
           .params = {{"group", 0}}},
          [](const gemmlab::Shape& shape, const gemmlab::Params& params) {
            const cl::Kernel kernel(kAtomicAdd + kSource, "stack_fast", gemmlab::kDtypeName<T>,
                                    {64, 1}, {{"M", shape.m}, {"N", shape.n}, {"K", shape.k}});
            // 0 leaves the choice to the variant, as on the other backends.
            const int group =
                std::min(params["stack_size"], params["group"] != 0 ? params["group"] : 16);
            return [=](const gemmlab::Stack<T>& s, cl_command_queue queue) {
              kernel.launch(queue, {gemmlab::ceil_div<std::size_t>(s.size, group), 1}, s.size,
                            group, s.entries, s.a, s.b, s.c);
            };
          }};
}

const auto f64 = variant<double>();
const auto f32 = variant<float>();

}  // namespace
