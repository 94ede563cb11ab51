#include "model/metrics.hpp"

namespace gemmlab {

const std::vector<Metric>& all_metrics() {
  using enum Metric::Shown;
  // clang-format off
  static const std::vector<Metric> table{
      {.name = "median_ms", .member = &Metrics::median_ms, .column = 19, .is_in_every_record = true,
       .heading = "median ms", .shown = kUnlessModelled},
      {.name = "spread", .member = &Metrics::spread, .column = 20, .is_in_every_record = true,
       .heading = "spread", .decimals = 1, .is_share = true, .shown = kUnlessModelled},
      {.name = "gflops", .member = &Metrics::gflops, .column = 21, .is_in_every_record = true,
       .heading = "GFLOP/s"},
      {.name = "gbs", .member = &Metrics::gbs, .column = 55, .heading = "GB/s"},
      {.name = "device_copy_gbs", .member = &Metrics::device_copy_gbs, .column = 56,
       .heading = "vs copy", .decimals = 3, .dividend = &Metrics::gbs},
      {.name = "vs_vendor", .member = &Metrics::vs_vendor, .column = 22, .is_in_every_record = true,
       .heading = "vs vendor", .decimals = 3},
      {.name = "vs_paused", .member = &Metrics::vs_paused, .column = 94, .heading = "vs paused", .decimals = 3},
      {.name = "energy_j", .member = &Metrics::energy_j, .column = 95},
      {.name = "gflop_per_joule", .member = &Metrics::gflop_per_joule, .column = 96, .heading = "GFLOP/J"},
      {.name = "efficiency_vs_vendor", .member = &Metrics::efficiency_vs_vendor, .column = 97,
       .heading = "per J vs vendor", .decimals = 3},
      {.name = "errors", .member = &Metrics::errors, .column = 59, .is_whole = true},
      {.name = "timeout_s", .member = &Metrics::timeout_s},
      {.name = "accuracy_bits", .member = &Metrics::accuracy_bits, .column = 77, .is_in_every_record = true},
      {.name = "error_rms", .member = &Metrics::error_rms, .column = 25},
      {.name = "error_max_units", .member = &Metrics::error_max_units, .column = 26},
      {.name = "checksum", .member = &Metrics::checksum, .column = 60},
      {.name = "copy_in_ms", .member = &Metrics::copy_in_ms, .column = 57},
      {.name = "copy_in_gbs", .member = &Metrics::copy_in_gbs, .column = 58},
      {.name = "cycles_core", .member = &Metrics::cycles_core, .column = 61, .is_whole = true},
      {.name = "cycles_total", .member = &Metrics::cycles_total, .column = 62, .is_whole = true,
       .heading = "cycles", .decimals = 0, .shown = kIfModelled},
      {.name = "fpu_use", .member = &Metrics::fpu_use, .column = 65,
       .heading = "FPU use", .decimals = 1, .is_share = true},
      {.name = "check_s", .member = &Metrics::check_s, .column = 27},
  };
  // clang-format on
  return table;
}

void Metrics::add(const Metrics& other) {
  for (const Metric& metric : all_metrics()) {
    if ((other.*metric.member).is_known()) this->*metric.member = other.*metric.member;
  }
}

}  // namespace gemmlab
