// For clang-tidy alone: the headers that only a user's file is compiled with.
#include <mma.h>

#include <gemmlab/compat/stand_ins/cublas.hpp>
#include <gemmlab/compat/stand_ins/extension.hpp>
#include <gemmlab/compat/stand_ins/rocblas.hpp>
#include <gemmlab/expression.hpp>
#include <gemmlab/plain.hpp>

using Kernel = void(const float*, const float*, float*, int);
using Launcher = void(const torch::Tensor&, const torch::Tensor&, const float*, cublasHandle_t,
                      rocblas_handle);

bool add_both(Kernel* kernel) {
  using gemmlab::plain::Function;
  return Function<float, Kernel>::add_kernel("kernel", {}, kernel) &&
         Function<float, Launcher>::add_launcher(
             "launcher", {}, [](const torch::Tensor& a, auto&... /*others*/) { return a; });
}
