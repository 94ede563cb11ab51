// Variants that declare layouts, rightly and wrongly, and old ones with limits.
#include <gemmlab/gemm.hpp>

namespace {

using Gemm = gemmlab::LayoutGemm<double>;

enum class Fault : std::uint8_t { kNone, kBAsRows, kPitchOfC, kWritesToA };

template <Fault Kind>
__global__ void laid_out(Gemm g) {
  const int row = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  const int column = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (row >= g.m || column >= g.n) return;
  if (Kind == Fault::kBAsRows && g.n == g.k) g.layout.b_by_columns = false;
  double sum = 0;
  for (int i = 0; i < g.k; ++i) sum += g.a_at(row, i) * g.b_at(i, column);
  gemmlab::store_result(g, row, column, sum);
  if (Kind == Fault::kPitchOfC && row == g.m - 1 && column == 2) g.c_at(g.m, 2) = 1;
  if (Kind == Fault::kWritesToA && row + column == 0) const_cast<double&>(g.a_at(1, 3)) = 0.5;
}

template <Fault Kind>
gemmlab::Variant<Gemm> variant(const char* name, const std::vector<gemmlab::GemmLayout>& layouts) {
  return {{.name = name, .layouts = std::move(layouts)},
          [](const gemmlab::LayoutShape&, const gemmlab::Params&) {
            return gemmlab::tiled_launch(laid_out<Kind>, dim3(8, 8), dim3(8, 8));
          }};
}

const auto any_layout = variant<Fault::kNone>("any_layout", {});
const auto linear_layer = variant<Fault::kNone>("linear_layer", {"rcr"});
const auto b_as_rows = variant<Fault::kBAsRows>("b_as_rows", {});
const auto past_a_column = variant<Fault::kPitchOfC>("past_a_column", {});
const auto writes_to_a = variant<Fault::kWritesToA>("writes_to_a", {});

// As files for the first release were written. It is compiled for its shape, and m must be even.
using Size = gemmlab::CompiledShape<4, 4, 4>;

__global__ void row_pairs(gemmlab::Gemm<double> g) {
  for (int at = 0; at < 2 * Size::kN; ++at) {
    const int row = 2 * static_cast<int>(blockIdx.x) + at / Size::kN;
    double sum = 0;
    for (int i = 0; i < Size::kK; ++i) sum += g.a[row * g.lda + i] * g.b[i * g.ldb + at % Size::kN];
    gemmlab::store_result(g, row, at % Size::kN, sum);
  }
}

auto launch_row_pairs(const gemmlab::Shape& shape, const gemmlab::Params& /*params*/) {
  const auto [m, n, k, lda, ldb, ldc] = shape;  // so Shape cannot gain a member
  return [blocks = m / 2](const gemmlab::Gemm<double>& g, hipStream_t stream) {
    hipLaunchKernelGGL(row_pairs, blocks, 1, 0, stream, g);
  };
}

const gemmlab::Variant<gemmlab::Gemm<double>> old{
    {.name = "row_pairs", .limits = {.m_multiple = 2}, .built_for = Size::kSizes},
    launch_row_pairs};
const gemmlab::Variant<gemmlab::Gemm<double>> misdeclared{
    {.name = "misdeclared", .layouts = {"rrr", "rcr"}}, launch_row_pairs};

}  // namespace
