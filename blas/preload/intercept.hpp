// What happens to each GEMM that a program sends to its vendor's library.
#pragma once

#include <optional>

#include "call.hpp"
#include "real_function.hpp"

namespace gemmlab::blas {

// How a call's products may be computed, by its own arguments or by its handle's math mode.
enum class Arithmetic : std::uint8_t {
  kUsual,
  kTf32Allowed,  // which only matters in f32
  kSpecial       // pedantic, emulated, a named algorithm, or anything that we do not know
};

struct HandleState {
  void* stream = nullptr;
  bool has_scalars_on_host = false;
  Arithmetic arithmetic = Arithmetic::kSpecial;
};

inline constexpr ElementType kF64 = ElementType::of<double>(), kF32 = ElementType::of<float>();

inline constexpr ElementType kC128 = ElementType::of<Complex<double>>(),
                             kC64 = ElementType::of<Complex<float>>();

// `known` has a vendor's number for each type.
inline std::optional<ElementType> type_among(
    std::initializer_list<std::pair<int, ElementType>> known, int number) {
  for (const auto& [its_number, type] : known) {
    if (its_number == number) return type;
  }
  return {};
}

// Empty for a type that gemmlab does not have.
struct Types {
  std::optional<ElementType> a_and_b, c, scalars;
  Arithmetic arithmetic = Arithmetic::kUsual;
};

// What the vendor's own variables ask for, in one type.
struct Switches {
  enum class Setting : std::uint8_t { kUnset, kOff, kOn };
  Setting emulation = Setting::kUnset, tf32 = Setting::kUnset;
};

struct Vendor {
  const char* library;  // how its file's name starts
  const char* backend;
  bool has_model;  // of its speed
  int failure_status;
  HandleState (*state_of)(void* handle, const void* caller);
  Switches (*switches_for)(ElementType part);
};

struct VendorCall {
  const void* caller;
  void* handle;
  Call call;  // which gets the rest once it is wanted
  const void *alpha, *beta;
  Types types;
  std::optional<HandleState> state = {};  // if the call itself says it
  const char* obstacle = nullptr;         // It may still be traced.
  bool has_separate_c = false;            // The old C is not where the result goes.
};

// For a hook whose call is costly to read.
enum class Interest : std::uint8_t { kNone, kLargeCalls, kAllCalls };
Interest interest_in_calls();

// Traces and counts it. Returns the status, unless the vendor's library must run it.
std::optional<int> try_to_take(const Vendor& vendor, const VendorCall& given) noexcept;
// Loads the kernels for the current device.
void prepare_for(const Vendor& vendor) noexcept;
// Frees the workspace that no product is using, without waiting.
void release_idle_workspace() noexcept;
// Says on standard error that the library lacks the function, and returns `status`.
int report_missing(const char* library, const char* name, int status) noexcept;

// The vendor's library may call its own entry points, and those calls are its own business.
inline thread_local bool is_inside_vendor = false;

// `arguments` are the hooked function's, unchanged.
template <class... Arguments>
int pass_on(const Vendor& vendor, const char* name, const void* caller, Arguments... arguments) {
  void* real = real_function(name, vendor.library, caller);
  if (real == nullptr) return report_missing(vendor.library, name, vendor.failure_status);
  const bool was_inside = std::exchange(is_inside_vendor, true);
  const int status = reinterpret_cast<int (*)(Arguments...)>(real)(arguments...);
  is_inside_vendor = was_inside;
  return status;
}

template <class... Arguments>
int intercept(const Vendor& vendor, const char* name, const VendorCall& given,
              Arguments... arguments) {
  if (const auto status = is_inside_vendor ? std::nullopt : try_to_take(vendor, given))
    return *status;
  return pass_on(vendor, name, given.caller, arguments...);
}

// Calls one of the vendor's functions of the form get(handle, &value).
template <class Value>
std::optional<Value> ask_handle(const char* name, const char* library, void* handle,
                                const void* caller) {
  const auto get = reinterpret_cast<int (*)(void*, Value*)>(real_function(name, library, caller));
  Value value{};
  return get != nullptr && get(handle, &value) == 0 ? std::optional(value) : std::nullopt;
}

}  // namespace gemmlab::blas
