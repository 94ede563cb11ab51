// A glance is the quick check that every timed launch gets. It reads a few entries of the result on
// the timed stream, and compares them with their expected values.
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
  // `is_transposed` says that each row of the result in memory is a column of the product.
  explicit Glance(Device& device, bool is_transposed = false)
      : device_(device), is_transposed_(is_transposed) {}

  // Checks the last entries of the result and a few at a random place, and returns the fault, if
  // any. The last entries are read first, because a kernel usually writes them last, so they best
  // show work that is still running.
  std::string at(const Product<T>& expected, const Region& result) {
    const RandomField random = RandomField::secret();
    const std::size_t starts =
        result.width / expected.type_of_c.bytes() - count_in(expected, result) + 1;
    const std::string fault = compare(expected, result, result.rows - 1, starts - 1, true);
    return fault.empty() ? compare(expected, result, random.below(result.rows, 0),
                                   random.below(starts, 1), false)
                         : fault;
  }

  // Adds a cause to the finding of a full check, if a failed glance saw the answer to an earlier
  // launch.
  [[nodiscard]] Finding explained(Finding finding) const {
    if (!finding.fault.empty() && replayed_)
      finding.fault += "; C holds the answer to an earlier launch's inputs";
    return finding;
  }
  void forget_fault() { replayed_ = false; }

 private:
  using Entries = std::array<T, 4>;

  static std::size_t count_in(const Product<T>& expected, const Region& result) {
    return std::min(Entries().size(), result.width / expected.type_of_c.bytes());
  }

  std::string compare(const Product<T>& expected, const Region& result, std::size_t line,
                      std::size_t first, bool remember) {
    const std::size_t count = count_in(expected, result);
    const std::size_t entry_bytes = expected.type_of_c.bytes();
    std::array<std::byte, sizeof(Entries)> bytes{};
    device_.download(bytes.data(), result.start + line * result.pitch + first * entry_bytes,
                     count * entry_bytes);
    Entries got{};
    decode(bytes.data(), expected.type_of_c, std::span<T>(got));
    const std::string key(reinterpret_cast<const char*>(got.data()), sizeof got);
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t row = is_transposed_ ? first + i : line;
      const std::size_t column = is_transposed_ ? line : first + i;
      if (expected.accepts(got[i], expected.entry(row, column))) continue;
      replayed_ = got != Entries{} && right_corners_.contains(key);
      return describe_entry(expected, row, column, got[i]);
    }
    if (remember) right_corners_.insert(key);
    return {};
  }

  Device& device_;
  bool is_transposed_;
  // The bytes of the last entries of each earlier result in which they were right.
  std::set<std::string> right_corners_;
  bool replayed_ = false;
};

}  // namespace gemmlab
