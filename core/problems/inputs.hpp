// The data that kernels are given.
#pragma once

#include <span>

#include "problems/problem.hpp"

namespace gemmlab {

enum class Operand : std::uint8_t { kA, kB, kC };

// Fills `values`, which are the operand's entries as they lie in memory, without padding, and then
// a few more.
template <class T>
void fill_measured(std::span<T> values, Operand operand, const Task& task);

// Integers, sized so that every partial sum is exact in T. A few entries of A are as large as that
// allows, and have more digits than the next lower precision can hold.
template <class T>
void fill_exact(std::span<T> values, Operand operand, const Task& task);

// Integers from 1 to `limit` in size, of both signs.
template <class T>
void fill_integers(std::span<T> values, Operand operand, const Task& task, double limit);

// The integer that stands in for alpha or beta on exact data. 0 and 1 stay, since kernels take
// other paths for them.
double exact_scalar(double scalar);

}  // namespace gemmlab
