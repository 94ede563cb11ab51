#pragma once
#include "tiling.hpp"
namespace wgmma {
struct Wanted { int rows = 0, columns = 0, shares = 0, parts = 0; };
inline Tiling choose_tiling(const gemmlab::LayoutShape& s, int, const Wanted&) { return s.m * s.n > 1000000 ? Tiling{0, Shares::kB, 1} : Tiling{5, Shares::kA, 2}; }
}
