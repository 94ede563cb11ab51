// The report's charts, as SVG. They are made only of records that have a rate.
#pragma once

#include "report/chart.hpp"
#include "report/rates.hpp"

namespace gemmlab {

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

Records with_a_rate(const std::vector<StoredRecord>& records);
// The records of one device that share a title are a *panel*: one problem in one type.
std::string panel_title(const StoredRecord& record);

// A kernel keeps its colour from chart to chart.
class Figures {
 public:
  explicit Figures(const Records& records);

  // These two take the records of one device, and give no chart if those lack the figures.
  // The first chart has the worst cases, and each later one goes on from there.
  [[nodiscard]] Strings ratios_to_vendor(const Records& records) const;
  [[nodiscard]] Strings speed_against_accuracy(const Records& records) const;

  // Lines along each size that varies, and then bars for the other shapes.
  [[nodiscard]] Strings speeds(const Records& panel) const;
  [[nodiscard]] Strings roofline(const Records& panel) const;

 private:
  using Abscissa = std::function<double(const StoredRecord&)>;

  [[nodiscard]] std::string colour_of(const StoredRecord& record) const;
  [[nodiscard]] std::vector<ChartSeries> series_of(const Records& records, const Rate& rate,
                                                   const Abscissa& x_of, bool are_joined) const;
  [[nodiscard]] BarChart bars_of(const Records& records, const Rate& rate) const;

  std::map<std::string, std::size_t> kernel_numbers_;
};

}  // namespace gemmlab
