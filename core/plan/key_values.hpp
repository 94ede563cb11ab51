// Reads the values of keys. Each function leaves out repeats, and throws InputError with the place.
#pragma once

#include <set>

#include "model/task.hpp"
#include "support/values.hpp"

namespace gemmlab {

template <class T>
std::vector<T> without_repeats(std::vector<T> values) {
  std::set<T> seen;
  std::erase_if(values, [&](const T& value) { return !seen.insert(value).second; });
  return values;
}

template <class Parse>
auto parse_each(const Items& items, Parse parse) {
  std::vector<decltype(parse(items[0]))> values;
  for (const Item& item : items) values.push_back(parse(item));
  return without_repeats(std::move(values));
}

ElementType parse_dtype(const Item& item);
std::vector<Setting::Value> parse_setting(const Setting& setting, const Items& items);

}  // namespace gemmlab
