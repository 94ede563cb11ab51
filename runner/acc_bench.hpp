// What the fronts for DBCSR's two benchmark programs have in common.
#pragma once

#include <optional>

#include "command.hpp"
#include "run/bench.hpp"

namespace runner {

class AccBench {
 public:
  using Keys = std::map<std::string, int>;

  explicit AccBench(std::string name) : name_(std::move(name)) {}
  void declare(std::vector<Option>& options, const std::string& usage);

  // The positional arguments by name, without those that ask for the default. `MxNxK` stands for
  // three of them, as the first argument or in the place of m.
  [[nodiscard]] Keys read_arguments(const gemmlab::Strings& names) const;

  // One case in padded slots. `fallback` is the variant unless the options name another.
  [[nodiscard]] gemmlab::Record on_device(const std::string& problem, const Keys& keys,
                                          const std::string& fallback) const;
  // A shipped variant, on the device of an earlier record.
  [[nodiscard]] gemmlab::Record beside(const gemmlab::Record& earlier, const std::string& problem,
                                       const Keys& keys, const std::string& variant) const;
  // The same on the host's library. Nothing with CHECK=0, or where there is no such library.
  [[nodiscard]] std::optional<gemmlab::Record> on_host(const std::string& problem,
                                                       const Keys& keys) const;

  void print_heading(const gemmlab::Record& record, int repeats,
                     const gemmlab::Strings& fields) const;
  // As in "device: 0.1 ms 8.2 GB/s".
  static void print_rate(const char* label, double milliseconds, double amount, const char* unit);
  static void print_copy_in(const gemmlab::Record& record);
  // If the case has failed, says why as DBCSR does. Throws InputError if it was skipped.
  static bool has_failed(const gemmlab::Record& record);

 private:
  [[nodiscard]] gemmlab::BenchRequest request_for(const std::string& problem,
                                                  const Keys& keys) const;

  std::string name_;
  gemmlab::Strings arguments_;
  std::string device_ = "auto", dtype_ = "f64", variant_, kernel_;
};

// DBCSR's GB.
inline constexpr double kGiB = 0x1p30;

}  // namespace runner
