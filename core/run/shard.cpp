#include "run/shard.hpp"

#include <unordered_set>

#include "plan/values.hpp"
#include "results/task_text.hpp"
#include "support/errors.hpp"
#include "support/machine.hpp"
#include "worker/messages.hpp"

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

std::vector<int> deal(const std::vector<Group>& sweep, int shards) {
  std::map<std::array<int, 3>, int> owner_of;
  std::vector<int> owners;
  for (const Group& group : sweep) {
    owners.push_back(owner_of
                         .try_emplace({group.task.m, group.task.n, group.task.k},
                                      static_cast<int>(owner_of.size()) % shards)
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

Json plan_of(const std::vector<Group>& sweep, int shards) {
  const std::vector<int> owners = deal(sweep, shards);
  std::map<Strings, std::size_t> list_numbers;
  Json lists = Json::array();
  Json tasks = Json::array();
  for (std::size_t i = 0; i < sweep.size(); ++i) {
    const Task& task = sweep[i].task;
    Strings kernels;
    for (const Setup& setup : sweep[i].setups)
      kernels.push_back(trimmed(setup.kernel->offer.name + " " + describe(setup.params)));
    const auto [number, is_new] = list_numbers.try_emplace(kernels, lists.size());
    if (is_new) lists.push_back(kernels);
    tasks.push_back(
        {task_name(task_fields(task)), number->second, Shard{owners[i], shards}.name()});
  }
  return {{"kernels", lists}, {"tasks", tasks}};
}

Strings missing_cases(const std::vector<StoredRecord>& records) try {
  std::unordered_set<std::string> present;
  for (const StoredRecord& record : records) present.insert(record.case_name());
  std::set<std::string> sweeps;
  Strings missing;
  for (const StoredRecord& record : records) {
    if (!record.has_plan || !sweeps.insert(record.sweep).second) continue;
    const Json plan = Json::parse(record.text).at("sweep").at("plan");
    for (const Json& task : plan.at("tasks")) {
      for (const Json& kernel : plan.at("kernels").at(task.at(1).get<std::size_t>())) {
        const std::string name = kernel.get<std::string>() + " at " + task.at(0).get<std::string>();
        if (!present.contains(name))
          missing.push_back(fmt::format("{} (shard {})", name, task.at(2).get<std::string>()));
      }
    }
  }
  return missing;
} catch (const Json::exception&) {
  throw InputError("a record's sweep.plan is damaged");
}

}  // namespace gemmlab
