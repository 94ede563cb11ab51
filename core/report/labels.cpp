#include "report/labels.hpp"

#include <spdlog/fmt/fmt.h>

namespace gemmlab {

std::string shape_of(const StoredRecord& record) {
  const auto [m, n, k] = record.sizes;
  return (record.batch_count > 1 ? fmt::format("{:.0f} × ", record.batch_count) : "") +
         fmt::format("{:.0f}x{:.0f}x{:.0f}", m, n, k);
}

Labels::Labels(const Records& records)
    : shared_settings_(records.front()->settings),
      names_type_(grouped(records, &StoredRecord::dtype).size() > 1) {
  const auto kernels = grouped(records, &StoredRecord::variant);
  for (const auto& [variant, own] : kernels) {
    if (grouped(own, &StoredRecord::params).size() > 1) with_several_setups_.insert(variant);
  }
  names_kernel_ = kernels.size() > 1 || !with_several_setups_.empty();
  for (const StoredRecord* record : records)
    std::erase_if(shared_settings_,
                  [&](const std::string& pair) { return !contains(record->settings, pair); });
}

std::string Labels::of_task(const StoredRecord& record) const {
  std::string label = (names_type_ ? record.dtype + " " : "") + shape_of(record);
  for (const std::string& pair : record.settings) {
    if (!contains(shared_settings_, pair)) label += " " + pair;
  }
  return label;
}

std::string Labels::of_case(const StoredRecord& record) const {
  if (!names_kernel_) return of_task(record);
  return (with_several_setups_.contains(record.variant) ? record.kernel_name() : record.variant) +
         " " + of_task(record);
}

std::string Labels::shared() const {
  return shared_settings_.empty() ? "" : "All have " + listed(shared_settings_) + ".";
}

}  // namespace gemmlab
