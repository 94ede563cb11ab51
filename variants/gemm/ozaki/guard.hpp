// How many bits the INT8 route must keep of A and B to meet the verdict's bound.
//
// A *line* is a row a of A or a column b of B. Count in units in which both have a norm of 1.
// "Keeping x bits" scales a line by a power of two to a norm between 2^(x - 1) and 2^x, and rounds
// it to integers. Everything after that is exact, but for the last roundings. So the rounding of a
// changes the entry a.b by at most 2^-x |b|_1, where |b|_1 is the sum of the sizes in b. It changes
// nothing if x is enough to hold every digit of a, as it is for small integers.
//
// If a or b has only z values that are not 0, a plain sum may be off by (z + 2) u |a|.|b|. The last
// roundings, alpha and beta take 5u of that. Each operand gets half of the rest, so it needs
//     2^x >= 2 |b|_1 / ((z - 3) u |a|.|b|).
// That takes a lower bound on |a|.|b|, and there are two ways to get one.
//
// A complex line counts as its 2k parts, since each part of an entry is a real sum of those. The
// two sums pair the same values in different ways, and both bounds hold for either pairing. So the
// guard asks for more bits if one part is far smaller than the other.
#pragma once

#include <bit>
#include <cmath>
#include <gemmlab/elements.hpp>
#include <gemmlab/runtime.hpp>
#include <limits>

namespace ozaki {

// Bits are counted in 64ths, since a sum of moduli gives no whole number of them.
inline constexpr int kBit = 64;
inline constexpr int kTooManyBits = 1000 * kBit;

// What one pass over a line finds. No member depends on a scale that is chosen beforehand.
struct alignas(16) LineSums {
  // Sizes are taken times 2^54, which makes subnormal ones normal.
  static constexpr int kLift = 54, kBias = 1023 + kLift;

  double squares = 0, sizes = 0;
  // The high word of a double is a lower bound on its logarithm, in units of 2^-20 and with a bias.
  std::int64_t logarithms = 0;
  int nonzeros = 0;
  int lowest_digit = INT32_MAX;  // its high word

  __host__ __device__ void add(double value) {
    const double size = std::fabs(value) * 0x1p54;
    const auto bits = std::bit_cast<std::uint64_t>(size);
    // The extra bit keeps the exponent out of it when the value is a power of two.
    const std::uint64_t marked = bits | std::uint64_t{1} << 51;
    const double digit =
        std::bit_cast<double>(marked) - std::bit_cast<double>(marked & (marked - 1));
    squares = std::fma(value, value, squares);
    sizes += size;
    logarithms += high_word(size);
    const int digit_word = static_cast<int>(high_word(digit));
    nonzeros += static_cast<int>(std::min(high_word(size), 1U));
    lowest_digit = std::min(lowest_digit, high_word(size) != 0 ? digit_word : INT32_MAX);
  }

  __host__ __device__ void add(const LineSums& other) {
    squares += other.squares;
    sizes += other.sizes;
    logarithms += other.logarithms;
    nonzeros += other.nonzeros;
    lowest_digit = std::min(lowest_digit, other.lowest_digit);
  }

  // Outside this range the squares, or the factors that undo the scaling, could overflow or
  // underflow. NaN and infinity fail it too.
  [[nodiscard]] __host__ __device__ bool is_usable() const {
    return squares > 0x1p-900 && squares < 0x1p1000;
  }

  // These two are quick, and up to 0.05 too low. They are for a line that is usable.
  [[nodiscard]] __host__ __device__ float rough_exact_bits() const {
    return rough_norm() - static_cast<float>(lowest_digit >> 20);
  }
  [[nodiscard]] __host__ __device__ float rough_gap_a_value() const {
    const auto z = static_cast<float>(nonzeros);
    return rough_norm() - std::log2(z) / 2 - static_cast<float>(logarithms) * 0x1p-20F / z;
  }

