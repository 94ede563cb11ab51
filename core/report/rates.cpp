#include "report/rates.hpp"

namespace gemmlab {

Rate own_rate(const StoredRecord& record) {
  if (record.modelled)
    return {"% FPU use", [](const StoredRecord& one) -> double { return one.fpu_use; }, 100};
  if (record.gflops == 0 && record.gbs > 0) return memory_rate();
  const std::optional<ElementType> type = ElementType::named(record.dtype);
  return {type && type->is_integer() ? "GOP/s" : "GFLOP/s",
          [](const StoredRecord& one) -> double { return one.gflops; }};
}

Rate common_rate(const Records& records) {
  const StoredRecord& fastest = **std::ranges::max_element(records, {}, &StoredRecord::gflops);
  Rate rate = own_rate(fastest);
  if (fastest.gflops >= 1000) rate = {"T" + rate.unit.substr(1), rate.unscaled, 1e-3};
  return rate;
}

Rate memory_rate() {
  return {"GB/s", [](const StoredRecord& record) {
            const double intensity = operations_a_byte(record);
            return record.gbs > 0 || intensity == 0 ? double{record.gbs}
                                                    : record.gflops / intensity;
          }};
}

double operations_a_byte(const StoredRecord& record) {
  const std::optional<ElementType> type = ElementType::named(record.dtype);
  if (record.problem != kUsualProblem || !type) return 0;
  const auto [m, n, k] = record.sizes;
  const auto bytes = static_cast<double>(type->bytes());
  const auto bytes_of_c =
      static_cast<double>(ElementType::named(record.dtype_of_c).value_or(*type).bytes());
  return (type->is_complex() ? 8 : 2) * m * n * k /
         ((m + n) * k * bytes + m * n * bytes_of_c * (record.reads_c ? 2 : 1));
}

Records best_of_each_kernel(const Records& records) {
  Records best;
  std::map<std::string_view, std::size_t> place_of;
  for (const StoredRecord* record : records) {
    const auto [place, is_new] = place_of.try_emplace(record->variant, best.size());
    if (is_new) best.push_back(record);
    const Rate rate = own_rate(*record);
    if (rate.of(*record) > rate.of(*best[place->second])) best[place->second] = record;
  }
  return best;
}

}  // namespace gemmlab
