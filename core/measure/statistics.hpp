#pragma once

#include "model/result.hpp"

namespace gemmlab {

// With fewer samples, even their whole range holds the median less than 95 times in 100.
inline constexpr std::size_t kFewestForInterval = 6;

// All of these need at least one sample.
double quantile(Samples samples, double fraction);
inline double median(const Samples& samples) { return quantile(samples, 0.5); }
// The interquartile range over the median.
double spread(const Samples& samples);
// A 95% interval for the median, from order statistics: it assumes no distribution.
Interval median_interval(Samples samples);
// A 95% interval for median(numerator) / median(denominator).
Interval ratio_interval(const Samples& numerator, const Samples& denominator);
// Whether more samples would be unlikely to move the median by more than 1%.
bool median_is_stable(const Samples& samples);

}  // namespace gemmlab
