#include "run/shard.hpp"

#include "results/task_text.hpp"
#include "support/errors.hpp"
#include "support/machine.hpp"
#include "support/values.hpp"

namespace gemmlab {
namespace {

constexpr int kMostShards = 1'000'000;

int slurm_number(const char* name, int otherwise) {
  const std::string text = environment(name);
  return text.empty()
             ? otherwise
             : static_cast<int>(parse_integer({text, "--shard slurm"}, name, 0, INT32_MAX));
}

Shard slurm_shard() {
  const int array_size = slurm_number("SLURM_ARRAY_TASK_COUNT", 0);
  // A batch script has SLURM_NTASKS too, though it runs once.
  const int tasks =
      slurm_number("SLURM_STEP_NUM_TASKS", array_size == 0 ? slurm_number("SLURM_NTASKS", 0) : 1);
  if (tasks == 0) throw InputError("--shard slurm: this is neither a job array nor a task of srun");
  const int first = slurm_number("SLURM_ARRAY_TASK_MIN", 0);
  const int step = std::max(1, slurm_number("SLURM_ARRAY_TASK_STEP", 1));
  const int element = (slurm_number("SLURM_ARRAY_TASK_ID", first) - first) / step;
  const int elements = std::max(array_size, 1);
  const int last_element =
      (slurm_number("SLURM_ARRAY_TASK_MAX", first + (elements - 1) * step) - first) / step;
  const int task = slurm_number("SLURM_PROCID", 0);
  if (last_element + 1 != elements || element < 0 || element >= elements || task >= tasks ||
      1.0 * elements * tasks > kMostShards) {
    throw InputError(
        "--shard slurm: the array's indices must be one even range; otherwise use --shard I/N");
  }
  return {element * tasks + task, elements * tasks};
}

// Returns the shard of each group. The shapes go to the shards in turn.
std::vector<int> deal(const std::vector<Group>& sweep, int shards) {
  std::map<Sizes, int> owner_of;
  std::vector<int> owners;
  for (const Group& group : sweep) {
    owners.push_back(
        owner_of.try_emplace(group.task.sizes(), static_cast<int>(owner_of.size()) % shards)
            .first->second);
  }
  return owners;
}

}  // namespace

Shard Shard::parse(const std::string& text) {
  if (lowercase(text) == "slurm") return slurm_shard();
  const Strings parts = split(text, '/');
  if (parts.size() != 2)
    throw InputError("--shard: {} must be I/N, with I from 0, or slurm", shown(text));
  const auto count = parse_integer({parts[1], "--shard"}, "N", 1, kMostShards);
  return {static_cast<int>(
              parse_integer({parts[0], "--shard"}, "I, which counts from 0", 0, count - 1)),
          static_cast<int>(count)};
}

std::vector<Group> share_of(const std::vector<Group>& sweep, const Shard& shard) {
  const std::vector<int> owners = deal(sweep, shard.count);
  std::vector<Group> share;
  for (std::size_t i = 0; i < sweep.size(); ++i) {
    if (owners[i] == shard.index) share.push_back(sweep[i]);
  }
  return share;
}

SweepPlan plan_of(const std::vector<Group>& sweep, int shards) {
  const std::vector<int> owners = deal(sweep, shards);
  std::map<Strings, std::size_t> list_numbers;
  SweepPlan plan;
  for (std::size_t i = 0; i < sweep.size(); ++i) {
    Strings kernels;
    for (const Setup& setup : sweep[i].setups) kernels.push_back(setup.name());
    const auto [number, is_new] = list_numbers.try_emplace(kernels, plan.kernel_lists.size());
    if (is_new) plan.kernel_lists.push_back(kernels);
    plan.steps.push_back(
        {task_name(sweep[i].task), number->second, Shard{owners[i], shards}.name()});
  }
  return plan;
}

}  // namespace gemmlab
