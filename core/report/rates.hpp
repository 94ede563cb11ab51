// What a chart shows of a record's speed, and in which unit.
#pragma once

#include "results/stored.hpp"

namespace gemmlab {

using Records = std::vector<const StoredRecord*>;

struct Rate {
  std::string unit;
  double (*unscaled)(const StoredRecord&);
  double scale = 1;

  // 0 if the record has none.
  [[nodiscard]] double of(const StoredRecord& record) const { return unscaled(record) * scale; }
};

// GFLOP/s or GOP/s; GB/s for a problem that only moves data; or the use of a modelled core's FPU.
Rate own_rate(const StoredRecord& record);
// That of records of one problem and type, in a unit that keeps the numbers short.
Rate common_rate(const Records& records);
// GB/s, also for a gemm, which must move each of its matrices once.
Rate memory_rate();

// For each byte that a gemm must move. 0 for another problem.
double operations_a_byte(const StoredRecord& record);

// Each kernel's fastest record, in the order in which the kernels first appear.
Records best_of_each_kernel(const Records& records);

}  // namespace gemmlab
