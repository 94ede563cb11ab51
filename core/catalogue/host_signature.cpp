#include "catalogue/host_signature.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>

#include "catalogue/element_hints.hpp"

namespace gemmlab {
namespace {

using enum Argument;

// A parameter, as its declaration and its aliases show it.
struct HostParameter {
  HostParameter(const Parameter& parameter, const Outline& outline)
      : name(parameter.name),
        text(parameter.declaration),
        words(words_in(text)),
        is_pointer(parameter.is_pointer()) {
    words.erase(name);
    words.merge(words_of(outline.reach(words)));
    value_type = text.substr(0, contains(text, "*") ? text.find('*')
                                : name.empty()      ? text.size()
                                                    : text.rfind(name));
  }

  [[nodiscard]] std::optional<ElementType> element() const {
    if (const ElementTypes types = types_among(words, true);
        !types.empty() && types.front().is_complex())
      return types.front();
    if (words.contains("struct") || words.contains("class") || std::ranges::count(text, '*') > 2)
      return {};
    if (words.contains("double")) return ElementType::of<double>();
    if (words.contains("float")) return ElementType::of<float>();
    if (words.contains("int") || words.contains("int32_t")) return ElementType::of<int>();
    return {};
  }

  [[nodiscard]] bool is_complex() const { return element().value_or(ElementType()).is_complex(); }

  [[nodiscard]] bool is_list() const {
    return std::ranges::count(text, '*') == 2 ||
           (contains(text, "*") && contains(text, "[") && !contains(text, ")["));
  }

  [[nodiscard]] ParameterKind kind() const {
    if (is_pointer && !element()) return ParameterKind::kOther;
    if (is_list())
      return contains(value_type, "const") ? ParameterKind::kInputList : ParameterKind::kList;
    if (is_pointer)
      return contains(value_type, "const") ? ParameterKind::kInput : ParameterKind::kPointer;
    if (!element() && (words.contains("struct") || words.contains("class")))
      return ParameterKind::kOther;
    return element().value_or(ElementType::of<int>()).is_integer() ? ParameterKind::kInteger
                                                                   : ParameterKind::kReal;
  }

