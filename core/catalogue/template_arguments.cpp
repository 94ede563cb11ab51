#include "catalogue/template_arguments.hpp"

#include "catalogue/signature.hpp"

namespace gemmlab {

TemplateArguments::TemplateArguments(const Declaration& function, const std::string& instance)
    : function_(function) {
  const TokenList typed(instance, "");
  if (typed.all().size() < 2) return;
  for (const Tokens argument : split_at_commas(typed.all().subspan(1, typed.all().size() - 2)))
    typed_.push_back(spelling(argument));
}

std::span<const Parameter> TemplateArguments::open() const {
  return std::span(function_.template_parameters)
      .subspan(std::min(typed_.size(), function_.template_parameters.size()));
}

bool TemplateArguments::takes_element() const {
  return std::ranges::any_of(open(),
                             [&](const Parameter& parameter) { return is_element(parameter); });
}

std::string TemplateArguments::value_of(const Parameter& parameter, const ParamValues& values,
                                        const TypeNames& types) const {
  if (contains(parameter.declaration, "...")) return {};
  if (is_element(parameter)) return name_for(parameter, types);
  const auto set = values.find(lowercase(parameter.name));
  if (!is_type(parameter) && set != values.end()) return std::to_string(set->second);
  if (!parameter.default_value.empty()) return parameter.default_value;
  return is_type(parameter) && is_used_as(parameter, false) ? "int" : "";
}

std::string TemplateArguments::text(const ParamValues& values, const TypeNames& types) const {
  if (!function_.is_template()) return function_.instance;
  Strings arguments = typed_;
  std::size_t needed = typed_.size();
  for (const Parameter& parameter : open()) {
    arguments.push_back(value_of(parameter, values, types));
    if (arguments.back() != parameter.default_value) needed = arguments.size();
  }
  arguments.resize(needed);
  return "<" + joined(arguments) + ">";
}

bool TemplateArguments::is_type(const Parameter& parameter) {
  return parameter.declaration.starts_with("typename") ||
         parameter.declaration.starts_with("class");
}

bool TemplateArguments::is_used_as(const Parameter& type, bool pointer) const {
  return std::ranges::any_of(function_.parameters, [&](const Parameter& parameter) {
    return words_in(parameter.declaration).contains(type.name) &&
           (pointer ? parameter.is_pointer() || is_alpha_or_beta(argument_named(parameter.name))
                    : !parameter.is_pointer());
  });
}

bool TemplateArguments::is_element(const Parameter& parameter) const {
  // A type that has no default and appears in no function parameter can only be the type of tensor
  // elements or of the sums.
  return is_type(parameter) && (is_used_as(parameter, true) ||
                                (parameter.default_value.empty() && !is_used_as(parameter, false)));
}

// With 16-bit operands, a type that neither A nor B has is that of C, or of the sums.
std::string TemplateArguments::name_for(const Parameter& type, const TypeNames& types) const {
  const auto has_it = [&](const Parameter& parameter) {
    return words_in(parameter.declaration).contains(type.name);
  };
  const std::vector<Parameter> matrices = matrices_of(function_);
  const auto count = std::ranges::count_if(matrices, has_it);
  if (matrices.empty())
    return &type == &function_.template_parameters.front() ? types.element : types.sum;
  const auto is_scale = [&](const Parameter& parameter) {
    return has_it(parameter) && scale_named(parameter.name, {});
  };
  if (count == 0 && std::ranges::any_of(function_.parameters, is_scale)) return "float";
  if (count != 1) return count == 0 ? types.sum : types.element;
  const Parameter& only = *std::ranges::find_if(matrices, has_it);
  const std::optional<Argument> named = argument_named(only.name);
  return (named ? named == Argument::kC : has_it(matrices.back())) ? types.c : types.element;
}

}  // namespace gemmlab
