// The scheme's fourth step rebuilds each entry's integer from its digits, and undoes the scaling.
#pragma once

#include "../tiles/epilogue.hpp"
#include "products.hpp"
#include "scaling.hpp"

namespace ozaki {

// The integer is built exactly in limbs, so one that a double can hold comes out exactly, and any
// other with at most two roundings.
template <class T>
class LongSum {
 public:
  __device__ void add(unsigned digit, const Modulus<T>& modulus) {
    const double subnormal = __hiloint2double(0, static_cast<int>(digit));
#pragma unroll
    for (int i = 0; i < kLimbs; ++i) limbs_[i] = fma(subnormal, modulus.cofactor[i], limbs_[i]);
  }

  // Returns the remainder modulo P that is nearest to zero, times 2^kLimbUnitExponent.
  [[nodiscard]] __device__ double modulo(const Basis<T>& basis) const {
    const double top = fma(limbs_[kLimbs - 2], 1 / kLimbScale, limbs_[kLimbs - 1]);
    const double wraps = nearest_multiple(top * basis.top_reciprocal, 1);
    const auto limb = [&](int i) { return fma(-wraps, basis.product[i], limbs_[i]); };
    if constexpr (kLimbs == 2) {
      return fma(limb(1), kLimbScale, limb(0));
    } else {
      const double carry = nearest_multiple(limb(0), kLimbScale * power_of_two(kLimbUnitExponent));
      return fma(fma(limb(2), kLimbScale, fma(carry, 1 / kLimbScale, limb(1))), kLimbScale,
                 limb(0) - carry);
    }
  }

 private:
  static constexpr int kLimbs = Format<T>::kLimbs;

  // Rounds by adding and subtracting a large constant, since additions run at four times the rate
  // of the rounding instructions.
  __device__ static double nearest_multiple(double value, double unit) {
    return __dadd_rn(__dadd_rn(value, 0x1.8p52 * unit), -0x1.8p52 * unit);
  }

  double limbs_[kLimbs] = {};
};

// Each thread in products.hpp writes its digits in chunks of 16 entries. Here two threads share
// each chunk.
inline constexpr int kRebuildingThreads = 128;
inline constexpr int kBlocksAChunk = 2 * kSummingThreads / kRebuildingThreads;
inline constexpr int kBlocksATile = kClusterBlocks * kChunksPerThread * kBlocksAChunk;

// One thread's eight results, in the form that tiles::store_sums takes.
struct HalfChunk {
  static constexpr int kPairs = 4, kRowPartner = 0;
  __device__ static int row(int index) { return index % 2 * 8; }
  __device__ static int column(int index) { return index / 2 * 8; }
  [[nodiscard]] __device__ tiles::Pair<double> pair(int index) const { return pairs[index]; }

  tiles::Pair<double> pairs[kPairs];
};

template <class T, int Proving>
__device__ inline void rebuild(const Plan<T>& plan, const tiles::Output<T>& c,
                               tiles::TilePlace place) {
  constexpr int kMostModuli = Format<T>::kMostModuli;
  const Basis<T>& basis = plan.bases[Proving];
  const unsigned half_tile = blockIdx.x / kBlocksAChunk / kChunksPerThread;
  const unsigned word =
      (blockIdx.x % (kBlocksAChunk * kChunksPerThread) * kRebuildingThreads + threadIdx.x) / 2;
  const unsigned chunk = word / 32 % kChunksPerThread;
  const unsigned maker = word / 32 / kChunksPerThread * 32 + word % 32;
  const unsigned half = threadIdx.x % 2;
  uint2 digits[kMostModuli];
#pragma unroll
  for (int l = 0; l < kMostModuli; ++l) {
    const auto* halves =
        reinterpret_cast<const uint2*>(digits_of(plan, half_tile, chunk, l, maker));
    digits[l] = l + 1 < kMostModuli || l < basis.count ? __ldcs(halves + half) : uint2{};
  }

  const auto row0 =
      static_cast<int>(place.row * kTileSide + half_tile % kClusterBlocks * kBlockSide +
                       maker / 32 * 16 + maker % 32 / 4);
  const auto column0 =
      static_cast<int>(place.column * kTileSide + chunk * 32 + half * 16 + maker % 4 * 2);
  const tiles::Output<T> out = c.from(row0, column0);
#pragma unroll
  for (int i = 0; i < HalfChunk::kPairs; ++i) {
    if (c.beta != 0 && out.has(HalfChunk::row(i), HalfChunk::column(i)))
      hopper::prefetch_to_l2(out.at(HalfChunk::row(i), HalfChunk::column(i)));
  }

  // The scaling is undone in two factors, as their product could leave the range of a double.
  const auto unscaled = [&](const LongSum<T>& sum, int row, int column) {
    return sum.modulo(basis) *
           power_of_two(-kLimbUnitExponent - __ldg(&plan.sides[0].shifts[row0 + row])) *
           power_of_two(-__ldg(&plan.sides[1].shifts[column0 + column]));
  };
  LongSum<T> sums[2 * HalfChunk::kPairs];
#pragma unroll
  for (int l = 0; l < kMostModuli; ++l) {
#pragma unroll
    for (int i = 0; i < 2 * HalfChunk::kPairs; ++i)
      sums[i].add(__byte_perm(i < 4 ? digits[l].x : digits[l].y, 0, 0x4440 + i % 4),
                  basis.moduli[l]);
  }
  HalfChunk entries;
#pragma unroll
  for (int i = 0; i < HalfChunk::kPairs; ++i) {
    entries.pairs[i] = {unscaled(sums[2 * i], HalfChunk::row(i), HalfChunk::column(i)),
                        unscaled(sums[2 * i + 1], HalfChunk::row(i), HalfChunk::column(i) + 1)};
  }
  tiles::store_sums(out, entries);
}

template <class T>
__global__ void __launch_bounds__(kRebuildingThreads, Format<T>::kIsDouble ? 5 : 8)
    matmul_ozaki_results(const __grid_constant__ Plan<T> plan, tiles::Output<T> c) {
  const Findings& findings = plan.findings;
  const auto tile = static_cast<int>(blockIdx.x / kBlocksATile);
  const tiles::TilePlace place = findings.grid.place(tile);
  begin_step();
  const Findings::Flags flags = *findings.flags;
  if (flags.gave_up != 0 || (flags.refused_tiles != 0 && findings.is_refused[tile] != 0)) return;
  // The basis is a template argument, so that its constants need no loads of their own.
  if (flags.needs_proof != 0) {
    rebuild<T, 1>(plan, c, place);
  } else {
    rebuild<T, 0>(plan, c, place);
  }
}

}  // namespace ozaki
