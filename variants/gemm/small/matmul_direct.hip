// A kernel for small and thin products on NVIDIA, whose time goes to waiting for memory. It has no
// pipeline to fill: warps split k, and load their operands straight into the tensor cores'
// registers.
// gemmlab: backends=cuda,cpu
#include <gemmlab/gemm.hpp>

#include "../tiles/choices.hpp"
#include "../tiles/mma_tile.hpp"
#include "direct/matrix_vector.hpp"
#include "direct/product.hpp"
#include "direct/rule.hpp"

namespace {

template <class T, int Columns, int Warps, int Depth>
using Product = direct::Product<T, tiles::MmaTile<direct::kTileRows, Columns>, Warps, Depth>;

template <class T, int Columns, int Warps, int Depth>
__global__ void __launch_bounds__((Product<T, Columns, Warps, Depth>::kThreads))
    matmul_direct(gemmlab::LayoutGemm<T> g, tiles::TileGrid grid) {
  Product<T, Columns, Warps, Depth>::run(g, grid);
}

template <class T>
gemmlab::Launch<gemmlab::LayoutGemm<T>> make_launch(const gemmlab::LayoutShape& shape,
                                                    const gemmlab::Params& params) {
  const bool by_rule = params["columns"] == 0 && params["warps"] == 0 && params["depth"] == 0;
  if (by_rule && direct::is_matrix_vector(shape)) return direct::matrix_vector_launch<T>(shape);
  const direct::Choice choice = direct::choose_form<T>(
      shape, gemmlab::multiprocessors(), {params["columns"], params["warps"], params["depth"]});
  auto launch = tiles::with_choice<direct::kForms>(choice.form, [&]<direct::Form Form>() {
    return Product<T, Form.columns, Form.warps, Form.depth>::launch_of(
        matmul_direct<T, Form.columns, Form.warps, Form.depth>, shape);
  });
  launch.report = [form = direct::kForms.at(choice.form)] {
    return gemmlab::Fields{
        {"path", "tiles"}, {"columns", form.columns}, {"warps", form.warps}, {"depth", form.depth}};
  };
  return launch;
}

template <class T>
gemmlab::Variant<gemmlab::LayoutGemm<T>> variant() {
  return {{.name = "matmul_direct",
           .summary = "NVIDIA FP64 tensor cores with no staging, for small and thin products",
           .params = {{"columns", 0}, {"warps", 0}, {"depth", 0}},  // 0 means automatic.
           .limits = {.archs = gemmlab::archs_with_mma_f64()},
           .layouts = tiles::any_order_of_a_and_b()},
          make_launch<T>};
}

const auto f64 = variant<double>();
const auto f32 = variant<float>();

}  // namespace
