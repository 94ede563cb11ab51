#include "plan/key_values.hpp"

#include <cmath>

#include "support/errors.hpp"
#include "support/machine.hpp"

namespace gemmlab {
namespace {

// One overload for each type of setting. The range of a real number keeps every kind of input clear
// of overflow and underflow, in f32 too.
double parse_value(double Settings::* /*type*/, const Setting& setting, const Item& item) {
  const double value = parse_number(item, setting.name);
  if (value == 0 || (std::fabs(value) >= 1e-9 && std::fabs(value) <= 1e9)) return value + 0.0;
  throw InputError("{}: {} must be 0, or between 1e-9 and 1e9 in size, not {}", item.where,
                   setting.name, shown(item.text));
}

bool parse_value(bool Settings::* /*type*/, const Setting& setting, const Item& item) {
  return parse_switch(item, setting.name);
}

std::string parse_value(std::string Settings::* /*type*/, const Setting& setting,
                        const Item& item) {
  return parse_choice(item, setting.name, setting.choices);
}

template <class T>
std::vector<T> parse_values(T Settings::* type, const Setting& setting, const Items& items) {
  return parse_each(items, [&](const Item& item) { return parse_value(type, setting, item); });
}

// Together, since an item may be a range.
std::vector<int> parse_values(int Settings::* /*type*/, const Setting& setting, Items items) {
  for (Item& item : items) {
    if (setting.counts_cores && lowercase(item.text) == "all")
      item.text = std::to_string(std::min<std::size_t>(usable_cores(), setting.most));
  }
  return without_repeats(parse_integers(items, setting.name, setting.least, setting.most));
}

}  // namespace

ElementType parse_dtype(const Item& item) {
  if (const std::optional<ElementType> type = ElementType::named(lowercase(item.text)))
    return *type;
  throw InputError("{}: unknown dtype {}; the choices are {}", item.where, shown(item.text),
                   joined(ElementType::names()));
}

std::vector<Setting::Value> parse_setting(const Setting& setting, const Items& items) {
  return std::visit(
      [&](auto member) {
        const auto values = parse_values(member, setting, items);
        return std::vector<Setting::Value>(values.begin(), values.end());
      },
      setting.member);
}

}  // namespace gemmlab
