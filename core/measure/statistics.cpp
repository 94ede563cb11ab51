#include "measure/statistics.hpp"

#include <algorithm>
#include <cmath>

namespace gemmlab {

double quantile(Samples samples, double fraction) {
  std::ranges::sort(samples);
  const double place = fraction * static_cast<double>(samples.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  return std::lerp(samples[below], samples[std::min(below + 1, samples.size() - 1)],
                   place - static_cast<double>(below));
}

double spread(const Samples& samples) {
  return (quantile(samples, 0.75) - quantile(samples, 0.25)) / median(samples);
}

Interval median_interval(Samples samples) {
  std::ranges::sort(samples);
  // The number of samples under the median is binomial, with deviation sqrt(n) / 2.
  const auto count = static_cast<double>(samples.size());
  const auto outside =
      static_cast<std::size_t>(std::max(0.0, (count - 1) / 2 - 1.96 * std::sqrt(count) / 2));
  return {samples[outside], samples[samples.size() - 1 - outside]};
}

Interval ratio_interval(const Samples& numerator, const Samples& denominator) {
  const double top = median(numerator);
  const double bottom = median(denominator);
  const Interval above = median_interval(numerator);
  const Interval below = median_interval(denominator);
  // Independent errors add in quadrature, here on the logarithm.
  return {
      top / bottom / std::exp(std::hypot(std::log(top / above.low), std::log(below.high / bottom))),
      top / bottom *
          std::exp(std::hypot(std::log(above.high / top), std::log(bottom / below.low)))};
}

bool median_is_stable(const Samples& samples) {
  const Interval interval = median_interval(samples);
  return interval.high - interval.low <= 0.02 * median(samples);
}

}  // namespace gemmlab
