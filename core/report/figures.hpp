// The report's charts, as SVG. They are made only of records that have a rate.
#pragma once

#include "report/chart.hpp"
#include "report/palette.hpp"

namespace gemmlab {

// Each function gives no chart if the records lack its figures.
class Figures {
 public:
  explicit Figures(const Records& records) : palette_(records) {}

  // These two take the records of one device. The first chart of ratios has the worst cases, and
  // each later one goes on from there.
  [[nodiscard]] Strings ratios_to_vendor(const Records& records) const;
  [[nodiscard]] Strings speed_against_accuracy(const Records& records) const;

  // Lines along each size that varies, and then bars for the other shapes.
  [[nodiscard]] Strings speeds(const Records& panel) const;
  [[nodiscard]] Strings energies(const Records& panel) const;
  [[nodiscard]] Strings roofline(const Records& panel) const;

 private:
  using Abscissa = std::function<double(const StoredRecord&)>;
  using RateOf = std::function<Rate(const Records&)>;

  void add_series(PointChart& chart, const Records& records, const Rate& rate, const Abscissa& x_of,
                  bool are_joined) const;
  // It takes the records that it draws out of `records`.
  [[nodiscard]] Strings lines(Records& records, const std::string& figure,
                              const RateOf& rate_of) const;
  // `blank` has all that the charts share.
  [[nodiscard]] Strings bars(const Records& records, const Rate& rate, BarChart blank) const;

  Palette palette_;
};

}  // namespace gemmlab
