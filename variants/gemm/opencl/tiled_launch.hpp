// The launch of an OpenCL gemm with one work-item for each entry of C.
#pragma once

#include <gemmlab/opencl.hpp>

namespace opencl_gemm {

// The kernel takes the members of Gemm<T> in their order, and then the strides of the batch, whose
// matrices lie one below the other in the range. SIDE is that of its work-groups.
// A_BY_COLUMNS and B_BY_COLUMNS are 1 for a column-major operand.
template <class T>
auto tiled_launch(const char* source, const char* name, int side, gemmlab::GemmLayout layout = {}) {
  namespace cl = gemmlab::opencl;
  const auto size = static_cast<std::size_t>(side);
  const cl::Kernel kernel(source, name, gemmlab::kDtypeName<T>, {size, size},
                          {{"SIDE", side},
                           {"A_BY_COLUMNS", layout.a_by_columns},
                           {"B_BY_COLUMNS", layout.b_by_columns}});
  return [=](const auto& g, cl_command_queue queue) {
    kernel.launch(queue,
                  {gemmlab::ceil_div<std::size_t>(g.n, size),
                   gemmlab::ceil_div<std::size_t>(g.m, size) * g.batch_count},
                  g.m, g.n, g.k, g.alpha, g.beta, g.a, g.b, g.c, g.lda, g.ldb, g.ldc, g.stride_a,
                  g.stride_b, g.stride_c);
  };
}

}  // namespace opencl_gemm
