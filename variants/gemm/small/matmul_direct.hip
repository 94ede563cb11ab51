// A kernel for small and thin products on NVIDIA, whose time goes to waiting for memory. It has
// next to nothing to set up. On the smallest, warps split k and load their operands straight into
// the tensor cores' registers. On larger ones, many small blocks share each multiprocessor.
// gemmlab: backends=cuda,cpu
#include <gemmlab/gemm.hpp>

#include "../models/direct.hpp"
#include "../tiles/choices.hpp"
#include "../tiles/nvidia/staged_product.hpp"
#include "direct/matrix_vector.hpp"
#include "direct/outer_product.hpp"
#include "direct/product.hpp"

namespace {

template <class T, int Rows, int Columns, int Warps, int Depth>
using Product = direct::Product<T, tiles::MmaTile<Rows, Columns>, Warps, Depth>;

template <class T, int Rows, int Columns, int Warps, int Depth>
__global__ void __launch_bounds__((Product<T, Rows, Columns, Warps, Depth>::kThreads))
    matmul_direct(gemmlab::LayoutGemm<T> g, tiles::TileGrid grid) {
  Product<T, Rows, Columns, Warps, Depth>::run(g, grid);
}

template <class T, int Rows, int Columns, int Stages, bool Aligned>
__global__ void __launch_bounds__(tiles::kCopyingThreads)
    matmul_direct_staged(gemmlab::LayoutGemm<T> g, tiles::TileGrid grid) {
  __shared__ tiles::SwizzledStage<T, Rows, Columns> stages[Stages];
  tiles::staged_product<Aligned, Stages>(g, grid.place(static_cast<int>(blockIdx.x)), stages);
}

template <class T, direct::Form Form>
gemmlab::Launch<gemmlab::LayoutGemm<T>> launch_in_form(const gemmlab::Shape& shape) {
  if constexpr (Form.is_staged()) {
    constexpr int kStages = Form.depth / tiles::kStageDepth;
    const auto grid = tiles::TileGrid::over(shape, Form.rows, Form.columns);
    const auto kernel = (shape.lda | shape.ldb) % 2 == 0
                            ? matmul_direct_staged<T, Form.rows, Form.columns, kStages, true>
                            : matmul_direct_staged<T, Form.rows, Form.columns, kStages, false>;
    return {[=](const gemmlab::LayoutGemm<T>& g, hipStream_t stream) {
      hipLaunchKernelGGL(kernel, grid.count(), tiles::kCopyingThreads, 0, stream, g, grid);
    }};
  } else {
    return Product<T, Form.rows, Form.columns, Form.warps, Form.depth>::launch_of(
        matmul_direct<T, Form.rows, Form.columns, Form.warps, Form.depth>, shape);
  }
}

template <class T>
gemmlab::Launch<gemmlab::LayoutGemm<T>> make_launch(const gemmlab::LayoutShape& shape,
                                                    const gemmlab::Params& params) {
  using Model = models::Direct<T>;
  const bool by_rule =
      std::ranges::all_of(Model::kParams, [&](const char* name) { return params[name] == 0; });
  if (by_rule && direct::is_matrix_vector(shape)) return direct::matrix_vector_launch<T>(shape);
  if (by_rule && direct::is_outer_product(shape)) return direct::outer_product_launch<T>(shape);
  const models::Way way = models::fastest_way(Model(shape, models::Card::current()), params.all());
  auto launch = tiles::with_choice<direct::kForms>(
      way.form, [&]<direct::Form Form>() { return launch_in_form<T, Form>(shape); });
  launch.report = [way] {
    gemmlab::Fields fields = models::fields_of<Model>(way);
    fields.emplace(fields.begin(), "path", "tiles");
    return fields;
  };
  return launch;
}

template <class T>
gemmlab::Variant<gemmlab::LayoutGemm<T>> variant() {
  return {{.name = "matmul_direct",
           .summary = "NVIDIA FP64 tensor cores, for small and thin products",
           // 0 means automatic.
           .params = {{"rows", 0, {}, true}, {"columns", 0}, {"warps", 0}, {"depth", 0}},
           .limits = {.archs = gemmlab::archs_with_mma_f64()},
           .layouts = tiles::any_order_of_a_and_b()},
          make_launch<T>};
}

const auto f64 = variant<double>();
const auto f32 = variant<float>();

}  // namespace
