// The scheme's second step rounds each scaled value to an integer, and reduces it to one byte for
// each modulus. It also gathers what guard.hpp needs: the count of small values, or the sizes for
// the proof.
#pragma once

#include "scaling.hpp"

namespace ozaki {

template <class T>
__device__ inline Modulus<T>::Integer unsigned_integer(double scaled) {
  if constexpr (Format<T>::kWords == 1) {
    return {static_cast<unsigned>(__double2loint(__dadd_rn(scaled, 0x1.8p52 + 0x1p31)))};
  } else {
    const long long integer = __double2ll_rn(scaled);
    return {static_cast<unsigned>(integer), static_cast<unsigned>(integer >> 32) ^ 0x80000000U};
  }
}

// Makes the operand of the proof. A line of zeros has no error, so it gets the largest sizes.
__device__ inline uint4 sizes_of(const double (&scaled)[kValuesPerThread], int nonzeros,
                                 double sizes_a_unit) {
  const double per_unit = nonzeros < kFewestNonzeros
                              ? 0
                              : sizes_a_unit * nonzeros * rsqrtf(static_cast<float>(nonzeros));
  return pack_16_bytes([&](int i) {
    return nonzeros == 0 ? kLargestSize
                         : min(kLargestSize, static_cast<int>(fabs(scaled[i]) * per_unit));
  });
}

// Returns false if the data turn out to need the proof or the native kernel, so that this launch
// can stop. A thread's 16 values are not neighbours along k, but A and B are shuffled alike, so the
// sums are the same.
template <int Proving, class T>
__device__ inline bool convert(const Plan<T>& plan, const LinePart<T>& part, LineTally& tally) {
  const Basis<T>& basis = plan.bases[Proving];
  const int k = part.side.lines.length;
  Findings::Flags& flags = *plan.findings.flags;
  const auto found = wait_for_norm(plan, tally, [&] {
    const volatile Findings::Flags& latest = flags;
    return (latest.gave_up | (Proving == 0 ? latest.needs_proof : 0)) != 0;
  });
  if (!found) return false;
  const Norm norm = *found;
  const int shift = shift_for(norm, basis.most_squared_norm);
  if (part.k_block == 0 && part.place == 0) {
    part.side.shifts[part.line] = shift;
    if (norm.nonzeros > 0 && !is_usable(norm.squared)) flags.gave_up = 1;
  }
  if (Proving == 0 && __any_sync(~0U, is_sparse(norm.nonzeros, k))) {
    flags.needs_proof = 1;
    return false;
  }

  double scaled[kValuesPerThread];
#pragma unroll
  for (int i = 0; i < kValuesPerThread; ++i) scaled[i] = part.values[i] * power_of_two(shift);
  const auto chunk_in = [&](int plane) -> uint4& {
    return plan.first_block(part.side, plane, part.line / kBlockSide)[part.k_block].chunk(
        part.line % kBlockSide, part.place);
  };
  if constexpr (Proving != 0)
    chunk_in(plan.kProofPlane) = sizes_of(scaled, norm.nonzeros, plan.sizes_a_unit);

  typename Modulus<T>::Integer integers[kValuesPerThread];
  int large = 0;
#pragma unroll
  for (int i = 0; i < kValuesPerThread; ++i) {
    integers[i] = unsigned_integer<T>(scaled[i]);
    large += fabs(scaled[i]) >= plan.dense_level ? 1 : 0;
  }
  const int small =
      Proving != 0 ? 0 : min(kBlockSide, k - part.k_block * kBlockSide) - sum_over_line(large);
  // A line of zeros has no error, so it needs no guard.
  const bool counts = part.place == 0 && small > 0 && norm.nonzeros > 0;
  const int before = counts ? atomicAdd(&tally.small_values, small) : 0;

  uint4* chunk = &chunk_in(0);
  const std::ptrdiff_t plane_step = &chunk_in(1) - chunk;
#pragma unroll 1
  for (int l = 0; l < basis.count; ++l, chunk += plane_step) {
    const Modulus<T>& modulus = basis.moduli[l];
    *chunk = pack_16_bytes([&](int i) { return modulus.residue_of(integers[i]); });
  }
  const bool fails = __any_sync(~0U, counts && before + small > most_small_values(k));
  if (fails) flags.needs_proof = 1;
  return !fails;
}

template <class T>
inline constexpr int kResidueBlocks = Format<T>::kIsDouble ? 3 : 4;  // on a multiprocessor

// The data are first taken to be dense. If they are sparse, or fail the count, a second launch
// converts them again, for the proof.
template <class T, int Proving>
__global__ void __launch_bounds__(kLineThreads, kResidueBlocks<T>)
    matmul_ozaki_residues(const __grid_constant__ Plan<T> plan) {
  begin_step();
  if (Proving != 0 && plan.findings.flags->needs_proof == 0) return;
  const int patches = plan.padded_lines() / kLinesPerBlock * plan.k_blocks;
  const auto for_each_part = [&](auto visit) {
#pragma unroll 1
    for (auto patch = static_cast<int>(blockIdx.x); patch < patches;
         patch += static_cast<int>(gridDim.x)) {
      const LinePart<T> part(plan, patch);
      if (!visit(part, plan.tallies[Proving * plan.padded_lines() + part.number])) return;
    }
  };
  // A very long line does not fit in the registers of the running blocks, so it is read once for
  // its norm and again to convert it.
  const bool reads_twice = plan.k_blocks > static_cast<int>(gridDim.x / 2);
  if (reads_twice) {
    for_each_part([](const LinePart<T>& part, LineTally& tally) {
      add_to_norm(part, tally);
      return true;
    });
  }
  for_each_part([&](const LinePart<T>& part, LineTally& tally) {
    if (!reads_twice) add_to_norm(part, tally);
    return convert<Proving>(plan, part, tally);
  });
}

}  // namespace ozaki
