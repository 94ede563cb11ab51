// Complex products on NVIDIA's FP64 tensor cores. It needs no workspace, so small and thin products
// pay for no copy.
// gemmlab: backends=cuda,cpu
#include <gemmlab/gemm.hpp>

#include "../models/complex.hpp"
#include "../tiles/choices.hpp"
#include "tile_product.hpp"

namespace {

template <class T, int Blocks, int... Form>
__global__ void __launch_bounds__((as_real::TileProduct<T, Form...>::kThreads), Blocks)
    matmul_complex(gemmlab::ComplexGemm<T> g, tiles::TileGrid grid) {
  as_real::TileProduct<T, Form...>::run(g, grid.place(static_cast<int>(blockIdx.x)),
                                        gemmlab::dynamic_shared<T>());
}

template <class T, as_real::Form Form>
gemmlab::Launch<gemmlab::ComplexGemm<T>> launch_in_form(const gemmlab::Shape& shape) {
  using Product =
      as_real::TileProduct<T, Form.rows, Form.columns, Form.down, Form.across, Form.stages>;
  const auto kernel = matmul_complex<T, Form.resident_blocks, Form.rows, Form.columns, Form.down,
                                     Form.across, Form.stages>;
  const auto grid = tiles::TileGrid::over(shape, Form.rows, Form.columns);
  gemmlab::allow_dynamic_shared(kernel, Product::kSharedBytes);
  return {[=](const gemmlab::ComplexGemm<T>& g, hipStream_t stream) {
    hipLaunchKernelGGL(kernel, grid.count(), Product::kThreads, Product::kSharedBytes, stream, g,
                       grid);
  }};
}

template <class T>
gemmlab::Launch<gemmlab::ComplexGemm<T>> make_launch(const gemmlab::LayoutShape& shape,
                                                     const gemmlab::Params& params) {
  using Model = models::Complex<T>;
  const models::Way way = models::fastest_way(Model(shape, models::Card::current()), params.all());
  auto launch = tiles::with_choice<as_real::kForms>(
      way.form, [&]<as_real::Form Form>() { return launch_in_form<T, Form>(shape); });
  launch.report = [way] { return models::fields_of<Model>(way); };
  return launch;
}

template <class T>
gemmlab::Variant<gemmlab::ComplexGemm<T>> variant() {
  return {{.name = "matmul_complex",
           .summary = "NVIDIA FP64 tensor cores, for complex products with no copies",
           // 0 means automatic.
           .params = {{"rows", 0, {}, true}, {"columns", 0}},
           .limits = {.archs = gemmlab::archs_with_mma_f64()},
           .layouts = tiles::any_order_of_a_and_b()},
          make_launch<T>};
}

const auto c128 = variant<gemmlab::Complex<double>>();
const auto c64 = variant<gemmlab::Complex<float>>();

}  // namespace