  std::string name, text;
  Words words;
  bool is_pointer;
  std::string value_type;  // of what it is, or points to
};

using HostParameters = std::span<const HostParameter>;

bool is_matrix(Argument argument) { return argument <= kListOfC; }

// Only Fortran's BLAS passes its sizes and scalars through pointers.
bool fits(HostParameters parameters, const std::vector<Argument>& arguments, bool may_point) {
  return std::ranges::equal(
      parameters, arguments, [&](const HostParameter& parameter, Argument argument) {
        if (argument == kScaleA || argument == kScaleB)
          return false;  // host code has no 8-bit types
        if (is_matrix(argument))
          return is_pointer_kind(parameter.kind()) && parameter.is_list() == (argument >= kListOfA);
        if (parameter.is_pointer) return may_point;
        return is_alpha_or_beta(argument) || parameter.kind() == ParameterKind::kInteger;
      });
}

const std::vector<Argument> kAddingForm{kM, kN, kK, kA, kLda, kB, kLdb, kC, kLdc};
const std::vector<Argument> kBlasForm{kM, kN, kK, kAlpha, kA, kLda, kB, kLdb, kBeta, kC, kLdc};

// `flags` is the number of parameters before these that give the layout.
std::vector<Argument> arguments_for(HostParameters parameters, std::size_t flags) {
  if (fits(parameters, kAddingForm, false)) return kAddingForm;
  Signature signature;
  for (const HostParameter& parameter : parameters) {
    signature.names.push_back(parameter.name);
    signature.kinds.push_back(parameter.kind());
  }
  const Binding binding = binding_for(signature, {});
  if (binding.doubt.empty() && fits(parameters, binding.arguments, true)) return binding.arguments;
  return fits(parameters, kBlasForm, flags > 0) ? kBlasForm : std::vector<Argument>();
}

// The number of parameters at the start that give the layout, as in BLAS.
std::size_t count_flags(const std::vector<HostParameter>& all) {
  const auto is_extra = [](const HostParameter& parameter) {
    const std::optional<Argument> named = argument_named(parameter.name);
    return named == kBias || named == kBatchCount;
  };
  const auto is_flag = [](const HostParameter& parameter) {
    return matches_glob(lowercase(parameter.name), "trans*") ||
           contains(Strings{"order", "layout"}, lowercase(parameter.name));
  };
  const std::size_t flags = std::ranges::any_of(all, is_extra)
                                ? std::ranges::find_if_not(all, is_flag) - all.begin()
                                : all.size() - kBlasForm.size();
  return flags == 2 || flags == 3 ? flags : 0;
}

// The value of CBLAS's order, or of one of BLAS's two transposes.
std::pair<std::string, std::string> flag_for(const HostParameter& parameter, std::size_t from_end) {
  if (from_end == 3) return {"order", "gemmlab_->c_by_columns ? 102 : 101"};
  const char matrix = from_end == 2 ? 'a' : 'b';
  const bool is_cblas = std::ranges::any_of(parameter.words, [](const std::string& word) {
    return lowercase(word).starts_with("cblas");
  });
  const char* const values = parameter.words.contains("char") ? "'N' : !{1} ? 'T' : 'C'"
                             : is_cblas                       ? "111 : !{1} ? 112 : 113"
                                                              : "0 : !{1} ? 1 : 2";
  return {fmt::format("trans{}", matrix),
          fmt::format(
              fmt::runtime(std::string("gemmlab_->{0}_by_columns == gemmlab_->c_by_columns ? ") +
                           values),
              matrix, fmt::format("gemmlab_->conjugates_{}", matrix))};
}

void add_argument(HostCall& call, const HostParameter& parameter, const std::string& name,
                  const std::string& value) {
  call.invocation.arguments.emplace_back(
      parameter.name.empty() ? std::to_string(call.values.size() + 1) : parameter.name, name);
  call.values.push_back(value);
}

void add_scalar(HostCall& call, const HostParameter& parameter, const std::string& name,
                const std::string& value) {
  const std::string type = replaced(parameter.value_type, "&", "");
  const std::string local = fmt::format("gemmlab_{}_", name);
  if (parameter.is_complex()) {  // C and C++ have only this way in common to make one.
    call.locals +=
        fmt::format("{0} {1}[2] __attribute__((aligned(16))) = {{({0}){2}, ({0}){2}_imag}}; ",
                    parameter.element() == ElementType::of<Complex<float>>() ? "float" : "double",
                    local, value);
    return add_argument(call, parameter, name,
                        fmt::format("{}({}*){}", parameter.is_pointer ? "" : "*", type, local));
  }
  call.locals += fmt::format("{0} {1} = ({0})({2}); ", type, local, value);
  add_argument(call, parameter, name, (parameter.is_pointer ? "&" : "") + local);
}

}  // namespace

std::optional<HostCall> host_call_for(const Declaration& function, const Outline& outline) {
  std::vector<HostParameter> all;
  for (const Parameter& parameter : function.parameters) all.emplace_back(parameter, outline);
  const std::size_t flags = count_flags(all);
  const HostParameters rest = std::span(all).subspan(flags);
  const std::vector<Argument> arguments = arguments_for(rest, flags);
  if (arguments.empty()) return {};

  const std::optional<ElementType> type =
      rest[std::ranges::find_if(arguments, is_matrix) - arguments.begin()].element();
  if (!type) return {};
  HostCall call{.type = *type, .is_told_layout = flags > 0, .needs_c_by_columns = flags == 2};
  for (std::size_t at = 0; at < flags; ++at) {
    const auto [name, value] = flag_for(all[at], flags - at);
    add_scalar(call, all[at], name, value);
  }
  bool has_real_scalar = false;
  for (std::size_t at = 0; at < rest.size(); ++at) {
    const HostParameter& parameter = rest[at];
    const std::string name = name_of(arguments[at]);
    if (!is_matrix(arguments[at])) {
      add_scalar(call, parameter, name, "gemmlab_->" + name);
      has_real_scalar =
          has_real_scalar || (is_alpha_or_beta(arguments[at]) && !parameter.is_complex());
      continue;
    }
    if (parameter.element() != type) return {};
    if (parameter.is_list()) {
      add_argument(call, parameter, name,
                   fmt::format("({}**)gemmlab_->{}", parameter.value_type, name));
      continue;
    }
    // C turns a void pointer into one to rows of any length.
    const bool has_rows = contains(parameter.text, "][") || contains(parameter.text, ")[");
    const std::string cast = has_rows ? "" : "(" + parameter.value_type + "*)";
    add_argument(call, parameter, name, fmt::format("{}gemmlab_->{}", cast, name));
  }
  Strings names;
  for (const auto& [parameter, name] : call.invocation.arguments) names.push_back(name);
  call.invocation.call = fmt::format("{}({})", function.qualified_name(), joined(names));
  call.arguments = {arguments.begin(), arguments.end()};
  call.limits = arguments == kAddingForm ? Limits{.adds_only = true} : limits_for(call.arguments);
  call.limits.real_scalars = has_real_scalar;
  return call;
}

}  // namespace gemmlab
