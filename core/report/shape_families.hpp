// Which shapes may share a line in a chart.
#pragma once

#include <array>
#include <set>
#include <string>
#include <vector>

namespace gemmlab {

using Sides = std::array<double, 4>;  // m, n, k, and the count of a batch

// Shapes in which one size varies. One, two or all three of their sides have that size, and the
// other sides are the same in all of them. Or they differ only in the count.
struct ShapeFamily {
  Sides fixed;  // 0 for a side that varies
  std::set<Sides> shapes;

  [[nodiscard]] double size_of(const Sides& shape) const;
  // Such as "m = n" and "k = 512".
  [[nodiscard]] std::string varying_sides() const;
  [[nodiscard]] std::string fixed_sides() const;
};

// The largest first. Shapes that belong to none are left in `shapes`.
std::vector<ShapeFamily> take_families(std::set<Sides>& shapes, std::size_t most);

}  // namespace gemmlab
