// An operation that kernels compete at: its operands, its work count and its verdict.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <map>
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
  int batch = 1;    // launches back to back in one sample
  int threads = 1;  // for kernels that run on the host

  auto operator<=>(const Settings&) const = default;
};

// The values of a problem's own keys, such as `bits`.
using KeyValues = std::map<std::string, int>;
using Sizes = std::array<int, 3>;

// Everything about a case but the kernel. Cases with equal tasks are timed together.
struct Task {
  std::string problem = "gemm", dtype = "f64";
  int m = 1, n = 1, k = 1;
  Settings settings;
  std::uint64_t seed = 1;
  KeyValues keys = {};

  [[nodiscard]] Shape shape() const {
    const std::int64_t pad = settings.pad;
    return {m, n, k, k + pad, n + pad, n + pad};
  }

  [[nodiscard]] std::size_t element_bytes() const { return dtype == "f64" ? 8 : 4; }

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
  // The checks that follow expect the result of this many `launches`.
  virtual void stage(unsigned draw, int launches) = 0;
  [[nodiscard]] virtual const void* operands() const = 0;

  // Checks a few entries as they are when the stream gets there. Returns the fault, if any.
  virtual std::string glance() = 0;
  // Checks every entry, the inputs and the guard bands.
  virtual Finding examine() = 0;
  // Undoes whatever a wrong kernel may have done.
  virtual void repair() = 0;
  // The sum of the result that was last examined.
  [[nodiscard]] virtual double checksum() const = 0;
  // Figures for the records that need no kernel, such as the time to copy the operands in.
  virtual Fields measure_transfers() { return {}; }
};

// In bytes. Doubles, as the largest tasks overflow 64 bits.
struct Footprint {
  double device = 0, host = 0;
};

struct ProblemKey {
  std::string name, help;
  int least = 0, most = 1;  // a key with just these two is a switch
  bool always_shown = false;

  [[nodiscard]] bool is_switch() const { return least == 0 && most == 1; }
};

// What planning needs to know of a problem.
struct ProblemRules {
  std::string name;
  std::string usual_dtype = "f64";
  std::vector<ProblemKey> keys = {};
  // Of alpha, beta, pad and batch, those that a user may set. The others stay as in `usual`.
  Strings settings = {};
  Settings usual = {};
  bool outputs_are_shared = false;  // several threads must add to one
  // If set, it is the default of m, and n and k follow m. Otherwise m and k follow n.
  int usual_m = 0;
  // For `runner check`, which takes them in turn. Without shapes it takes those of a gemm.
  std::vector<KeyValues> awkward_keys = {{}};
  std::vector<Sizes> awkward_shapes = {};
};

class Problem {
 public:
  virtual ~Problem() = default;

  [[nodiscard]] virtual const ProblemRules& rules() const = 0;
  // Fills in the keys that the task lacks. Throws InputError for a task that cannot be.
  [[nodiscard]] virtual Task completed(Task task) const { return task; }
  // The work of one launch. A problem that only moves data counts bytes, read plus written.
  [[nodiscard]] virtual double operations(const Task& task) const = 0;
  [[nodiscard]] virtual double bytes_moved(const Task& /*task*/) const { return 0; }
  [[nodiscard]] virtual Footprint footprint(const Task& task) const = 0;
  [[nodiscard]] virtual std::unique_ptr<Workload> make_workload(const Task& task,
                                                                Device& device) const = 0;
};

const std::vector<const Problem*>& all_problems();
Strings problem_names();
// Null if there is none, as for a record of a later release.
const Problem* find_problem(const std::string& name);
const Problem& problem_named(const std::string& name);

// Of all problems, each name once.
const std::vector<ProblemKey>& problem_keys();
// The problems that have a key of this name.
Strings problems_with(const std::string& key);
// The task with the settings that its problem does not take put back, and then completed.
Task made_valid(Task task);

}  // namespace gemmlab
