#include "plan/key_values.hpp"

#include <cmath>

#include "compile/tokens.hpp"
#include "support/errors.hpp"
#include "support/machine.hpp"

namespace gemmlab {
namespace {

// One overload for each type of setting. The range of a real number keeps every kind of input clear
// of overflow and underflow, in f32 too.
double parse_value(double Settings::* /*type*/, const Setting& setting, const Item& item) {
  if ((item.text.ends_with('i') || item.text.ends_with('j')) &&
      find_setting(setting.name + "_imag") != nullptr)
    throw InputError(
        "{0}: {1} is the real part, so it cannot be {2}; give the imaginary part as {1}_imag",
        item.where, setting.name, shown(item.text));
  const double value = parse_number(item, setting.name);
  if (setting.most > 0 && (value < setting.least || value > setting.most))
    throw InputError("{}: {} must be between {} and {}, not {}", item.where, setting.name,
                     setting.least, setting.most, shown(item.text));
  if (value == 0 || (std::fabs(value) >= 1e-20 && std::fabs(value) <= 1e9)) return value + 0.0;
  throw InputError("{}: {} must be 0, or between 1e-20 and 1e9 in size, not {}", item.where,
                   setting.name, shown(item.text));
}

bool parse_value(bool Settings::* /*type*/, const Setting& setting, const Item& item) {
  return parse_switch(item, setting.name);
}

GemmLayout parse_value(GemmLayout Settings::* /*type*/, const Setting& /*setting*/,
                       const Item& item) {
  const std::string text = replaced(replaced(lowercase(item.text), "-major", ""), "_major", "");
  const std::string code = text == "row" ? "rrr" : text == "col" || text == "column" ? "ccc" : text;
  for (const GemmLayout layout : GemmLayout::all()) {
    if (layout.name() == code) return layout;
  }
  if (code.size() == 2 && code.find_first_not_of("nt") == std::string::npos) {
    // A transposed operand lies in the other order than C.
    const auto with_c = [&](bool by_columns) {
      return GemmLayout(by_columns != (code[0] == 't'), by_columns != (code[1] == 't'), by_columns)
          .name();
    };
    throw InputError(
        "{}: {} is BLAS's spelling, which leaves the order of C open; write {} for the "
        "column-major "
        "call, as in cuBLAS and Fortran, or {} for the row-major one",
        item.where, shown(item.text), with_c(true), with_c(false));
  }
  throw InputError(
      "{}: unknown layout {}; give r (row-major) or c (column-major) for each of A, B and C, as in "
      "rcr, or else row or col",
      item.where, shown(item.text));
}

Precision parse_value(Precision Settings::* /*type*/, const Setting& /*setting*/,
                      const Item& item) {
  const std::string text = replaced(lowercase(item.text), "fp", "f");
  if (const std::optional<Precision> found = Precision::from(text == "f64" ? "full" : text))
    return *found;
  throw InputError(
      "{}: unknown precision {}; the choices are tf32, f16, bf16, f32, full, or {} to {} bits",
      item.where, shown(item.text), Precision::kFewestDigits, Precision::kMostDigits);
}

template <class T>
std::vector<T> parse_values(T Settings::* type, const Setting& setting, const Items& items) {
  return parse_each(items, [&](const Item& item) { return parse_value(type, setting, item); });
}

// Lists are cut at every comma, so the parts of an expression must be joined again.
Items with_whole_expressions(const Items& items) {
  Items whole;
  std::ptrdiff_t open = 0;
  for (const Item& item : items) {
    open > 0 ? void(whole.back().text += ", " + item.text) : whole.push_back(item);
    open += std::ranges::count(item.text, '(') - std::ranges::count(item.text, ')');
  }
  return whole;
}

std::string parse_expression(const Setting& setting, const Item& item) {
  constexpr std::size_t kLongest = 1000;
  if (item.text.size() > kLongest)
    throw InputError("{}: the {} is longer than the limit of {} characters", item.where,
                     setting.name, kLongest);
  std::string text = item.text;
  std::ranges::replace_if(
      text, [](unsigned char letter) { return std::isspace(letter) != 0; }, ' ');
  if (!words_in(text).contains("x") &&
      std::ranges::all_of(replaced(text, "-", "_"), is_word_character))
    return parse_choice({replaced(text, "-", "_"), item.where}, setting.name, setting.choices);
  if (std::ranges::count(text, '(') != std::ranges::count(text, ')'))
    throw InputError("{}: the brackets of the {} {} do not match", item.where, setting.name,
                     shown(text));
  if (!words_in(text).contains("x"))
    throw InputError("{}: the {} {} must be {}, or an expression in x", item.where, setting.name,
                     shown(text), joined(setting.choices));
  return text;
}

std::vector<std::string> parse_values(std::string Settings::* /*type*/, const Setting& setting,
                                      const Items& items) {
  return parse_each(
      setting.takes_expression ? with_whole_expressions(items) : items, [&](const Item& item) {
        return setting.takes_expression ? parse_expression(setting, item)
                                        : parse_choice(item, setting.name, setting.choices);
      });
}

// Integers are parsed as a whole list, because one item may be a range.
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
