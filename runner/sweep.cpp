#include "sweep.hpp"

#include <spdlog/spdlog.h>

#include <unordered_map>

#include "plan/modules.hpp"
#include "progress.hpp"
#include "support/errors.hpp"

namespace runner {

using namespace gemmlab;

void run_sweep(Bench& bench, const std::vector<Group>& whole, const std::optional<Shard>& shard,
               Output& output) {
  // The first record of each shard carries the plan, so that `merge` can name what is missing.
  const Json plan = shard ? plan_of(whole, shard->count) : Json();
  const std::string sweep = fingerprint(to_text(plan)).substr(0, 16);
  bool plan_is_stored = false;
  std::unordered_map<std::string, const StoredRecord*> finished;
  for (const StoredRecord& record : output.earlier()) {
    if (shard && !record.shard.empty() && record.shard != shard->name()) {
      throw InputError(
          "that file holds shard {}, and this is shard {}; submit the whole array again, or use "
          "--shard {}",
          record.shard, shard->name(), record.shard);
    }
    finished[record.identity] = &record;
    plan_is_stored = plan_is_stored || (record.has_plan && record.sweep == sweep);
  }

  std::vector<Task> tasks;
  std::map<Task, std::vector<Setup>> missing;
  std::vector<Record> kept;
  for (const Group& group : share_of(whole, shard.value_or(Shard{}))) {
    for (const Setup& setup : group.setups) {
      const auto found =
          finished.empty() ? finished.end() : finished.find(bench.identity(group.task, setup));
      found != finished.end() ? kept.push_back(Json::parse(found->second->text))
                              : missing[group.task].push_back(setup);
    }
    if (missing.contains(group.task)) tasks.push_back(group.task);
  }
  if (!finished.empty()) spdlog::info("resuming: {} cases are done already", kept.size());
  output.begin(kept);
  // Each task would compile its own, but on one core.
  std::vector<Group> pending;
  for (const auto& [task, setups] : missing) pending.push_back({task, setups});
  build_for_shapes(pending);

  const auto run_task = [&](const Task& task) {
    std::vector<Record> records = bench.run(task, bench.config().protocol, missing.at(task));
    for (Record& record : records) {
      if (shard) record["sweep"] = {{"id", sweep}, {"shard", shard->name()}};
      if (shard && !std::exchange(plan_is_stored, true)) record["sweep"]["plan"] = plan;
    }
    return records;
  };
  run_tasks(tasks, run_task, output);
}

}  // namespace runner
