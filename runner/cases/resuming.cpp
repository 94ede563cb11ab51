#include "cases/resuming.hpp"

#include <spdlog/spdlog.h>

#include <unordered_map>

#include "cases/task_loop.hpp"
#include "plan/modules.hpp"
#include "results/sweep_plan.hpp"
#include "support/errors.hpp"

namespace runner {

using namespace gemmlab;

void run_sweep(Sweep& sweep, const Protocol& protocol, const std::vector<Group>& whole,
               const std::optional<Shard>& shard, Output& output) {
  // The first record of each shard carries the plan, so that `merge` can name what is missing.
  const SweepPlan plan = shard ? plan_of(whole, shard->count) : SweepPlan();
  const std::string sweep_id = id_of(plan);
  bool plan_is_stored = false;
  std::unordered_map<std::string, const StoredRecord*> finished;
  for (const StoredRecord& record : output.earlier()) {
    if (shard && !record.shard.empty() && record.shard != shard->name()) {
      throw InputError(
          "that file holds shard {}, and this is shard {}; submit the whole array again, or use "
          "--shard {}",
          record.shard, shard->name(), record.shard);
    }
    // A skipped case costs little to try again. One that timed out is tried again only with a
    // longer timeout.
    const bool is_open = record.status == Status::kSkipped ||
                         (record.status == Status::kTimeout && record.timeout_s < protocol.timeout);
    if (!is_open) finished[record.identity] = &record;
    plan_is_stored = plan_is_stored || (record.has_plan && record.sweep == sweep_id);
  }

  std::vector<Task> tasks;
  std::map<Task, std::vector<Setup>> missing;
  std::vector<const StoredRecord*> kept;
  for (const Group& group : share_of(whole, shard.value_or(Shard{}))) {
    for (const Setup& setup : group.setups) {
      const auto found =
          finished.empty() ? finished.end() : finished.find(sweep.identity(group.task, setup));
      found != finished.end() ? kept.push_back(found->second)
                              : missing[group.task].push_back(setup);
    }
    if (missing.contains(group.task)) tasks.push_back(group.task);
  }
  if (!output.earlier().empty()) spdlog::info("resuming: {} cases are done already", kept.size());
  output.begin(kept);
  // All kernels are built now, in parallel. Otherwise each task would build its own, one after
  // another.
  std::vector<Group> pending;
  for (const auto& [task, setups] : missing) pending.push_back({task, setups});
  build_for_shapes(pending);

  const auto run_task = [&](const Task& task) {
    std::vector<Result> results = sweep.run({task, missing.at(task)}, protocol);
    for (Result& result : results) {
      if (!shard) break;
      result.shard = {sweep_id, shard->name(),
                      std::exchange(plan_is_stored, true) ? std::nullopt : std::optional(plan)};
    }
    return results;
  };
  run_tasks(tasks, run_task, output);
}

}  // namespace runner
