#include "support/values.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <climits>
#include <cmath>

#include "support/errors.hpp"

namespace gemmlab {
namespace {

bool all_digits(std::string_view text) {
  return !text.empty() &&
         std::ranges::all_of(text, [](unsigned char letter) { return std::isdigit(letter) != 0; });
}

bool has_thousands_separator(const Strings& parts, bool in_file) {
  const auto is_group = [](const std::string& part) {
    return part.size() == 3 && all_digits(part);
  };
  for (std::size_t i = 1; i < parts.size(); ++i) {
    const std::string before = trimmed(parts[i - 1]);
    if (is_group(parts[i]) && all_digits(before) && before.size() <= 3 && parts[i][0] == '0')
      return true;
  }
  return in_file && parts.size() > 1 && all_digits(parts[0]) && parts[0].size() <= 3 &&
         std::all_of(parts.begin() + 1, parts.end(), is_group);
}

void append_range(std::vector<int>& values, const Item& item, std::string_view key, int least,
                  int most) {
  const std::size_t dots = item.text.find("..");
  const std::string rest = item.text.substr(dots + 2);
  const std::size_t star = rest.find('*');
  const std::size_t step_at = std::min(star, rest.find(".."));
  const auto part = [&](const std::string& text, int from) {
    return parse_integer({trimmed(text), item.where}, key, from, std::max(most, from));
  };
  const std::int64_t first = part(item.text.substr(0, dots), least);
  const std::int64_t last = part(rest.substr(0, step_at), least);
  const bool multiplies = star != std::string::npos;
  const std::int64_t step =
      step_at == std::string::npos
          ? 1
          : part(rest.substr(step_at + (multiplies ? 1 : 2)), multiplies ? 2 : 1);
  if (last < first || (multiplies && first <= 0))
    throw InputError("{}: the range {} never reaches its end", item.where, shown(item.text));
  for (std::int64_t value = first; value <= last && values.size() <= kMostCases;
       value = multiplies ? value * step : value + step) {
    values.push_back(static_cast<int>(value));
  }
}

}  // namespace

Items split_list(const Item& item, bool in_file) {
  const Strings parts = split(item.text, ',');
  if (has_thousands_separator(parts, in_file)) {
    throw InputError("{}: {} is ambiguous; write {} for one number, or {} for a list", item.where,
                     shown(item.text), shown(replaced(item.text, ",", "")),
                     shown(replaced(item.text, ",", ", ")));
  }
  Items items;
  for (const std::string& part : parts) {
    if (!trimmed(part).empty()) items.push_back({trimmed(part), item.where});
  }
  if (items.empty()) throw InputError("{}: the value is empty", item.where);
  return items;
}

double parse_number(const Item& item, std::string_view key) {
  const char* first = item.text.data() + (item.text.starts_with('+') ? 1 : 0);
  const char* last = item.text.data() + item.text.size();
  double value = 0;
  const auto [end, error] = std::from_chars(first, last, value);
  if (error == std::errc::result_out_of_range)
    throw InputError("{}: {} is out of range for {}", item.where, shown(item.text), key);
  if (error != std::errc() || end != last || !std::isfinite(value)) {
    throw InputError("{}: {} must be a number, not {}", item.where, key, shown(item.text));
  }
  return value;
}

std::int64_t parse_integer(const Item& item, std::string_view key, std::int64_t least,
                           std::int64_t most) {
  const double value = parse_number(item, key);
  if (value != std::floor(value))
    throw InputError("{}: {} must be a whole number, not {}", item.where, key, shown(item.text));
  if (value < static_cast<double>(least))
    throw InputError("{}: {} must be at least {}, not {}", item.where, key, least,
                     shown(item.text));
  if (value > static_cast<double>(most))
    throw InputError("{}: {} is too large for {}; the limit is {}", item.where, shown(item.text),
                     key, most);
  return static_cast<std::int64_t>(value);
}

std::vector<int> parse_integers(const Items& items, std::string_view key, int least, int most) {
  std::vector<int> values;
  for (const Item& item : items) {
    if (contains(item.text, "..")) {
      append_range(values, item, key, least, most);
    } else {
      values.push_back(static_cast<int>(parse_integer(item, key, least, most)));
    }
    if (values.size() > kMostCases)
      throw InputError("{}: {} has more values than the limit of {} cases", item.where, key,
                       kMostCases);
  }
  return values;
}

std::array<int, 3> parse_shape(const Item& item) {
  const Strings parts = split(replaced(lowercase(item.text), "×", "x"), 'x');
  if (parts.size() != 3)
    throw InputError("{}: a shape is MxNxK, as in 8192x8192x256, not {}", item.where,
                     shown(item.text));
  const auto size = [&](int at, const char* key) {
    return static_cast<int>(parse_integer({trimmed(parts[at]), item.where}, key, 1, INT_MAX));
  };
  return {size(0, "m"), size(1, "n"), size(2, "k")};
}

bool parse_switch(const Item& item, std::string_view key) {
  if (contains(Strings{"true", "yes", "on", "1"}, lowercase(item.text))) return true;
  if (contains(Strings{"false", "no", "off", "0"}, lowercase(item.text))) return false;
  throw InputError("{}: {} must be true or false, not {}", item.where, key, shown(item.text));
}

std::string parse_param_name(const Item& item) {
  std::string lower = lowercase(trimmed(item.text));
  // The name becomes part of a macro, and those that end in an underscore are gemmlab's own.
  if (lower.empty() || lower.size() > 64 || !std::ranges::all_of(lower, is_word_character) ||
      lower.ends_with('_')) {
    throw InputError("{}: {} is not a parameter's name; use letters, digits and inner underscores",
                     item.where, shown(item.text));
  }
  return lower;
}

std::string parse_choice(const Item& item, std::string_view key, const Strings& choices) {
  if (contains(choices, lowercase(item.text))) return lowercase(item.text);
  throw InputError("{}: unknown {} {}{}", item.where, key, shown(item.text),
                   suggestion(item.text, choices));
}

const Item& only_item(const Items& items, std::string_view key) {
  if (items.size() != 1)
    throw InputError("{}: {} takes one value, not a list", items.at(0).where, key);
  return items[0];
}

}  // namespace gemmlab
