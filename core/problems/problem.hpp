// An operation that kernels compete at: its operands, its work count and its verdict.
#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <string>

#include "backends/device.hpp"
#include "check/verdict.hpp"
#include "support/text.hpp"

namespace gemmlab {

struct Settings {
  double alpha = 1, beta = 0;
  int pad = 0;
  std::string inputs = "uniform";
  std::string cache = "warm";

  auto operator<=>(const Settings&) const = default;
};

// Everything about a case but the kernel. Cases with equal tasks are timed together.
struct Task {
  std::string problem = "gemm", dtype = "f64";
  int m = 1, n = 1, k = 1;
  Settings settings;
  std::uint64_t seed = 1;

  [[nodiscard]] Shape shape() const {
    const std::int64_t pad = settings.pad;
    return {m, n, k, k + pad, n + pad, n + pad};
  }

  auto operator<=>(const Task&) const = default;
};

// One task's operands on one device.
class Workload {
 public:
  enum class Data : std::uint8_t {
    kExact,    // small integers, for which only one result is right
    kMeasured  // what `inputs` asks for
  };

  virtual ~Workload() = default;

  virtual void generate(Data data) = 0;
  // Queues the copies that load a set of inputs and restore C. Each `draw` is a different set.
  virtual void stage(unsigned draw) = 0;
  [[nodiscard]] virtual const void* operands() const = 0;

  // Checks a few entries as they are when the stream gets there. Returns the fault, if any.
  virtual std::string glance() = 0;
  // Checks every entry, the inputs and the guard bands.
  virtual Finding examine() = 0;
  // Undoes whatever a wrong kernel may have done.
  virtual void repair() = 0;
};

// In bytes. Doubles, as the largest tasks overflow 64 bits.
struct Footprint {
  double device = 0, host = 0;
};

class Problem {
 public:
  virtual ~Problem() = default;

  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual double operations(const Task& task) const = 0;
  [[nodiscard]] virtual Footprint footprint(const Task& task) const = 0;
  [[nodiscard]] virtual std::unique_ptr<Workload> make_workload(const Task& task,
                                                                Device& device) const = 0;
};

Strings problem_names();
const Problem& problem_named(const std::string& name);

}  // namespace gemmlab
