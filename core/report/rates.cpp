#include "report/rates.hpp"

namespace gemmlab {

std::string panel_title(const StoredRecord& record) {
  return record.problem + " in " + record.dtype + (record.modelled ? ", on a model" : "");
}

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

Rate energy_rate(const StoredRecord& record) {
  const Rate speed = own_rate(record);
  // A problem that only moves data has no `gflop_per_joule`.
  const auto work_for_a_joule = [](const StoredRecord& one) -> double {
    if (one.gflop_per_joule > 0 || one.energy_j <= 0) return one.gflop_per_joule;
    return one.gbs * one.median_ms / 1e3 / one.energy_j;
  };
  return {replaced(speed.unit, "/s", "/J"), work_for_a_joule, 1, false};
}

Records with_a_rate(Records records) {
  std::erase_if(records, [](const StoredRecord* one) {
    return one->samples_ms.empty() || std::ranges::min(one->sizes) < 1 ||
           own_rate(*one).of(*one) <= 0;
  });
  return records;
}

double operations_a_byte(const StoredRecord& record) {
  const std::optional<ElementType> type = ElementType::named(record.dtype);
  if (record.problem != kUsualProblem || !type) return 0;
  if (record.gbs > 0) return record.gflops / record.gbs;  // a batch, which may share an operand
  const auto [m, n, k] = record.sizes;
  const auto bytes = static_cast<double>(type->bytes());
  const auto bytes_of_c =
      static_cast<double>(ElementType::named(record.dtype_of_c).value_or(*type).bytes());
  return (type->is_complex() ? 8 : 2) * m * n * k /
         ((m + n) * k * bytes + m * n * bytes_of_c * (record.reads_c ? 2 : 1));
}

const StoredRecord* best_of(const Records& records, const Rate& rate) {
  return std::ranges::max(records, {}, [&](const StoredRecord* one) { return rate.of(*one); });
}

Records best_of_each_kernel(const Records& records, const Rate& rate) {
  Records best;
  for (const auto& [variant, own] : grouped(records, &StoredRecord::variant))
    best.push_back(best_of(own, rate));
  return best;
}

std::optional<Ratios> ratios_of(const Records& records, Measured Metrics::* ratio) {
  Ratios ratios{0, HUGE_VAL, 0, 0};
  double logarithms = 0;
  for (const StoredRecord* record : records) {
    const double value = record->*ratio;
    if (value <= 0 || record->is_own_baseline) continue;
    ratios = {ratios.count + 1, std::min(ratios.worst, value), 0, std::max(ratios.best, value)};
    logarithms += std::log(value);
  }
  if (ratios.count == 0) return {};
  ratios.mean = std::exp(logarithms / static_cast<double>(ratios.count));
  return ratios;
}

}  // namespace gemmlab
