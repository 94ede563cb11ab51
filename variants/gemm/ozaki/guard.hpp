// What the data must be like for the INT8 route to meet the verdict's bound.
//
// Row i of A is scaled by 2^s and column j of B by 2^t, to norms of at most R, and both are rounded
// to integers. Everything after that is exact, but for the last roundings. Zeros stay exact. So if
// the row or the column has only z values that are not 0, the error of the entry is at most
//     E(z) = sqrt(z) R + z / 4
// in scaled units. A plain sum of those z terms may be off by (z + 2) u |a|.|b|, and the last
// roundings, alpha and beta take 5u of that. So the guard must show that
//     E(z) <= (z - 3) u |a|.|b|,
// for which it needs a lower bound on |a|.|b|. There are two ways to get such a bound.
#pragma once

#include <cmath>
#include <limits>

namespace ozaki {

inline constexpr double kRoundingMargin = 1 + 0x1p-10;

template <class T>
inline constexpr double kUnitRoundoff = std::numeric_limits<T>::epsilon() / 2;

// DENSE DATA need only a count for each line. If at most k / 3 values of the row are under a level
// L in size, and the same holds for the column, then at least k / 3 terms have both factors over
// it, and |a|.|b| >= (k / 3) L^2.
template <class T>
double dense_level(double most_squared_norm, double k) {
  const double error = std::sqrt(k * most_squared_norm) + k / 4;
  return std::sqrt(error / ((k - 3) * kUnitRoundoff<T> * k / 3)) * kRoundingMargin;
}

constexpr int most_small_values(int k) { return k / 3; }

// OTHER DATA, such as sparse ones, take one more INT8 product, the proof. Each value's size is
// rounded down to a byte, in units of R / (32 sqrt(z)) for its own line's z. If the product of
// those is S, then |a|.|b| >= S R^2 / (1024 sqrt(z k)). A tile of C with too small an S goes to the
// native kernel.
constexpr bool is_sparse(int nonzeros, int k) { return nonzeros > 0 && nonzeros < k - k / 8; }

inline constexpr double kSizesInRootMeanSquare = 32;
inline constexpr int kLargestSize = 127;
// A line with fewer nonzeros fails the proof, because a plain sum of so few terms is almost exact
// and leaves no room for error.
inline constexpr int kFewestNonzeros = 16;

template <class T>
int least_proof(double most_squared_norm, double k) {
  constexpr double kWorstShare = kFewestNonzeros / (kFewestNonzeros - 3.0);
  return static_cast<int>(std::ceil(kSizesInRootMeanSquare * kSizesInRootMeanSquare * kWorstShare *
                                    kRoundingMargin * std::sqrt(k / most_squared_norm) /
                                    kUnitRoundoff<T>));
}

// Outside this range the squares of a line, or the factors that undo its scaling, could overflow or
// underflow. NaN and infinity fail it too.
constexpr bool is_usable(double squared_norm) {
  return squared_norm > 0x1p-900 && squared_norm < 0x1p1000;
}

}  // namespace ozaki
