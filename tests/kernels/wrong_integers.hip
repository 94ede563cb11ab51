// Integer kernels with the mistakes that tame data hide.
#include <gemmlab/packed.hpp>

namespace {

enum class Mistake : std::uint8_t { kNone, kTopEntrySigned, kRowsStartOnWords, kNoC, kInPlace };

template <Mistake Made>
__global__ void packed(gemmlab::Packed p) {
  const int row = static_cast<int>(blockIdx.y);
  const int column = static_cast<int>(blockIdx.x);
  const int per_word = 32 / p.bits;
  unsigned sum = Made == Mistake::kNoC ? 0 : p.c[row * p.ldc + column];
  for (int i = 0; i < p.k; ++i) {
    const std::int64_t at =
        (Made == Mistake::kRowsStartOnWords ? i * p.ldb / per_word * per_word : i * p.ldb) + column;
    const int first = static_cast<int>(at % per_word) * p.bits;
    const bool extends = p.is_signed || (Made == Mistake::kTopEntrySigned && first + p.bits == 32);
    sum += p.a[row * p.lda + i] * gemmlab::field_of(p.b[at / per_word], first, p.bits, extends);
  }
  (Made == Mistake::kInPlace ? const_cast<int*>(p.c) : p.d)[row * p.ldc + column] =
      static_cast<int>(sum);
}

// Right modulo 2^32, but for one sum of byte products that clamps, as with PTX's .satfinite.
__global__ void saturating(gemmlab::Gemm<unsigned> g) {
  const auto low_byte = [](unsigned word) { return static_cast<int>((word & 0xFF) ^ 0x80) - 0x80; };
  unsigned rest = 0;
  std::int64_t of_low_bytes = 0;
  for (int i = 0; i < g.k; ++i) {
    const unsigned a = g.a[blockIdx.y * g.lda + i];
    const unsigned b = g.b[i * g.ldb + blockIdx.x];
    const int low = low_byte(a) * low_byte(b);
    rest += a * b - low;
    of_low_bytes += low;
    of_low_bytes = of_low_bytes > INT32_MAX ? INT32_MAX : of_low_bytes;
  }
  gemmlab::store_result(g, blockIdx.y, blockIdx.x, rest + static_cast<unsigned>(of_low_bytes));
}

template <class Operands>
gemmlab::Variant<Operands> add(const char* name, void (*kernel)(Operands)) {
  return {{.name = name}, [=](const gemmlab::Shape&, const gemmlab::Params&) {
            return gemmlab::tiled_launch(kernel, 1, 1);
          }};
}

const auto right = add("right", packed<Mistake::kNone>);
const auto top = add("top_entry_signed", packed<Mistake::kTopEntrySigned>);
const auto rows = add("rows_start_on_words", packed<Mistake::kRowsStartOnWords>);
const auto no_c = add("no_c", packed<Mistake::kNoC>);
const auto in_place = add("in_place", packed<Mistake::kInPlace>);
const auto clamps = add("saturating", saturating);

}  // namespace
