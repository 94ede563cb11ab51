#include "problems/stack/stack_problem.hpp"

#include "problems/stack/stack_workload.hpp"

namespace gemmlab {
namespace {

ProblemRules stack_rules() {
  std::vector<ProblemKey> keys = stack_keys();
  keys.insert(keys.begin() + 1, {{"nc", "Blocks of C (stack_size / 16)", 1, kMostBlocks},
                                 {"na", "Blocks of A (10 nc)", 1, kMostBlocks},
                                 {"nb", "Blocks of B (10 nc)", 1, kMostBlocks}});
  return {.name = "stack",
          .keys = keys,
          .settings = {"batch"},
          .usual = {.beta = 1},
          .outputs_are_shared = true,
          .usual_m = kUsualBlockSide,
          .awkward_keys = {{{"stack_size", 101}},
                           {{"stack_size", 67}, {"sorted", 0}, {"padded", 1}},
                           {{"stack_size", 1}},
                           {{"stack_size", 130}, {"nc", 1}, {"na", 1}},
                           {{"stack_size", 33}, {"nc", 33}}},
          // Few, since a specialised kernel is compiled for each.
          .awkward_shapes = {{1, 1, 1}, {5, 13, 5}, {80, 33, 79}, {8, 16, 4}, {23, 23, 23}}};
}

class StackProblem final : public Problem {
 public:
  [[nodiscard]] const ProblemRules& rules() const override { return rules_; }

  [[nodiscard]] Task completed(Task task) const override {
    complete_stack_keys(task);
    const int size = task.keys.at("stack_size");
    int& nc = task.keys.try_emplace("nc", std::max(size / 16, 1)).first->second;
    nc = std::min(nc, size);
    const auto pool = static_cast<int>(std::min<std::int64_t>(10LL * nc, kMostBlocks));
    task.keys.insert({{"na", pool}, {"nb", pool}});
    stack_layouts(task);  // throws if they are too large
    return task;
  }

  [[nodiscard]] double operations(const Task& task) const override {
    return 2.0 * task.m * task.n * task.k * task.keys.at("stack_size");
  }

  [[nodiscard]] Footprint footprint(const Task& task) const override {
    const Footprint pools = footprint_of(stack_layouts(task), 4);
    // The check gathers the operands of a run, and all entries may be in one.
    const double entry = 1.0 * task.k * (task.m + task.n) * task.element_bytes() + 64;
    // Timing the copy-in takes as much again as the inputs, on both sides.
    return {1.5 * pools.device, 2 * pools.host + entry * task.keys.at("stack_size")};
  }

  [[nodiscard]] std::unique_ptr<Workload> make_workload(const Task& task,
                                                        Device& device) const override {
    if (task.dtype == "f64") return std::make_unique<StackWorkload<double>>(task, device);
    if (task.dtype == "f32") return std::make_unique<StackWorkload<float>>(task, device);
    throw Declined("a stack comes in f64 and f32");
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
