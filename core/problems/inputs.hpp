// The data that kernels are given.
#pragma once

#include <span>

#include "problems/problem.hpp"
#include "support/random.hpp"

namespace gemmlab {

enum class Operand : std::uint8_t { kA, kB, kC };
// Each operand has the branch of a random field with its number, and the bias has the next.
inline constexpr int kBranchOfBias = 3;

// `make` takes an entry's place in row-major order. So the matrix is the same in every layout, and
// so are the sums along its rows, on which exactness depends. A symmetric one mirrors its lower
// half.
template <class T, class Make>
void fill_with(std::span<T> values, Operand operand, const Task& task, Make make) {
  const GemmLayout layout = task.settings.layout;
  const bool by_columns = std::array{layout.a_by_columns, layout.b_by_columns,
                                     layout.c_by_columns}[static_cast<int>(operand)];
  const std::size_t rows = operand == Operand::kB ? task.k : task.m;
  const std::size_t columns = operand == Operand::kA ? task.k : task.n;
  const std::size_t size = rows * columns;
  const bool is_symmetric = task.settings.symmetric && operand != Operand::kC;
  parallel_for(values.size(), 2, [&](std::size_t begin, std::size_t end) {
    for (std::size_t at = begin; at < end; ++at) {
      const bool is_turned = is_symmetric ? at % size / rows < at % rows : by_columns;
      const std::size_t within = is_turned ? at % size : 0;
      values[at] = static_cast<T>(
          make(at - within + (is_turned ? within % rows * columns + within / rows : 0)));
    }
  });
}

// Fills `values` with the data that the setting `inputs` asks for. They are the operand's entries
// as they lie in memory, without padding.
template <class T>
void fill_measured(std::span<T> values, Operand operand, const Task& task);

// Integers, sized so that every partial sum is exact in T. A few entries of A and of B are as
// large as that allows, and have more digits than the next lower precision can hold.
template <class T>
void fill_exact(std::span<T> values, Operand operand, const Task& task);

// Integers from 1 to `limit` in size, of both signs.
template <class T>
void fill_integers(std::span<T> values, Operand operand, const Task& task, double limit);

// The integer that stands in for alpha or beta, at the given size. 0 and 1 stay, since kernels take
// other paths for them.
double exact_scalar(double scalar, double size);
// A kernel may divide beta by alpha, so alpha is a power of two, which keeps the quotient exact.
inline constexpr double kExactAlpha = 2, kExactBeta = 3;

// Throws Declined if no data would keep the results within the range of C.
void require_room_in_c(const Task& task);

// A power of two that nearly all measured entries of an 8-bit A and B stay under.
double usual_peak(const Task& task);
// Whether the signs in the measured data are random.
bool has_random_signs(const Task& task);
// How the launches' inputs differ, for the measured data of an operand of this type.
Variation variation_for(ElementType type, Operand operand, const Task& task);

}  // namespace gemmlab
