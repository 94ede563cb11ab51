// The quick check of every entry that each timed launch gets. It points at the likeliest fault, and
// the verdict then decides.
#pragma once

#include <span>

#include "backends/device.hpp"
#include "check/guarded_matrix.hpp"

namespace gemmlab {

// The entries of the result that fit the inputs least well. They are neighbours in one line.
struct Suspect {
  double error = 0;  // over the size of the entries
  std::size_t block = 0, line = 0, first = 0, count = 0;
  bool is_in_column = false;
};

// For a device that has no passes of its own.
Passes& host_passes();

class Scanner {
 public:
  explicit Scanner(Device& device) : device_(device) {}

  // Memory that a scan can read.
  [[nodiscard]] DeviceMemory allocate(std::size_t bytes) const;
  // Returns a lasting copy of the numbers, which a scan can read.
  template <class Numbers>
  auto keep(const Numbers& numbers) {
    return static_cast<decltype(std::data(numbers))>(keep_bytes(std::as_bytes(std::span(numbers))));
  }

  // Fills `sums`, on the host, with two numbers for each entry of A B, row by row: the entry, and
  // the sum of the sizes of its terms.
  void multiply(Scan scan, void* sums);
  // `scan` describes the product, and `result` holds its C. A scan leaves `skipped_rows` of that
  // matrix out.
  Suspect run(Scan scan, const GuardedMatrix& result, std::size_t skipped_rows = 0);

 private:
  const void* keep_bytes(std::span<const std::byte> bytes);

  Device& device_;
  std::vector<DeviceMemory> kept_;
  DeviceMemory sums_of_a_, sums_of_b_, products_, image_;
};

}  // namespace gemmlab
