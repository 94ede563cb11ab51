#pragma once

#include <map>

#include "report/rates.hpp"

namespace gemmlab {

// A kernel keeps its colour from chart to chart, and shares it with no other.
class Palette {
 public:
  explicit Palette(const Records& records);
  [[nodiscard]] std::string colour_of(const StoredRecord& record) const;

 private:
  std::map<std::string, std::size_t> kernel_numbers_;
};

}  // namespace gemmlab
