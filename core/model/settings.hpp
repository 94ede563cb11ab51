// What a task has besides its problem, type and sizes. A setting is a member here and a row in
// settings.cpp. Its config key, flag, help, expansion, identity, record field and column follow.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <gemmlab/layout.hpp>
#include <string>
#include <variant>
#include <vector>

#include "model/precision.hpp"

namespace gemmlab {

struct Settings {
  double alpha = 1, beta = 0;
  int pad = 0;
  std::string inputs = "uniform";
  std::string cache = "warm";
  int batch = 1;    // launches back to back in one sample
  int threads = 1;  // for kernels that run on the host
  GemmLayout layout = {};
  Precision precision = {};
  std::string c_dtype = "same";  // or the type of the sums. An 8-bit task always names it

  int pad_a = 0, pad_b = 0, pad_c = 0;  // beside `pad`

  int batch_count = 1, batch_gap = 0;
  std::string broadcast = "none";   // or the operand that the whole batch shares
  std::string bias = "none";        // or the side of C that is as long as it
  std::string bias_dtype = "same";  // or the type of the sums
  std::string activation = "none";  // a name, or an expression in x

  std::string scales = "none";        // of 8-bit operands
  std::string scale_layout = "same";  // of block scales

  double alpha_imag = 0, beta_imag = 0;
  std::string conjugate = "none";  // or the operands that are

  bool symmetric = false;  // A and B are

  double sustained = 0;  // seconds of launches back to back, in place of paused ones

  int bits = 8;
  bool is_signed = false;

  int stack_size = 30'000;     // as in DBCSR
  int nc = 0, na = 0, nb = 0;  // 0 until the problem derives them
  bool sorted = true, padded = false;
  int offset = 0;

  [[nodiscard]] bool reads_c() const { return beta != 0 || beta_imag != 0; }
  [[nodiscard]] bool has_padding() const { return pad + pad_a + pad_b + pad_c > 0; }
  [[nodiscard]] bool has_own_matrices() const { return inputs.starts_with("sha256:"); }
  [[nodiscard]] bool has_bias() const { return bias != "none"; }
  [[nodiscard]] bool has_scales() const { return scales != "none"; }
  [[nodiscard]] bool has_activation() const { return activation != "none"; }

  auto operator<=>(const Settings&) const = default;
};

// A plain function does these things in its own way, and the user must say which that is. The same
// holds for the layout, unless the function is given it.
inline constexpr std::array kSettingsOfMeaning{
    &Settings::broadcast, &Settings::bias,         &Settings::bias_dtype, &Settings::activation,
    &Settings::scales,    &Settings::scale_layout, &Settings::conjugate};

struct Setting {
  template <class... Types>
  struct Kinds {
    using Value = std::variant<Types...>;
    using Member = std::variant<Types Settings::*...>;
  };
  // The type of the member decides how a value is read and written.
  using Kind = Kinds<double, int, bool, std::string, GemmLayout, Precision>;
  using Value = Kind::Value;

  // Where records hold it.
  enum class Place : std::uint8_t {
    kEveryRecord,  // in `settings`, even if the problem does not take it
    kWhereTaken,   // in `settings`, if the problem takes it
    kIfUnusual,    // in `settings`, if it is not the default
    kOnHost,       // in `settings`, for kernels that run on the host, or if it is not the default
    kBesideSizes   // as a field of its own, if the problem takes it
  };

  std::string name;
  Kind::Member member;
  std::string value_name = "VALUES", help;
  int least = 0, most = 0;                 // of a number; a real one has no limits if both are 0
  std::vector<std::string> choices = {};   // of a word. For another type, a shell offers them
  bool takes_expression = false;           // besides those
  bool counts_cores = false;               // so `all` is a value too
  std::vector<std::string> problems = {};  // those that take it; empty for all
  Place place = Place::kWhereTaken;
  int column = 0;  // in CSV, from 0. Scripts may count columns, so a new one takes the next number
  bool always_shown = false;     // in a task's name, even at its default
  bool always_repeated = false;  // in the command that repeats a case, likewise

  [[nodiscard]] Value of(const Settings& settings) const;
  void set(Settings& settings, const Value& value) const;
  [[nodiscard]] bool is_taken_by(const std::string& problem) const;
  [[nodiscard]] bool is_switch() const { return std::holds_alternative<bool Settings::*>(member); }
  // Whether it describes the operands of particular problems, as `bits` and `stack_size` do.
  [[nodiscard]] bool is_problems_own() const { return place == Place::kBesideSizes; }
};

// In the order of the help and of a record's fields.
const std::vector<Setting>& all_settings();
// In the order in which lists multiply out: the last varies fastest.
const std::vector<const Setting*>& settings_in_sweep_order();
// Null if there is none, as for a record of a later release.
const Setting* find_setting(const std::string& name);
// Returns `settings`, with each setting for which `is_problems_own()` holds copied from `own`.
Settings with_problems_own(Settings settings, const Settings& own);

}  // namespace gemmlab
