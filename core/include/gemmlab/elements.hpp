// Which C++ types are which elements.
#pragma once

#include <gemmlab/narrow_float.hpp>
#include <initializer_list>
#include <string_view>

namespace gemmlab {
namespace detail {

template <class T>
constexpr bool is_spelt_with(std::initializer_list<std::string_view> parts) {
  for (const std::string_view part : parts) {
    if (std::string_view(__PRETTY_FUNCTION__).find(part) != std::string_view::npos) return true;
  }
  return false;
}

template <class T>
concept TwoBytesOfReal = sizeof(T) == 2 && !std::is_integral_v<T> && !std::is_enum_v<T>;

// CUDA, HIP, the compilers and libraries each have 16-bit types of their own. They are known by
// their names, so that none of their headers is needed.
template <class T>
constexpr const char* dtype_name() {
  if constexpr (TwoBytesOfReal<T>) {
    if (std::is_same_v<T, BFloat16> || is_spelt_with<T>({"bfloat16", "bf16"})) return "bf16";
    if (std::is_same_v<T, Half> || is_spelt_with<T>({"half", "_Float16", "fp16"})) return "f16";
  }
  if (std::is_same_v<T, int> || std::is_same_v<T, unsigned>) return "i32";
  return std::is_same_v<T, double> ? "f64" : std::is_same_v<T, float> ? "f32" : "";
}

}  // namespace detail

template <class T>
inline constexpr bool kIsElement = *detail::dtype_name<T>() != '\0';

template <class T>
inline constexpr bool kIsNarrow = kIsElement<T> && detail::TwoBytesOfReal<T>;

template <class T>
inline constexpr const char* kDtypeName = [] {
  static_assert(kIsElement<T>,
                "gemmlab's elements are double, float, int, unsigned, half and bfloat16");
  return detail::dtype_name<T>();
}();

template <class T>
inline constexpr bool kIsHalf = std::string_view(detail::dtype_name<T>()) == "f16";

// gemmlab's type with the same bits as this 16-bit one.
template <class T>
using OwnType = std::conditional_t<kIsHalf<T>, Half, BFloat16>;

// The type in which products of T are summed, and that of alpha and beta.
template <class T>
using SumOf = std::conditional_t<kIsNarrow<T>, float, T>;

}  // namespace gemmlab
