#include "problems/gemm/cancelling_terms.hpp"

#include <numeric>

namespace gemmlab {
namespace {

// Every 8-bit type holds the integers up to this one.
constexpr int kLargestInBytes = 8;
// The sum of this many terms of a ramp is still exact in a float.
constexpr std::size_t kLongestRamp = 1 << 16;

// Returns an integer of either sign, from `least` to `most` in size.
double integer_from(std::uint64_t bits, int least, int most) {
  const auto size = static_cast<double>(least + ((bits >> 32) * (most - least + 1) >> 32));
  return bits % 2 == 0 ? size : -size;
}

}  // namespace

CancellingTerms::CancellingTerms(const Task& task, unsigned round, bool is_ramp)
    : task_(task),
      random_(RandomField(task.seed).branch(task.k).branch(round)),
      ranks_(task.k),
      is_ramp_(is_ramp),
      has_full_sums_(task.settings.precision.digits == 0),
      has_wide_c_(!task.dtype_of_c().has_wider_sums() && !task.settings.has_activation()),
      // Short entries need many terms to make a result that shows a rounding to 16 bits.
      singles_(std::min(task.k, (is_ramp && has_wide_c_ ? 64 : 4) - task.k % 2)),
      unit_(task.settings.has_activation() ? (has_full_sums_ ? 0x1p-5 : 0x1p-3) : 1) {
  std::iota(ranks_.begin(), ranks_.end(), 0);
  shuffle(ranks_, random_);
  if (is_ramp) pair_the_halves();
  if (has_full_sums_) {
    // Partial sums then come to about 4000. That is more than FP16 holds exactly, but far below its
    // largest value.
    largest_ = std::max(1, static_cast<int>(std::sqrt(0x1p14 / std::sqrt(task.k))));
    if (task.dtype.is_8_bit()) largest_ = std::min(largest_, kLargestInBytes);
    return;
  }
  // At a lower precision the pairs are ±1, and so few that no partial sum needs more digits than
  // that precision has.
  constexpr int kSinglesAndOldC = 32;
  const double room = std::ldexp(1.0, task.settings.precision.digits) - kSinglesAndOldC;
  const double most_pairs = std::max(room, std::pow(room / kRareFactor, 2));
  thinning_ = static_cast<std::size_t>(std::ceil(task.k / 2.0 / most_pairs));
}

void CancellingTerms::pair_the_halves() {
  const auto is_first_of_pair = [&](int rank) {
    return rank >= singles_ && (rank - singles_) % 2 == 0;
  };
  std::ranges::stable_partition(ranks_, is_first_of_pair);
}

// 128 of their products add up to just under 2^14, so each run that is promoted to f32 is exact.
// e5m2 cannot hold 9 and 11.
double CancellingTerms::ramp_entry(std::uint64_t bits) const {
  const int least = task_.dtype.digits() > 3 ? 9 : 5;
  return std::fabs(integer_from(bits, least, least + 2));
}

double CancellingTerms::bias(std::size_t at) const {
  return unit_ * integer_from(random_.branch(kBranchOfBias).bits(at), 1, has_full_sums_ ? 16 : 4);
}

// With alpha = 2 and beta = 3, no 16-bit result is larger than 2 (4 * 12 + 47) + 3 * 16 = 238, or
// 254 with a bias.
double CancellingTerms::value(Operand operand, std::size_t at) const {
  const RandomField random = random_.branch(static_cast<int>(operand));
  // C's entries are even, since a kernel may start its sums at beta / alpha times C.
  if (operand == Operand::kC) return 2 * integer_from(random.bits(at), 1, has_full_sums_ ? 8 : 2);
  const bool is_a = operand == Operand::kA;
  const std::size_t line = is_a ? at / task_.k : at / task_.n / task_.k * task_.n + at % task_.n;
  const int rank = ranks_[is_a ? at % task_.k : at / task_.n % task_.k] - singles_;
  // For a wide C the unpaired terms are large, so that a result which was rounded to 16 bits shows.
  const bool has_bytes = task_.dtype.is_8_bit();
  const int largest_single = !has_full_sums_ ? 2 : has_wide_c_ && !has_bytes ? 64 : is_a ? 4 : 3;
  if (rank < 0 && is_ramp_ && has_wide_c_) return ramp_entry(random.bits(at));
  if (rank < 0) return integer_from(random.bits(at), 1, largest_single);

  const std::size_t pair = rank / 2;
  const bool is_negated = !is_a && rank % 2 == 1;
  const std::uint64_t bits = random.branch(0).bits(line * task_.k + pair);
  if (is_ramp_) return pair >= kLongestRamp ? 0 : is_negated ? -ramp_entry(bits) : ramp_entry(bits);
  // One pair nearly cancels, and its products have more digits than 16 bits can hold.
  if (pair == 0 && has_full_sums_ && !has_bytes) {
    const double entry = is_a ? integer_from(bits, 33, 47) : integer_from(bits, 129, 255);
    return is_negated ? 1 - entry : entry;
  }
  if (is_a && thinning_ > 1 && (pair + line) % thinning_ != 0) return 0;
  const double entry = integer_from(bits, 1, largest_);
  return is_negated ? -entry : entry;
}

}  // namespace gemmlab
