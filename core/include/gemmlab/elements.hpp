// The types that matrices come in.
#pragma once

#include <array>
#include <cmath>
#include <cstring>
#include <gemmlab/complex.hpp>
#include <gemmlab/float8.hpp>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The table of element types. A row has the C++ type, the type in which its products are summed,
// its name, and the other names that people type for it. The host computes only in
// GEMMLAB_SUM_TYPES, so templates are instantiated only for those.
#define GEMMLAB_SUM_TYPES(ROW)                                   \
  ROW(double, double, "f64", "fp64", "double", "float64")        \
  ROW(float, float, "f32", "fp32", "float", "single", "float32") \
  ROW(int, int, "i32", "int", "int32")
#define GEMMLAB_REAL_TYPES(ROW)                                               \
  GEMMLAB_SUM_TYPES(ROW)                                                      \
  ROW(::gemmlab::Half, float, "f16", "fp16", "half", "float16")               \
  ROW(::gemmlab::BFloat16, float, "bf16", "bfloat16")                         \
  ROW(::gemmlab::E4m3, float, "e4m3", "e4m3fn", "fp8_e4m3", "float8_e4m3fn")  \
  ROW(::gemmlab::E5m2, float, "e5m2", "fp8_e5m2", "float8_e5m2")              \
  ROW(::gemmlab::E4m3Fnuz, float, "e4m3fnuz", "e4m3_fnuz", "float8_e4m3fnuz") \
  ROW(::gemmlab::E5m2Fnuz, float, "e5m2fnuz", "e5m2_fnuz", "float8_e5m2fnuz") \
  ROW(std::int8_t, int, "i8", "int8", "s8")
#define GEMMLAB_ELEMENT_TYPES(ROW)                                                             \
  GEMMLAB_REAL_TYPES(ROW)                                                                      \
  ROW(::gemmlab::Complex<double>, ::gemmlab::Complex<double>, "c128", "complex128", "cdouble") \
  ROW(::gemmlab::Complex<float>, ::gemmlab::Complex<float>, "c64", "complex64", "cfloat")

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

template <class T>
concept OneByteOfReal = sizeof(T) == 1 && std::is_class_v<T>;

template <class T>
concept PairOfReals = (sizeof(T) == 8 || sizeof(T) == 16) && !std::is_pointer_v<T> &&
                      !is_spelt_with<T>({"int", "long"}) &&
                      is_spelt_with<T>({"omplex", "double2", "float2", "HIP_vector_type<double, 2",
                                        "HIP_vector_type<float, 2"});

// CUDA, HIP, the compilers and libraries each have short and complex types of their own. They are
// known by their names, so that none of their headers is needed.
template <class T>
constexpr auto own_type() {
  if constexpr (OneByteOfReal<T>) {
    if constexpr (is_spelt_with<T>({"e4m3", "e5m2"})) {
      return std::type_identity<
          Float8<is_spelt_with<T>({"e4m3"}) ? 3 : 2, is_spelt_with<T>({"fnuz"})>>();
    } else {
      return std::type_identity<T>();
    }
  } else if constexpr (PairOfReals<T>) {
    return std::type_identity<Complex<std::conditional_t<sizeof(T) == 8, float, double>>>();
  } else if constexpr (!TwoBytesOfReal<T>) {
    return std::type_identity<std::conditional_t<std::is_same_v<T, unsigned>, int, T>>();
  } else if constexpr (is_spelt_with<T>({"bfloat16", "bf16"})) {
    return std::type_identity<BFloat16>();
  } else if constexpr (is_spelt_with<T>({"half", "_Float16", "fp16"})) {
    return std::type_identity<Half>();
  } else {
    return std::type_identity<T>();
  }
}

template <class T>
struct ElementRow {
  static constexpr const char* kName = "";
  using Sum = T;
};
#define GEMMLAB_ROW_(T, ItsSum, name, ...)     \
  template <>                                  \
  struct ElementRow<T> {                       \
    static constexpr const char* kName = name; \
    using Sum = ItsSum;                        \
  };
GEMMLAB_ELEMENT_TYPES(GEMMLAB_ROW_)
#undef GEMMLAB_ROW_

}  // namespace detail

// The type in the table that has the same bits as T.
template <class T>
using OwnType = typename decltype(detail::own_type<T>())::type;

template <class T>
inline constexpr bool kIsElement = *detail::ElementRow<OwnType<T>>::kName != '\0';

template <class T>
inline constexpr bool kIs16Bit = kIsElement<T> && detail::TwoBytesOfReal<T>;

template <class T>
inline constexpr bool kIs8Bit =
    kIsElement<T> && (detail::OneByteOfReal<T> || std::is_same_v<T, signed char>);

template <class T>
inline constexpr bool kIsComplex = detail::PairOfReals<T>;

// The type of a complex number's parts, and any other type as it is.
template <class T>
using PartOf = std::conditional_t<
    !kIsComplex<T>, T,
    std::conditional_t<std::is_same_v<OwnType<T>, Complex<float>>, float, double>>;

// A scalar in any spelling of a type of sums, and back. A real one has no imaginary part.
template <class T>
T scalar_of(double real, [[maybe_unused]] double imag) {
  if constexpr (kIsComplex<T>) {
    const OwnType<T> own(static_cast<PartOf<T>>(real), static_cast<PartOf<T>>(imag));
    T scalar;
    std::memcpy(static_cast<void*>(&scalar), &own, sizeof own);
    return scalar;
  } else {
    return static_cast<T>(static_cast<OwnType<T>>(real));
  }
}
template <class T>
Complex<double> parts_of(const T& scalar) {
  if constexpr (kIsComplex<T>) {
    OwnType<T> own;
    std::memcpy(static_cast<void*>(&own), static_cast<const void*>(&scalar), sizeof own);
    return {own.real, own.imag};
  } else {
    return static_cast<double>(static_cast<OwnType<T>>(scalar));
  }
}

