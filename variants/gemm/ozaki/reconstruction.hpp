// The scheme's fourth step rebuilds each entry's integer from its digits, and undoes the scaling.
#pragma once

#include "../tiles/output.hpp"
#include "digits.hpp"
#include "moduli.hpp"

namespace ozaki {

// The integer is built exactly in limbs, so one that a double can hold comes out exactly, and any
// other with the error of at most two roundings.
template <int Limbs>
class LongSum {
 public:
  __device__ void add(unsigned digit, const double (&cofactor)[kMostLimbs]) {
    const double subnormal = __hiloint2double(0, static_cast<int>(digit));
#pragma unroll
    for (int i = 0; i < Limbs; ++i) limbs_[i] = fma(subnormal, cofactor[i], limbs_[i]);
  }

  // Returns the remainder modulo P that is nearest to zero, times 2^kLimbUnitExponent.
  template <int Parts>
  [[nodiscard]] __device__ double modulo(const Basis<Parts>& basis) const {
    const double top = fma(limbs_[Limbs - 2], 1 / kLimbScale, limbs_[Limbs - 1]);
    const double wraps = nearest_multiple(top * basis.top_reciprocal, 1);
    double limbs[Limbs];
#pragma unroll
    for (int i = 0; i < Limbs; ++i) limbs[i] = fma(-wraps, basis.product[i], limbs_[i]);
    // Once the lower limbs are short, no rounding on the way down can be followed by a
    // cancellation.
#pragma unroll
    for (int i = 0; i < Limbs - 2; ++i) {
      const double carry = nearest_multiple(limbs[i], kLimbScale * kLimbUnit);
      limbs[i] -= carry;
      limbs[i + 1] = fma(carry, 1 / kLimbScale, limbs[i + 1]);
    }
    double sum = limbs[Limbs - 1];
#pragma unroll
    for (int i = Limbs - 2; i >= 0; --i) sum = fma(sum, kLimbScale, limbs[i]);
    return sum;
  }

 private:
  // Rounds by adding and subtracting a large constant, since additions run at four times the rate
  // of the rounding instructions.
  __device__ static double nearest_multiple(double value, double unit) {
    return __dadd_rn(__dadd_rn(value, 0x1.8p52 * unit), -0x1.8p52 * unit);
  }

  double limbs_[Limbs] = {};
};

// A thread rebuilds eight real values, so two or four threads share each chunk of digits. A warp
// does one batch of them at a time.
inline constexpr int kRebuildingThreads = 128, kBatchesABlock = kRebuildingThreads / 32;
template <class T>
inline constexpr int kSharers = 2 * kParts<T>;
template <class T>
inline constexpr int kBatchesAHalfTile = kSharers<T> * kChunksPerThread * kSummingThreads / 32;
template <class T>
inline constexpr int kBatchesATile = kClusterBlocks * kBatchesAHalfTile<T>;

// On a multiprocessor. With more, they would spill their sums.
template <class T>
inline constexpr int kRebuildingBlocks = !kHasFloats<T>           ? 5
                                         : gemmlab::kIsComplex<T> ? 6
                                                                  : 8;

// Whose digits a lane takes in a batch.
template <class T>
struct Origin {
  __device__ Origin(unsigned batch, unsigned lane)
      : half_tile(batch / kBatchesAHalfTile<T>),
        chunk(batch % kBatchesAHalfTile<T> / kSharers<T> % kChunksPerThread),
        maker(batch % kBatchesAHalfTile<T> / kSharers<T> / kChunksPerThread * 32 +
              batch % kSharers<T> * (32 / kSharers<T>)+lane / kSharers<T>) {}

