// An operation that kernels compete at: its operands, its work count and its verdict.
#pragma once

#include <memory>
#include <string>

#include "backends/device.hpp"
#include "check/guarded_matrix.hpp"
#include "check/scanner.hpp"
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
    // These have only one right result too. To get it, a kernel must keep every digit of A, of B,
    // or of alpha, beta and the scales.
    kDigitsOfA,
    kDigitsOfB,
    kDigitsOfScalars,
    kLongSums  // the terms first pile up and then cancel, so the sums need all their digits
  };

  virtual ~Workload() = default;

  virtual void generate(Data data) = 0;
  // Changes the measured data into another set of inputs. A *draw* is the number of one such set,
  // and draw 0 is the data as they were generated.
  virtual void redraw(std::uint64_t draw) = 0;
  // Only a gemm tells the two apart.
  virtual void redraw_all_but_b(std::uint64_t draw) { redraw(draw); }
  // Queues the copies that load the inputs and restore C. The checks that follow expect the result
  // of this many `launches`.
  virtual void stage(int launches) = 0;
  // While this is on, the result cannot be checked, but launches that build on each other's result
  // do not make it grow without bound.
  virtual void damp(bool /*is_on*/) {}
  [[nodiscard]] virtual const void* operands() const = 0;

  // The lines of the result, up to the one that a kernel usually writes last.
  [[nodiscard]] virtual Region result() const = 0;
  // The matrices whose guard bands are checked after each launch.
  [[nodiscard]] virtual std::vector<const GuardedMatrix*> matrices() const = 0;
  virtual Suspect scan() = 0;
  // Checks every entry, the inputs and the guard bands. The suspect's entries are also compared one
  // by one.
  virtual Finding examine(const Suspect& suspect) = 0;
  // Looks for the cause of the wrong result that is now on the device, which it may overwrite.
  // `launch` runs the kernel on the operands as they are, and waits for it.
  virtual std::optional<Clues> clues(const std::function<void()>& /*launch*/) { return {}; }
  // Undoes whatever a wrong kernel may have done.
  virtual void repair() = 0;
  // The sum of the result that was last examined.
  [[nodiscard]] virtual double checksum() const = 0;
  virtual Metrics measure_transfers() { return {}; }
};

// The memory that a task needs, in bytes. These are doubles, as the largest tasks overflow 64 bits.
struct Footprint {
  double device = 0, host = 0;
};

// What planning needs to know of a problem.
struct ProblemRules {
  std::string name;
  ElementType usual_dtype = {};
  // A setting that the problem does not take always has the value that it has here.
  Settings usual = {};
  bool outputs_are_shared = false;  // several threads must add to one
  // If this is not 0, it is the default of m, and n and k default to m. Otherwise m and k default
  // to n.
  int usual_m = 0;
  // `runner check` takes these values of the problem's own settings in turn. If there are shapes
  // here, it uses them in place of those for a gemm.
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
  // Whether a second launch on the same operands leaves the same result.
  [[nodiscard]] virtual bool repeats_result(const Task& /*task*/) const { return false; }
  // The work of one launch. A problem that only moves data counts bytes, read plus written.
  [[nodiscard]] virtual double operations(const Task& task) const = 0;
  [[nodiscard]] virtual double bytes_moved(const Task& /*task*/) const { return 0; }
  [[nodiscard]] virtual Footprint footprint(const Task& task) const = 0;
  [[nodiscard]] virtual std::unique_ptr<Workload> make_workload(const Task& task,
                                                                Device& device) const = 0;
};

Strings problem_names();
// Null if there is none, as for a record of a later release.
const Problem* find_problem(const std::string& name);
const Problem& problem_named(const std::string& name);

// Resets the settings that the task's problem does not take, and then completes the task.
Task made_valid(Task task);

}  // namespace gemmlab
