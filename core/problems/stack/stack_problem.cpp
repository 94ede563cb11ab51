#include "problems/stack/stack_problem.hpp"

#include "problems/stack/stack_workload.hpp"

namespace gemmlab {
namespace {

ProblemRules stack_rules() {
  return {.name = "stack",
          .usual = {.beta = 1},
          .outputs_are_shared = true,
          .usual_m = kUsualBlockSide,
          .awkward_settings = {{.stack_size = 101},
                               {.stack_size = 67, .sorted = false, .padded = true},
                               {.stack_size = 1},
                               {.stack_size = 130, .nc = 1, .na = 1},
                               {.stack_size = 33, .nc = 33}},
          // There are few shapes, since a specialised kernel is compiled for each.
          .awkward_shapes = {{1, 1, 1}, {5, 13, 5}, {80, 33, 79}, {8, 16, 4}, {23, 23, 23}}};
}

class StackProblem final : public Problem {
 public:
  [[nodiscard]] const ProblemRules& rules() const override { return rules_; }

  [[nodiscard]] Task completed(Task task) const override {
    require_small_blocks(task);
    Settings& own = task.settings;
    own.nc = std::min(own.nc != 0 ? own.nc : std::max(own.stack_size / 16, 1), own.stack_size);
    const auto pool =
        static_cast<int>(std::min<std::int64_t>(10LL * own.nc, find_setting("na")->most));
    if (own.na == 0) own.na = pool;
    if (own.nb == 0) own.nb = pool;
    stack_extents(task);  // throws if they are too large
    return task;
  }

  [[nodiscard]] std::vector<Workload::Data> digit_tests(const Task& /*task*/) const override {
    return {Workload::Data::kDigitsOfA, Workload::Data::kDigitsOfB};
  }

  [[nodiscard]] double operations(const Task& task) const override {
    return 2.0 * task.m * task.n * task.k * task.settings.stack_size;
  }

  [[nodiscard]] Footprint footprint(const Task& task) const override {
    const Footprint pools = footprint_of(stack_extents(task), 4);
    // The check gathers the operands of a run, and all entries may be in one.
    const double entry = 1.0 * task.k * (task.m + task.n) * task.dtype.bytes() + 64;
    // Timing the copy-in takes as much again as the inputs, on both sides.
    return {1.5 * pools.device, 2 * pools.host + entry * task.settings.stack_size};
  }

  [[nodiscard]] std::unique_ptr<Workload> make_workload(const Task& task,
                                                        Device& device) const override {
    return make_block_workload<StackWorkload>(task, device);
  }

 private:
  ProblemRules rules_ = stack_rules();
};

}  // namespace

const Problem& stack_problem() {
  static const StackProblem problem;
  return problem;
}

}  // namespace gemmlab
