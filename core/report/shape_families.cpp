#include "report/shape_families.hpp"

#include <spdlog/fmt/fmt.h>

#include <map>

#include "support/text.hpp"

namespace gemmlab {
namespace {

constexpr std::array kSideNames{"m", "n", "k", "batch_count"};
constexpr std::size_t kCount = 3;

ShapeFamily largest_family(const std::set<Sides>& shapes) {
  std::map<Sides, std::set<Sides>> by_fixed_sides;
  for (const Sides& shape : shapes) {
    for (unsigned varying = 1; varying <= 1U << kCount; ++varying) {
      Sides fixed = shape;
      std::set<double> sizes;
      for (std::size_t side = 0; side < kSideNames.size(); ++side) {
        if ((varying >> side & 1) != 0) sizes.insert(std::exchange(fixed[side], 0));
      }
      if (sizes.size() == 1) by_fixed_sides[fixed].insert(shape);
    }
  }
  auto& [fixed, members] = *std::ranges::max_element(
      by_fixed_sides, {}, [](const auto& family) { return family.second.size(); });
  return {fixed, std::move(members)};
}

}  // namespace

double ShapeFamily::size_of(const Sides& shape) const {
  return shape[std::ranges::find(fixed, 0) - fixed.begin()];
}

std::string ShapeFamily::varying_sides() const {
  Strings names;
  for (std::size_t side = 0; side < kSideNames.size(); ++side) {
    if (fixed[side] == 0) names.emplace_back(kSideNames[side]);
  }
  return joined(names, " = ");
}

std::string ShapeFamily::fixed_sides() const {
  Strings sizes;
  for (std::size_t side = 0; side < kSideNames.size(); ++side) {
    if (fixed[side] > (side == kCount ? 1 : 0))
      sizes.push_back(fmt::format("{} = {:.0f}", kSideNames[side], fixed[side]));
  }
  return joined(sizes);
}

std::vector<ShapeFamily> take_families(std::set<Sides>& shapes, std::size_t most) {
  // Among many shapes, two may share their other sides by chance.
  const std::size_t fewest = shapes.size() == 2 ? 2 : 3;
  std::vector<ShapeFamily> families;
  while (shapes.size() >= fewest && families.size() < most) {
    ShapeFamily family = largest_family(shapes);
    if (family.shapes.size() < fewest) break;
    for (const Sides& shape : family.shapes) shapes.erase(shape);
    families.push_back(std::move(family));
  }
  return families;
}

}  // namespace gemmlab