 private:
  [[nodiscard]] __host__ __device__ float rough_norm() const {
    return (static_cast<float>(high_word(squares)) * 0x1p-20F - 1023) / 2 + kBias;
  }
  __host__ __device__ static unsigned high_word(double value) {
    return static_cast<unsigned>(std::bit_cast<std::uint64_t>(value) >> 32);
  }
};

// The worst of each property over some lines. Lines of zeros have no error, and do not count.
struct Extremes {
  int fewest_nonzeros = INT32_MAX, most_nonzeros = 0;
  float least_sizes = INFINITY, most_sizes = 0;  // |a|_1
  // The sum of log2(r / size) over the values that are not 0, where r is their root mean square.
  float most_gap = 0;
  float exact_bits = 0;  // they hold every digit. It is infinite if a line is not usable

  __host__ __device__ static Extremes of(const LineSums& line) {
    if (line.nonzeros == 0) return {};
    if (!line.is_usable()) return {.exact_bits = INFINITY};
    // The norm's exponent is taken out exactly, so a scaled line gets the very same numbers.
    const int exponent = std::ilogb(line.squares) >> 1;
    const double rest = std::ldexp(line.squares, -2 * exponent);
    const int biased = exponent + LineSums::kBias;
    const double z = line.nonzeros;
    const auto logarithms = line.logarithms - line.nonzeros * (std::int64_t{biased} << 20);
    const auto sizes =
        static_cast<float>(std::ldexp(line.sizes, -exponent - LineSums::kLift) / std::sqrt(rest));
    const float half_log = std::log2(static_cast<float>(rest)) / 2;
    const double log_of_rms = half_log - std::log2(static_cast<float>(z)) / 2.0;
    // The last term covers the errors of the two logarithms, and keeps the gap positive.
    const double gap = z * log_of_rms - static_cast<double>(logarithms) * 0x1p-20 + z * 0x1p-16;
    return {
        line.nonzeros, line.nonzeros,           sizes,
        sizes,         static_cast<float>(gap), half_log + (biased - (line.lowest_digit >> 20))};
  }

