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
  [[nodiscard]] __device__ double modulo(const Basis& basis) const {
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

// Two threads share each chunk of digits, and a warp does one batch of them at a time.
inline constexpr int kRebuildingThreads = 128, kBatchesABlock = kRebuildingThreads / 32;
inline constexpr int kBatchesAHalfTile = 2 * kChunksPerThread * kSummingThreads / 32;
inline constexpr int kBatchesATile = kClusterBlocks * kBatchesAHalfTile;

template <class T>
inline constexpr int kRebuildingBlocks =
    gemmlab::if_double_else_float<T>(5, 8);  // on a multiprocessor

// Whose digits a lane takes in a batch.
struct Origin {
  __device__ Origin(unsigned batch, unsigned lane)
      : half_tile(batch / kBatchesAHalfTile),
        chunk(batch % kBatchesAHalfTile / 2 % kChunksPerThread),
        maker(batch % kBatchesAHalfTile / 2 / kChunksPerThread * 32 + batch % 2 * 16 + lane / 2) {}

  unsigned half_tile, chunk, maker;
};

template <class T>
using Results = tiles::Output<T, false, double, gemmlab::Fusion<T>>;

// One thread's eight results, in the form that tiles::store_sums takes.
struct HalfChunk {
  static constexpr int kPairs = 4, kRowPartner = 0;
  __device__ static int row(int index) { return index % 2 * 8; }
  __device__ static int column(int index) { return index / 2 * 8; }
  [[nodiscard]] __device__ tiles::Pair<double> pair(int index) const { return pairs[index]; }

  tiles::Pair<double> pairs[kPairs];
};

// `moduli` is at most `Most`, and takes as many limbs.
template <int Most, class T>
__device__ inline void rebuild(const Plan<T>& plan, const Results<T>& c, int moduli,
                               unsigned batch) {
  const Basis& basis = kTables.bases[moduli];
  const auto [half_tile, chunk, maker] = Origin(batch, threadIdx.x % 32);
  const unsigned half = threadIdx.x % 2;
  const tiles::TilePlace place = plan.order[half_tile / kClusterBlocks];
  uint2 digits[Most];
#pragma unroll
  for (int l = 0; l < Most; ++l) {
    const auto* halves =
        reinterpret_cast<const uint2*>(digits_of(plan, half_tile, chunk, l, maker));
    digits[l] = l < moduli ? __ldcs(halves + half) : uint2{};
  }

  const auto row0 =
      static_cast<int>(place.row * kTileSide + half_tile % kClusterBlocks * kBlockSide +
                       maker / 32 * 16 + maker % 32 / 4);
  const auto column0 =
      static_cast<int>(place.column * kTileSide + chunk * 32 + half * 16 + maker % 4 * 2);
  const Results<T> out = c.from(row0, column0);
#pragma unroll
  for (int i = 0; i < HalfChunk::kPairs; ++i) {
    if (c.epilogue.reads_c() && out.has(HalfChunk::row(i), HalfChunk::column(i)))
      hopper::prefetch_to_l2(out.at(HalfChunk::row(i), HalfChunk::column(i)));
  }

  using Sum = LongSum<limbs_for(Most)>;
  // The scaling is undone in two factors, as their product could leave the range of a double.
  const auto unscaled = [&](const Sum& sum, int row, int column) {
    return sum.modulo(basis) * power_of_two(-kLimbUnitExponent - __ldg(&plan.shifts[row0 + row])) *
           power_of_two(-__ldg(&plan.shifts[plan.lines_of_a() + column0 + column]));
  };
  Sum sums[2 * HalfChunk::kPairs];
#pragma unroll
  for (int l = 0; l < Most; ++l) {
#pragma unroll
    for (int i = 0; i < 2 * HalfChunk::kPairs; ++i)
      sums[i].add(__byte_perm(i < 4 ? digits[l].x : digits[l].y, 0, 0x4440 + i % 4),
                  basis.cofactors[l]);
  }
  HalfChunk entries;
#pragma unroll
  for (int i = 0; i < HalfChunk::kPairs; ++i) {
    entries.pairs[i] = {unscaled(sums[2 * i], HalfChunk::row(i), HalfChunk::column(i)),
                        unscaled(sums[2 * i + 1], HalfChunk::row(i), HalfChunk::column(i) + 1)};
  }
  tiles::store_sums(out, entries);
}

// Each pair of lanes asks L2 for the batch's digits of one modulus.
template <class T>
__device__ inline void prefetch_batch(const Plan<T>& plan, int moduli, unsigned batch) {
  const auto modulus = static_cast<int>(threadIdx.x % 32 / 2);
  const auto [half_tile, chunk, maker] = Origin(batch, threadIdx.x % 2 * 16);
  if (modulus >= moduli) return;
  hopper::prefetch_to_l2(digits_of(plan, half_tile, chunk, modulus, maker));
  hopper::prefetch_to_l2(digits_of(plan, half_tile, chunk, modulus, maker + 4));
}

template <class T>
__device__ inline void rebuild_batch(const Plan<T>& plan, const Results<T>& c, unsigned batch) {
  // It is read again for each batch, or the compiler would keep all the constants in registers.
  const int moduli = plan.findings->moduli;
  constexpr int kUsual = gemmlab::if_double_else_float<T>(14, 7);
  if (moduli == kUsual) {
    rebuild<kUsual>(plan, c, kUsual, batch);
  } else if (moduli <= 10) {
    rebuild<10>(plan, c, moduli, batch);
  } else if constexpr (kMostModuli<T> > 10) {
    moduli <= 16 ? rebuild<16>(plan, c, moduli, batch)
                 : rebuild<kAllModuli>(plan, c, moduli, batch);
  }
}

// Many short blocks share the work most evenly, but each costs a little even if it has none.
template <class T>
int rebuilding_blocks(const Plan<T>& plan) {
  return std::min(plan.grid.count() * kBatchesATile / kBatchesABlock, 128 * plan.multiprocessors);
}

// It starts with the last tiles, as L2 may still hold some of their digits.
template <class T>
__global__ void __launch_bounds__(kRebuildingThreads, kRebuildingBlocks<T>)
    matmul_ozaki_results(const __grid_constant__ Plan<T> plan, Results<T> c) {
  constexpr int kBatchesAheadEach = 10;  // for each multiprocessor
  begin_step();
  const Findings& findings = *plan.findings;
  const int warp = static_cast<int>(blockIdx.x) * kBatchesABlock + hopper::warp_number();
#pragma unroll 1
  for (int batch = findings.accepted_tiles * kBatchesATile - 1 - warp; batch >= 0;
       batch -= static_cast<int>(gridDim.x) * kBatchesABlock) {
    if (const int later = batch - kBatchesAheadEach * plan.multiprocessors; later >= 0)
      prefetch_batch(plan, findings.moduli, later);
    rebuild_batch(plan, c, batch);
  }
}

}  // namespace ozaki
