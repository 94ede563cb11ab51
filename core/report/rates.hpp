// What the page shows of a record's speed, in which unit, and beside which other records.
#pragma once

#include "results/stored.hpp"

namespace gemmlab {

using Records = std::vector<const StoredRecord*>;

// In the order in which each key first appears.
template <class KeyOf>
auto grouped(const Records& records, const KeyOf& key_of) {
  using Key = std::decay_t<std::invoke_result_t<const KeyOf&, const StoredRecord&>>;
  std::vector<std::pair<Key, Records>> groups;
  std::map<Key, std::size_t> place_of;
  for (const StoredRecord* record : records) {
    const auto [place, is_new] = place_of.try_emplace(std::invoke(key_of, *record), groups.size());
    if (is_new) groups.emplace_back(place->first, Records());
    groups[place->second].second.push_back(record);
  }
  return groups;
}

// The records of one device that share a title are a *panel*: one problem in one type.
std::string panel_title(const StoredRecord& record);

struct Rate {
  std::string unit;
  double (*unscaled)(const StoredRecord&);
  double scale = 1;
  bool varies_with_samples = true;

  // 0 if the record has none.
  [[nodiscard]] double of(const StoredRecord& record) const { return unscaled(record) * scale; }
};

// GFLOP/s or GOP/s; GB/s for a problem that only moves data; or the use of a modelled core's FPU.
Rate own_rate(const StoredRecord& record);
// That of records of one problem and type, in a unit that keeps the numbers short.
Rate common_rate(const Records& records);
// GB/s, also for a gemm, which must move each of its matrices once.
Rate memory_rate();
// The work for a joule, counted as in `own_rate`.
Rate energy_rate(const StoredRecord& record);

Records with_a_rate(Records records);

// For each byte that a gemm must move. 0 for another problem.
double operations_a_byte(const StoredRecord& record);

const StoredRecord* best_of(const Records& records, const Rate& rate);
// In the order in which the kernels first appear.
Records best_of_each_kernel(const Records& records, const Rate& rate);

struct Ratios {
  std::size_t count;
  double worst, mean, best;  // the mean is geometric
};
// Over the records that have this ratio to the vendor's library, and are not that library's.
std::optional<Ratios> ratios_of(const Records& records, Measured Metrics::* ratio);

}  // namespace gemmlab