  __host__ __device__ void add(const Extremes& other) {
    fewest_nonzeros = std::min(fewest_nonzeros, other.fewest_nonzeros);
    most_nonzeros = std::max(most_nonzeros, other.most_nonzeros);
    least_sizes = std::min(least_sizes, other.least_sizes);
    most_sizes = std::max(most_sizes, other.most_sizes);
    most_gap = std::max(most_gap, other.most_gap);
    exact_bits = std::max(exact_bits, other.exact_bits);
  }
};

// THE FIRST WAY costs nothing more. At least t = z_a + z_b - k terms have two factors that are not
// 0, and their sum is at least t times their geometric mean. That follows from each line's gap, as
// the d values of a line that are left out have a geometric mean of at most 1 / sqrt(d). This
// returns log2 of the bound.
__host__ __device__ inline float bound_by_means(const Extremes& a, const Extremes& b, int k) {
  const auto terms = static_cast<float>(a.fewest_nonzeros - (k - b.fewest_nonzeros));
  if (terms <= 0) return -INFINITY;
  const auto mean_logarithm = [&](const Extremes& line) {
    const auto z = static_cast<float>(line.most_nonzeros);
    const float left_out = (z - terms) / terms;
    const float for_those = left_out > 0 ? left_out * std::log1p(1 / left_out) * 1.4427F : 0;
    return -line.most_gap / terms - (std::log2(z) + for_those) / 2;
  };
  return std::log2(terms) + mean_logarithm(a) + mean_logarithm(b);
}

// THE SECOND WAY, for sparse data, is one more INT8 product: the proof. Each size is rounded down
// to a byte, in these units, and the product of the bytes is at most that of the sizes. For
// complex lines it multiplies the smaller part of a by the sum of both parts of b.
__host__ __device__ inline double proof_bytes_a_unit(int k) { return 64 * std::sqrt(1.0 * k); }
inline constexpr unsigned kLargestSize = 255;

__host__ __device__ inline float bound_by_proof(unsigned least_sum, int k) {
  return std::log2(static_cast<float>(least_sum) / (64.0F * 64.0F * static_cast<float>(k)));
}

// What a proof over one patch in `stride` can be hoped to give. |a|_1 squared counts the
// values that carry a line. If too few of those of a and b can be expected to meet, some sum will
// be 0.
__host__ __device__ inline float hope_for_proof(const Extremes& a, const Extremes& b, int k,
                                                int stride) {
  constexpr float kFewestMeetings = 8;
  const float both = a.least_sizes * b.least_sizes;
  const float expected = both / static_cast<float>(k) / static_cast<float>(stride);
  return both * expected >= kFewestMeetings ? std::log2(expected) : -INFINITY;
}

struct Bits {
  int a = 0, b = 0;
};

// `bound` is log2 of a lower bound on |a|.|b|. A line that is rounded keeps at least `usual` bits,
// which are 26 or more, so that its typical error is no larger than a plain sum's.
template <class T>
__host__ __device__ Bits bits_needed(const Extremes& a, const Extremes& b, int k, float bound,
                                     int usual) {
  if (std::isinf(a.exact_bits + b.exact_bits)) return {kTooManyBits, kTooManyBits};
  if (a.most_nonzeros == 0 || b.most_nonzeros == 0) return {};
  const int z = std::min(a.fewest_nonzeros, b.fewest_nonzeros);
  const float allowed = std::log2(static_cast<float>(std::max(0, z - 3))) + bound -
                        static_cast<float>(std::numeric_limits<gemmlab::PartOf<T>>::digits);
  // The 64th that is added covers the roundings in this file.
  const auto counted = [](float bits) {
    return static_cast<int>(std::min<float>(std::ceil(bits * kBit) + 1, 1.0F * kTooManyBits));
  };
  const auto for_line = [&](const Extremes& own, const Extremes& other) {
    const float rounded_sizes = other.most_sizes + static_cast<float>(k) * 0x1p-26F;
    return std::min(counted(own.exact_bits),
                    std::max(usual, counted(1 + std::log2(rounded_sizes) - allowed)));
  };
  return {for_line(a, b), for_line(b, a)};
}

// Lines of which any two need just the usual bits, so that a product of only such lines needs no
// decision. They have few zeros, and sizes that are close to their root mean square.
struct UsualLines {
  int bits, fewest_nonzeros;
  float widest_gap;  // for each value. Normal data have 1, and no line has under -0.05

  template <class T>
  static UsualLines of(int k, int bits) {
    const int fewest = k - k / 8;
    const auto length = static_cast<float>(k);
    for (int tenths = 17; tenths > 0; --tenths) {
      const float gap = static_cast<float>(tenths) / 10;
      const Extremes worst{fewest, k, 1, std::sqrt(length), (gap + 0.06F) * length, 1e4};
      if (bits_needed<T>(worst, worst, k, bound_by_means(worst, worst, k), bits).a <= bits)
        return {bits, fewest, gap};
    }
    return {bits, fewest, -1};
  }

  // A line with few digits is left out, as fewer moduli may hold it.
  [[nodiscard]] __host__ __device__ bool include(const LineSums& line) const {
    return line.nonzeros == 0 ||
           (line.nonzeros >= fewest_nonzeros && line.is_usable() &&
            line.rough_gap_a_value() < widest_gap &&
            line.rough_exact_bits() * kBit > static_cast<float>(bits - 3 * kBit));
  }
};

__host__ __device__ inline double most_squared_norm(int bits) {
  return std::exp2(2.0 * bits / kBit);
}

// Returns the largest shift that keeps a line's squared norm within the limit.
__host__ __device__ inline int shift_for(const LineSums& line, double most_squared_norm) {
  if (!line.is_usable()) return 0;
  // Subtracting the bits of two positive doubles and shifting by 52 gives log2 of their ratio,
  // rounded down. One more bit halves it, because the norms are squared.
  return static_cast<int>((std::bit_cast<std::int64_t>(most_squared_norm) -
                           std::bit_cast<std::int64_t>(line.squares)) >>
                          53);
}

}  // namespace ozaki
