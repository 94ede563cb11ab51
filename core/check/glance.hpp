// The quick look that every timed launch gets: a few entries, read on the timed stream.
#pragma once

#include <algorithm>
#include <array>
#include <set>

#include "backends/device.hpp"
#include "check/verdict.hpp"
#include "support/random.hpp"

namespace gemmlab {

template <class T>
class Glance {
 public:
  explicit Glance(Device& device) : device_(device) {}

  // Returns the fault, if any. The last entries first: they are the last that a kernel writes, so
  // they show late work best.
  std::string at(const Product<T>& expected, const Region& result) {
    const RandomField random = RandomField::secret();
    const std::size_t rows = expected.a.rows;
    const std::size_t starts = expected.b.columns - count_for(expected) + 1;
    const std::string fault = compare(expected, result, rows - 1, starts - 1, true);
    return fault.empty()
               ? compare(expected, result, random.below(rows, 0), random.below(starts, 1), false)
               : fault;
  }

  // Adds what the glances know to a full check's finding.
  [[nodiscard]] Finding explained(Finding finding) const {
    if (!finding.fault.empty() && replayed_)
      finding.fault += "; C holds the answer to an earlier launch's inputs";
    return finding;
  }
  void forget_fault() { replayed_ = false; }

 private:
  using Entries = std::array<T, 4>;

  static std::size_t count_for(const Product<T>& expected) {
    return std::min(Entries().size(), expected.b.columns);
  }

  std::string compare(const Product<T>& expected, const Region& result, std::size_t row,
                      std::size_t first, bool remember) {
    Entries got{};
    device_.download(got.data(), result.start + row * result.pitch + first * sizeof(T),
                     count_for(expected) * sizeof(T));
    const std::string key(reinterpret_cast<const char*>(got.data()), sizeof got);
    for (std::size_t i = 0; i < count_for(expected); ++i) {
      if (expected.accepts(got[i], expected.entry(row, first + i))) continue;
      replayed_ = got != Entries{} && right_corners_.contains(key);
      return describe_entry(expected, row, first + i, got[i]);
    }
    if (remember) right_corners_.insert(key);
    return {};
  }

  Device& device_;
  std::set<std::string> right_corners_;
  bool replayed_ = false;
};

}  // namespace gemmlab
