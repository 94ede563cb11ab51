// Compile-time parameters: a template is instantiated once for each value of a declared list.
#pragma once

#include <cstddef>
#include <gemmlab/module.hpp>
#include <string_view>
#include <type_traits>

// A build on demand sets this to the values that it is for, as in ";tile=24;stages=3;".
#ifndef GEMMLAB_CHOSEN_VALUES_
#define GEMMLAB_CHOSEN_VALUES_ ""
#endif

namespace gemmlab {
namespace detail {

template <std::size_t Size>
struct ParamName {
  constexpr ParamName(const char (&literal)[Size]) {  // NOLINT(*-explicit-constructor)
    for (std::size_t i = 0; i < Size; ++i) text[i] = literal[i];
  }
  char text[Size] = {};
};

inline constexpr int kNotChosen = -1;

constexpr int chosen_value(std::string_view list, std::string_view name,
                           int otherwise = kNotChosen) {
  for (std::size_t at = 0; at + name.size() + 2 < list.size(); ++at) {
    const std::size_t equals = at + 1 + name.size();
    if (list[at] != ';' || list.substr(at + 1, name.size()) != name || list[equals] != '=')
      continue;
    int value = 0;
    for (std::size_t i = equals + 1; list[i] != ';'; ++i) value = value * 10 + (list[i] - '0');
    return value;
  }
  return otherwise;
}

}  // namespace detail

//   using Tile = gemmlab::Compiled<"tile", 8, 16, 32>;
//   .params = {Tile::param(16)}
//   return Tile::select(params, [&](auto tile) { return launch_of(kernel<tile.value>); });
template <detail::ParamName Name, int First, int... Rest>
class Compiled {
 public:
  static Param param(int default_value = First) {
    if constexpr (kChosen != detail::kNotChosen) {
      return {Name.text, default_value, {kChosen}};
    } else {
      return {Name.text, default_value, {First, Rest...}};
    }
  }

  static Param optional_param(int default_value = First) {
    Param made = param(default_value);
    made.is_optional = true;
    return made;
  }

  // Calls `use` with the case's value as a std::integral_constant.
  template <class Use>
  static auto select(const Params& params, const Use& use) {
    if constexpr (kChosen != detail::kNotChosen) {
      return select_among<Use, kChosen>(params[Name.text], use);
    } else {
      return select_among<Use, First, Rest...>(params[Name.text], use);
    }
  }

 private:
  static constexpr int kChosen = detail::chosen_value(GEMMLAB_CHOSEN_VALUES_, Name.text);

  template <class Use, int Value, int... Others>
  static auto select_among(int wanted, const Use& use) {
    if constexpr (sizeof...(Others) > 0) {
      if (wanted != Value) return select_among<Use, Others...>(wanted, use);
    } else if (wanted != Value) {
      throw Declined(std::string(Name.text) + "=" + std::to_string(wanted) + " is not compiled in");
    }
    return use(std::integral_constant<int, Value>{});
  }
};

// A shape as constants: the one given here, or in a build on demand that of the case.
//   using Size = gemmlab::CompiledShape<23, 23, 23>;
//   .built_for = Size::kSizes
template <int M, int N, int K>
struct CompiledShape {
  static constexpr int kM = detail::chosen_value(GEMMLAB_CHOSEN_VALUES_, "m_", M);
  static constexpr int kN = detail::chosen_value(GEMMLAB_CHOSEN_VALUES_, "n_", N);
  static constexpr int kK = detail::chosen_value(GEMMLAB_CHOSEN_VALUES_, "k_", K);
  static constexpr std::array<int, 3> kSizes{kM, kN, kK};
};

}  // namespace gemmlab
