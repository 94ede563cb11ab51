// The scheme's second step scales each line by a power of two, rounds its values to integers, and
// reduces them to one byte for each modulus.
#pragma once

#include "moduli.hpp"
#include "patch.hpp"

namespace ozaki {

template <int Words>
__device__ inline Integer<Words> integer_of(double scaled) {
  const auto words_of = [](long long integer) {
    return Integer<2>{static_cast<unsigned>(integer),
                      static_cast<unsigned>(integer >> 32) ^ 0x80000000U};
  };
  if constexpr (Words == 1) {
    return {static_cast<unsigned>(__double2loint(__dadd_rn(scaled, 0x1.8p52 + 0x1p31)))};
  } else if constexpr (Words == 2) {
    return words_of(__double2ll_rn(scaled));
  } else {
    const double whole = rint(scaled);
    const double high = floor(whole * 0x1p-32);
    const Integer<2> upper = words_of(__double2ll_rn(high));
    return {static_cast<unsigned>(fma(high, -0x1p32, whole)), upper[0], upper[1]};
  }
}

template <int Words, class T>
__device__ inline void convert(const Plan<T>& plan, const LinePart<T>& part, int shift,
                               int moduli) {
  const double scale = power_of_two(shift);
  const double odd_scale =
      gemmlab::kIsComplex<T> && plan.conjugates[plan.side_of(part.line)] ? -scale : scale;
  Integer<Words> integers[kValuesPerThread];
#pragma unroll
  for (int i = 0; i < kValuesPerThread; ++i)
    integers[i] = integer_of<Words>(part.values[i] * (i % 2 == 0 ? scale : odd_scale));
  auto* bytes = part.bytes_in(plan, 0, part.k_patch);
  const std::size_t plane_step = plan.plane_blocks() * (sizeof(tiles::ByteBlock) / sizeof *bytes);
#pragma unroll 1
  for (int l = 0; l < moduli; ++l, bytes += kParts<T> * plane_step) {
    const auto value = [&](int entry, int which) {
      return folded<Words>(integers[kParts<T> * entry + which], tables<T>().moduli[which][l]);
    };
    const auto residues = [&](auto of_entry) {
      return packed<LinePart<T>::kEntries>(
          [&](int i) { return remainder_of(of_entry(i), tables<T>().moduli[0][l]); });
    };
    if constexpr (gemmlab::kIsComplex<T>) {
      const unsigned keeps_positive = tables<T>().p[l] << 12;
      bytes[0] = residues([&](int i) { return value(i, 0) + value(i, 1); });
      bytes[plane_step] =
          residues([&](int i) { return value(i, 0) - value(i, 1) + keeps_positive; });
    } else {
      bytes[0] = residues([&](int i) { return value(i, 0); });
    }
  }
}

// Makes the residues that the survey has not. A line that only refused tiles use may get too few
// bits. Its residues are then never used.
template <class T>
__global__ void __launch_bounds__(kPatchThreads, kPatchBlocks<T>)
    matmul_ozaki_residues(const __grid_constant__ Plan<T> plan, Patches patches) {
  begin_step();
  const Findings& findings = *plan.findings;
  if (findings.needs_residues == 0) return;
  for_each_patch(patches, [&](int line, int k_patch) {
    const Findings::Side& side = findings.sides[plan.side_of(line)];
    if (side.is_usual && plan.surveyed[line].has_residues) return;
    const LinePart<T> part(plan, line, k_patch);
    const int shift = shift_for(plan.surveyed[line].sums, side.most_squared_norm);
    if (k_patch == 0 && part.place() == 0) plan.shifts[line] = shift;
    if (side.words == 1) return convert<1>(plan, part, shift, findings.moduli);
    if (side.words == 2) return convert<2>(plan, part, shift, findings.moduli);
    convert<kMostWordsOf<T>>(plan, part, shift, findings.moduli);
  });
}

// Makes the operands of the proof. A line of zeros has no error, so it gets the largest sizes.
template <class T>
__global__ void __launch_bounds__(kPatchThreads, kPatchBlocks<T>)
    matmul_ozaki_sizes(const __grid_constant__ Plan<T> plan, Patches patches) {
  begin_step();
  if (plan.findings->wants_proof == 0) return;
  for_each_patch(patches, [&](int line, int k_patch) {
    const LinePart<T> part(plan, line, k_patch);
    const double squared_norm = plan.surveyed[line].sums.squares;
    const double bytes_a_unit = proof_bytes_a_unit(plan.k) * rsqrt(squared_norm);
    const auto size_of = [&](int entry) {
      const double first = fabs(part.values[kParts<T> * entry] * bytes_a_unit);
      if constexpr (gemmlab::kIsComplex<T>) {
        const double second = fabs(part.values[2 * entry + 1] * bytes_a_unit);
        return plan.side_of(line) == 0 ? fmin(first, second) : first + second;
      } else {
        return first;
      }
    };
    *part.bytes_in(plan, plan.kProofPlane, k_patch / patches.stride) =
        packed<LinePart<T>::kEntries>([&](int i) {
          return squared_norm == 0 ? +kLargestSize
                                   : static_cast<unsigned>(fmin(size_of(i), 1.0 * kLargestSize));
        });
  });
}

}  // namespace ozaki