template <class T>
inline constexpr bool kIsHalf = std::is_same_v<OwnType<T>, Half>;

template <class T>
inline constexpr const char* kDtypeName = [] {
  static_assert(kIsElement<T>,
                "gemmlab's elements are double, float, their complex types, int, unsigned, half, "
                "bfloat16, FP8 and int8_t");
  return detail::ElementRow<OwnType<T>>::kName;
}();

// The type in which products of T are summed. That for C is the type of alpha and beta.
template <class T, class Sum = typename detail::ElementRow<OwnType<T>>::Sum>
using SumOf = std::conditional_t<std::is_same_v<Sum, OwnType<T>>, T, Sum>;

// For a figure that is known only for these two types.
template <class T, class Value>
constexpr Value if_double_else_float(Value of_double, Value of_float) {
  static_assert(std::is_same_v<T, double> || std::is_same_v<T, float>);
  return std::is_same_v<T, double> ? of_double : of_float;
}

// One row of the table, as a value.
class ElementType {
 public:
  constexpr ElementType() = default;  // the first

  template <class T>
  static constexpr ElementType of() {
    constexpr std::size_t kRow = row_named(kDtypeName<T>);
    return ElementType(kRow);
  }
  // Finds a type by any of its names.
  static std::optional<ElementType> named(std::string_view name) {
    const std::size_t row = row_named(name);
    return row < kRows.size() ? std::optional(ElementType(row)) : std::nullopt;
  }
  static std::vector<std::string> names() {
    std::vector<std::string> all;
    for (const Row& row : kRows) all.emplace_back(row.names[0]);
    return all;
  }

  [[nodiscard]] constexpr std::size_t row() const { return row_; }
  [[nodiscard]] std::string name() const { return kRows[row_].names[0]; }
  [[nodiscard]] constexpr std::size_t bytes() const { return kRows[row_].bytes; }
  // Binary digits, without the sign. This and the exponents are those of one part.
  [[nodiscard]] constexpr int digits() const { return kRows[row_].digits; }
  [[nodiscard]] constexpr bool is_integer() const { return kRows[row_].is_integer; }
  [[nodiscard]] constexpr ElementType sum() const;
  [[nodiscard]] constexpr ElementType part() const;
  [[nodiscard]] constexpr bool is_complex() const { return part() != *this; }
  [[nodiscard]] constexpr int parts() const { return is_complex() ? 2 : 1; }
  [[nodiscard]] constexpr bool has_wider_sums() const { return sum() != *this; }
  [[nodiscard]] constexpr bool is_8_bit() const { return bytes() == 1; }
  // Whether A and B of this type can have such a C.
  [[nodiscard]] constexpr bool goes_with_c_of(ElementType c) const;
  // Its numbers are below 2 to this power.
  [[nodiscard]] constexpr int max_exponent() const { return kRows[row_].max_exponent; }
  [[nodiscard]] double least_normal() const {
    return is_integer() ? 0 : std::ldexp(1.0, kRows[row_].min_exponent - 1);
  }

  // Returns use(T()), for its C++ type T, which must be real.
  template <class Use>
  auto visit(Use use) const {
#define GEMMLAB_CALL_(T, ...) +[](Use& call) { return call(T()); },
    return std::array{GEMMLAB_REAL_TYPES(GEMMLAB_CALL_)}.at(row_)(use);
  }
  // The same for a type that may be complex.
  template <class Use>
  auto visit_any(Use use) const {
    return std::array{GEMMLAB_ELEMENT_TYPES(GEMMLAB_CALL_)}[row_](use);
#undef GEMMLAB_CALL_
  }

  auto operator<=>(const ElementType&) const = default;

 private:
  struct Row {
    std::size_t bytes;
    int digits, min_exponent, max_exponent;
    bool is_integer;
    std::array<const char*, 5> names;
  };
#define GEMMLAB_ROW_(T, Sum, ...)                   \
  Row{sizeof(T),                                    \
      std::numeric_limits<PartOf<T>>::digits,       \
      std::numeric_limits<PartOf<T>>::min_exponent, \
      std::numeric_limits<PartOf<T>>::max_exponent, \
      std::is_integral_v<T>,                        \
      {__VA_ARGS__}},
  static constexpr std::array kRows{GEMMLAB_ELEMENT_TYPES(GEMMLAB_ROW_)};
#undef GEMMLAB_ROW_

  constexpr explicit ElementType(std::size_t row) : row_(row) {}

  static constexpr std::size_t row_named(std::string_view name) {
    for (std::size_t row = 0; row < kRows.size(); ++row) {
      for (const char* known : kRows[row].names) {
        if (known != nullptr && name == known) return row;
      }
    }
    return kRows.size();
  }

  std::size_t row_ = 0;
};

constexpr ElementType ElementType::sum() const {
#define GEMMLAB_SUM_(T, Sum, ...) of<Sum>(),
  return std::array{GEMMLAB_ELEMENT_TYPES(GEMMLAB_SUM_)}[row_];
#undef GEMMLAB_SUM_
}

constexpr bool ElementType::goes_with_c_of(ElementType c) const {
  return c == sum() || (is_8_bit() ? c.bytes() == 2 || c == of<float>() : c == *this);
}

constexpr ElementType ElementType::part() const {
#define GEMMLAB_PART_(T, ...) of<PartOf<T>>(),
  return std::array{GEMMLAB_ELEMENT_TYPES(GEMMLAB_PART_)}[row_];
#undef GEMMLAB_PART_
}

}  // namespace gemmlab
