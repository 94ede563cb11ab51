// The values that are measured for a case. A metric is a member here and a row in metrics.cpp. Its
// way from the worker, its record field, its columns and its reading back all follow.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/measured.hpp"

namespace gemmlab {

struct Metrics {
  Measured median_ms = {}, spread = {};
  Measured gflops = {}, gbs = {}, vs_vendor = {};  // not for an emulated kernel
  Measured vs_paused = {}, energy_j = {}, gflop_per_joule = {}, efficiency_vs_vendor = {};
  Measured errors = {};     // as in a Finding
  Measured timeout_s = {};  // if it ran into that
  Measured accuracy_bits = {}, error_rms = {}, error_max_units = {}, checksum = {}, check_s = {};
  Measured copy_in_ms = {}, copy_in_gbs = {};  // the inputs, from page-locked host memory
  Measured device_copy_gbs = {};
  Measured cycles_core = {}, cycles_total = {}, fpu_use = {};

  // Only then are the sensors' readings means. Beside paused launches, they are of one moment.
  [[nodiscard]] bool is_sustained() const { return vs_paused > 0; }

  // Takes each value that `other` has.
  void add(const Metrics& other);
};

struct Metric {
  // For which cases the table shows it.
  enum class Shown : std::uint8_t { kAlways, kIfModelled, kUnlessModelled };

  std::string name;
  Measured Metrics::* member;
  int column = -1;  // in CSV, from 0, if any. A new one takes the next number
  bool is_whole = false;
  bool is_in_every_record = false;  // as null, if it is missing

  std::string heading = {};  // in the table, if any
  int decimals = -1;         // there; otherwise it gets four significant digits
  bool is_share = false;     // so it is shown in percent
  Shown shown = Shown::kAlways;
  Measured Metrics::* dividend = nullptr;  // if the table shows that one over this one
};

// In the order of the table's columns.
const std::vector<Metric>& all_metrics();

}  // namespace gemmlab