  unsigned half_tile, chunk, maker;
};

// A complex C is written as a real one of twice the width.
template <class T>
struct Results {
  tiles::Output<gemmlab::PartOf<T>, false, double,
                std::conditional_t<gemmlab::kIsComplex<T>, gemmlab::NoFusion, gemmlab::Fusion<T>>>
      c;
  gemmlab::Complex<double> factor = 1;  // an alpha that is not real
};

// One thread's eight values, in the form that tiles::store_sums takes. A pair is two real entries,
// or one complex one.
template <class T>
struct Share {
  static constexpr int kPairs = 4, kRowPartner = 0;
  __device__ static int row(int index) { return index % 2 * 8; }
  __device__ static int column(int index) { return index / 2 * 8 * kParts<T>; }
  [[nodiscard]] __device__ tiles::Pair<double> pair(int index) const { return pairs[index]; }

  tiles::Pair<double> pairs[kPairs];
};

// A thread's digits for one modulus. A real product has eight in one plane. A complex one has four
// in each of two, and those of an entry become neighbours.
template <class T>
__device__ inline uint2 load_digits(const Plan<T>& plan, const Origin<T>& origin, int l) {
  using Bytes = std::conditional_t<gemmlab::kIsComplex<T>, unsigned, uint2>;
  const auto of_plane = [&](int plane) {
    const uint4* chunk = digits_of(plan, origin.half_tile, origin.chunk, plane, origin.maker);
    return __ldcs(reinterpret_cast<const Bytes*>(chunk) + threadIdx.x % kSharers<T>);
  };
  if constexpr (gemmlab::kIsComplex<T>) {
    const unsigned u = of_plane(2 * l), v = of_plane(2 * l + 1);
    return {__byte_perm(u, v, 0x5140), __byte_perm(u, v, 0x7362)};
  } else {
    return of_plane(l);
  }
}

// What multiplies the cofactor for the `index`th of the thread's values.
template <class T>
__device__ inline unsigned digit_of(uint2 digits, int index, int l) {
  const unsigned word = index < 4 ? digits.x : digits.y;
  if constexpr (gemmlab::kIsComplex<T>) {
    // The real part takes u + v, and the imaginary part v - u + p.
    constexpr Moduli kP = kModuli<2>;
    const unsigned both = index % 4 < 2 ? 0x0101U : 0x01010000U;
    return index % 2 == 0 ? __dp4a(word, both, 0U) : __dp4a(word ^ 0x00FF00FFU, both, kP[l] - 255);
  } else {
    return __byte_perm(word, 0, 0x4440 + index % 4);
  }
}

// `moduli` is at most `Most`, and takes as many limbs.
template <int Most, class T>
__device__ inline void rebuild(const Plan<T>& plan, const Results<T>& results, int moduli,
                               unsigned batch) {
  using Own = Share<T>;
  const auto& basis = tables<T>().bases[moduli];
  const Origin<T> origin(batch, threadIdx.x % 32);
  const auto [half_tile, chunk, maker] = origin;
  const unsigned sharer = threadIdx.x % kSharers<T>;
  const tiles::TilePlace place = plan.order[half_tile / kClusterBlocks];
  uint2 digits[Most];
#pragma unroll
  for (int l = 0; l < Most; ++l) digits[l] = l < moduli ? load_digits(plan, origin, l) : uint2{};

  const auto row0 =
      static_cast<int>(place.row * kTileSide + half_tile % kClusterBlocks * kBlockSide +
                       maker / 32 * 16 + maker % 32 / 4);
  const auto column0 =
      static_cast<int>(place.column * kTileSide + chunk * 32 + sharer / kParts<T> * 16 +
                       maker % 4 * 2 + sharer % kParts<T>);
  const auto out = results.c.from(row0, kParts<T> * column0);
#pragma unroll
  for (int i = 0; i < Own::kPairs; ++i) {
    if (out.epilogue.reads_c() && out.has(Own::row(i), Own::column(i)))
      hopper::prefetch_to_l2(out.at(Own::row(i), Own::column(i)));
  }

  using Sum = LongSum<limbs_for(Most)>;
  // The scaling is undone in two factors, as their product could leave the range of a double.
  const auto unscaled = [&](const Sum& sum, int row, int column) {
    return sum.modulo(basis) * power_of_two(-kLimbUnitExponent - __ldg(&plan.shifts[row0 + row])) *
           power_of_two(-__ldg(&plan.shifts[plan.lines_of_a() + column0 + column / kParts<T>]));
  };
  Sum sums[2 * Own::kPairs];
#pragma unroll
  for (int l = 0; l < Most; ++l) {
#pragma unroll
    for (int i = 0; i < 2 * Own::kPairs; ++i)
      sums[i].add(digit_of<T>(digits[l], i, l), basis.cofactors[i % kParts<T>][l]);
  }
  Own own;
#pragma unroll
  for (int i = 0; i < Own::kPairs; ++i) {
    own.pairs[i] = {unscaled(sums[2 * i], Own::row(i), Own::column(i)),
                    unscaled(sums[2 * i + 1], Own::row(i), Own::column(i) + 1)};
  }
  if (gemmlab::kIsComplex<T> && results.factor.imag != 0) {
#pragma unroll
    for (tiles::Pair<double>& pair : own.pairs) {
      const auto [real, imag] = results.factor * gemmlab::Complex<double>(pair.first, pair.second);
      pair = {real, imag};
    }
  }
  tiles::store_sums(out, own);
}

// The lanes ask L2 for the batch's digits of the first 16 moduli, in 64 bytes at a time.
template <class T>
__device__ inline void prefetch_batch(const Plan<T>& plan, int moduli, unsigned batch) {
  constexpr int kLanesAPlane = 2 / kParts<T>;
  const auto plane = static_cast<int>(threadIdx.x % 32 / kLanesAPlane);
  const auto [half_tile, chunk, maker] = Origin<T>(batch, threadIdx.x % kLanesAPlane * 16);
  if (plane >= kParts<T> * moduli) return;
  hopper::prefetch_to_l2(digits_of(plan, half_tile, chunk, plane, maker));
  hopper::prefetch_to_l2(digits_of(plan, half_tile, chunk, plane, maker + 4));
}

template <class T>
__device__ inline void rebuild_batch(const Plan<T>& plan, const Results<T>& results,
                                     unsigned batch) {
  // It is read again for each batch, or the compiler would keep all the constants in registers.
  const int moduli = plan.findings->moduli;
  constexpr int kUsual = kModuliOfALargeProduct<T>;
  if (moduli == kUsual) {
    rebuild<kUsual>(plan, results, kUsual, batch);
  } else if (moduli <= 10) {
    rebuild<10>(plan, results, moduli, batch);
  } else if constexpr (kMostModuli<T> > 10) {
    moduli <= 16 ? rebuild<16>(plan, results, moduli, batch)
                 : rebuild<kMostModuli<T>>(plan, results, moduli, batch);
  }
}

// Many short blocks share the work most evenly, but each costs a little even if it has none.
template <class T>
int rebuilding_blocks(const Plan<T>& plan) {
  return std::min(plan.grid.count() * kBatchesATile<T> / kBatchesABlock,
                  128 * plan.multiprocessors);
}

// It starts with the last tiles, as L2 may still hold some of their digits.
template <class T>
__global__ void __launch_bounds__(kRebuildingThreads, kRebuildingBlocks<T>)
    matmul_ozaki_results(const __grid_constant__ Plan<T> plan, Results<T> results) {
  constexpr int kBatchesAheadEach = 10;  // for each multiprocessor
  begin_step();
  const Findings& findings = *plan.findings;
  const int warp = static_cast<int>(blockIdx.x) * kBatchesABlock + hopper::warp_number();
#pragma unroll 1
  for (int batch = findings.accepted_tiles * kBatchesATile<T> - 1 - warp; batch >= 0;
       batch -= static_cast<int>(gridDim.x) * kBatchesABlock) {
    if (const int later = batch - kBatchesAheadEach * plan.multiprocessors; later >= 0)
      prefetch_batch(plan, findings.moduli, later);
    rebuild_batch(plan, results, batch);
  }
}

}  // namespace ozaki
