// What the two commands that imitate DBCSR's benchmark programs have in common.
#pragma once

#include <optional>

#include "cases/job.hpp"
#include "command.hpp"

namespace runner {

class AccBench {
 public:
  using Keys = std::map<std::string, int>;

  explicit AccBench(std::string name) : name_(std::move(name)) {}
  void declare(std::vector<Option>& options, const std::string& usage);

  // The positional arguments by name, without those that ask for the default. `MxNxK` stands for
  // three of them, as the first argument or in the place of m.
  [[nodiscard]] Keys read_arguments(const gemmlab::Strings& names) const;

  // Runs one case, with its blocks padded as DBCSR pads them. `fallback` is the variant unless the
  // options name another.
  [[nodiscard]] gemmlab::Result on_device(const std::string& problem, const Keys& keys,
                                          const std::string& fallback) const;
  // Runs a shipped variant on the device of an earlier result.
  [[nodiscard]] gemmlab::Result beside(const gemmlab::Result& earlier, const std::string& problem,
                                       const Keys& keys, const std::string& variant) const;
  // Runs the case on the host's library. Returns nothing with CHECK=0, or where there is no such
  // library.
  [[nodiscard]] std::optional<gemmlab::Result> on_host(const std::string& problem,
                                                       const Keys& keys) const;

  void print_heading(const gemmlab::Task& task, const std::vector<int>& arguments) const;
  // The time of one launch, in milliseconds.
  static double time_of(const gemmlab::Result& result) { return result.outcome.metrics.median_ms; }
  // As in "device: 0.1 ms 8.2 GB/s".
  static void print_rate(const char* label, double milliseconds, double amount, const char* unit);
  static void print_copy_in(const gemmlab::Result& result);
  // If the case has failed, says why as DBCSR does. Throws InputError if it was skipped.
  static bool has_failed(const gemmlab::Result& result);

 private:
  [[nodiscard]] JobRequest request_for(const std::string& problem, const Keys& keys) const;

  std::string name_;
  gemmlab::Strings arguments_;
  std::string device_ = "auto", dtype_ = "f64", variant_, kernel_;
};

// DBCSR prints GB, but means 2^30 bytes.
inline constexpr double kGiB = 0x1p30;

}  // namespace runner
