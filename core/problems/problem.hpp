// An operation that kernels compete at: its operands, its work count and its verdict.
#pragma once

#include <memory>
#include <string>

#include "backends/device.hpp"
#include "check/guarded_matrix.hpp"
#include "check/verdict.hpp"
#include "model/task.hpp"
#include "support/text.hpp"

namespace gemmlab {

// One task's operands on one device.
class Workload {
 public:
  enum class Data : std::uint8_t {
    kExact,     // small integers, for which only one result is right
    kMeasured,  // what `inputs` asks for
    // These have one right result too, which needs every digit of what they name.
    kDigitsOfA,
    kDigitsOfB,
    kDigitsOfScalars
  };

  virtual ~Workload() = default;

  virtual void generate(Data data) = 0;
  // Queues the copies that load a set of inputs and restore C. Each `draw` is a different set.
  // The checks that follow expect the result of this many `launches`.
  virtual void stage(unsigned draw, int launches) = 0;
  [[nodiscard]] virtual const void* operands() const = 0;

  // Checks a few entries as they are when the stream gets there. Returns the fault, if any.
  virtual std::string glance() = 0;
  // Those whose guard bands are looked at after each launch.
  [[nodiscard]] virtual std::vector<const GuardedMatrix*> matrices() const = 0;
  // Checks every entry, the inputs and the guard bands.
  virtual Finding examine() = 0;
  // What the wrong result that is there now shows of its cause.
  virtual std::optional<Clues> clues() { return {}; }
  // Undoes whatever a wrong kernel may have done.
  virtual void repair() = 0;
  // The sum of the result that was last examined.
  [[nodiscard]] virtual double checksum() const = 0;
  virtual std::optional<Transfers> measure_transfers() { return {}; }
};

// In bytes. Doubles, as the largest tasks overflow 64 bits.
struct Footprint {
  double device = 0, host = 0;
};

// What planning needs to know of a problem.
struct ProblemRules {
  std::string name;
  ElementType usual_dtype = {};
  // The settings that it does not take stay as they are here.
  Settings usual = {};
  bool outputs_are_shared = false;  // several threads must add to one
  // If set, it is the default of m, and n and k follow m. Otherwise m and k follow n.
  int usual_m = 0;
  // For `runner check`: values of its own settings, taken in turn, and shapes in place of a gemm's.
  std::vector<Settings> awkward_settings = {{}};
  std::vector<Sizes> awkward_shapes = {};
};

class Problem {
 public:
  virtual ~Problem() = default;

  [[nodiscard]] virtual const ProblemRules& rules() const = 0;
  // Fills in the settings that follow from others. Throws InputError for a task that cannot be.
  [[nodiscard]] virtual Task completed(Task task) const { return task; }
  // The data that show whether a kernel keeps all of its digits.
  [[nodiscard]] virtual std::vector<Workload::Data> digit_tests(const Task& /*task*/) const {
    return {};
  }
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

// The task with the settings that its problem does not take put back, and then completed.
Task made_valid(Task task);

}  // namespace gemmlab
