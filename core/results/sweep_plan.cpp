#include "results/sweep_plan.hpp"

#include <set>
#include <unordered_set>

#include "support/errors.hpp"
#include "support/fingerprint.hpp"

namespace gemmlab {
namespace {

Json plan_field(const SweepPlan& plan) {
  Json tasks = Json::array();
  for (const SweepPlan::Step& step : plan.steps)
    tasks.push_back({step.task, step.kernels, step.shard});
  return {{"kernels", plan.kernel_lists}, {"tasks", tasks}};
}

}  // namespace

std::string id_of(const SweepPlan& plan) { return content_hash(to_text(plan_field(plan))); }

Json sweep_field(const ShardMark& mark) {
  Json field{{"id", mark.sweep_id}, {"shard", mark.shard}};
  if (mark.plan) field["plan"] = plan_field(*mark.plan);
  return field;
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
