// Short names for the records of one chart.
#pragma once

#include <set>

#include "report/rates.hpp"

namespace gemmlab {

std::string shape_of(const StoredRecord& record);

// A label leaves out what all the records share, and `shared` says that once.
class Labels {
 public:
  explicit Labels(const Records& records);

  // Such as "100 × 64x64x64 bias=n".
  [[nodiscard]] std::string of_task(const StoredRecord& record) const;
  [[nodiscard]] std::string of_case(const StoredRecord& record) const;
  // "All have layout=rcr.", or nothing.
  [[nodiscard]] std::string shared() const;

 private:
  Strings shared_settings_;
  std::set<std::string> with_several_setups_;
  bool names_kernel_, names_type_;
};

}  // namespace gemmlab
