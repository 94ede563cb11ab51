// The arguments of a user's function template. Those that the user typed come first, and the others
// follow from the element type, from `--set`, or from defaults.
#pragma once

#include "catalogue/element_hints.hpp"

namespace gemmlab {

class TemplateArguments {
 public:
  // `instance` is what the user typed, such as "<16, float>", and may be empty.
  TemplateArguments(const Declaration& function, const std::string& instance);

  // The template parameters for which the user typed no argument.
  [[nodiscard]] std::span<const Parameter> open() const;
  [[nodiscard]] bool takes_element() const;
  // Returns an empty text if nothing gives the parameter a value.
  [[nodiscard]] std::string value_of(const Parameter& parameter, const ParamValues& values,
                                     const TypeNames& types) const;
  // The list in its angle brackets. The last arguments are left out if they are the defaults.
  [[nodiscard]] std::string text(const ParamValues& values, const TypeNames& types) const;

 private:
  static bool is_type(const Parameter& parameter);
  [[nodiscard]] bool is_used_as(const Parameter& type, bool pointer) const;
  [[nodiscard]] bool is_element(const Parameter& parameter) const;
  [[nodiscard]] std::string name_for(const Parameter& type, const TypeNames& types) const;

  const Declaration& function_;
  Strings typed_;
};

}  // namespace gemmlab
