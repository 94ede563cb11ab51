#include "results/task_text.hpp"

#include <spdlog/fmt/fmt.h>

#include "worker/messages.hpp"

namespace gemmlab {
namespace {

// A default may follow from the other keys, so each is tried with all of those in place.
void add_unusual_keys(Json& unusual, const Problem& problem, const Json& record) {
  std::vector<ProblemKey> keys = problem.rules().keys;
  // A record from before a key existed had its default.
  std::erase_if(keys, [&](const ProblemKey& key) { return !record.contains(key.name); });
  Task task;
  for (const ProblemKey& key : keys) task.keys[key.name] = record.at(key.name).get<int>();
  for (const ProblemKey& key : keys) {
    Task without = task;
    without.keys.erase(key.name);
    if (key.always_shown || problem.completed(without).keys.at(key.name) != task.keys.at(key.name))
      unusual[key.name] = record.at(key.name);
  }
}

}  // namespace

Json task_fields(const Task& task, const std::map<std::string, int>& params) {
  Json fields{{"problem", task.problem},
              {"dtype", task.dtype},
              {"m", task.m},
              {"n", task.n},
              {"k", task.k}};
  for (const ProblemKey& key : problem_named(task.problem).rules().keys) {
    const int value = task.keys.at(key.name);
    fields[key.name] = key.is_switch() ? Json(value != 0) : Json(value);
  }
  fields.update({{"params", params}, {"settings", task.settings}, {"seed", task.seed}});
  if (!contains(problems_with("batch"), task.problem)) fields["settings"].erase("batch");
  return fields;
}

Json unusual_values(const Json& record) {
  const Problem* problem = find_problem(record.at("problem").get<std::string>());
  const Json usual = problem != nullptr ? problem->rules().usual : Settings{};
  Json unusual = Json::object();
  if (problem != nullptr) add_unusual_keys(unusual, *problem, record);
  for (const auto& [name, value] : record.at("settings").items()) {
    if (!usual.contains(name) || usual.at(name) != value) unusual[name] = value;
  }
  return unusual;
}

std::string unusual_settings(const Json& record) { return sorted_pairs(unusual_values(record)); }

std::string task_name(const Json& record, const std::string& settings) {
  const auto problem = record.at("problem").get<std::string>();
  return trimmed(fmt::format("{} {} {:.0f}x{:.0f}x{:.0f} {}", problem == "gemm" ? "" : problem,
                             record.at("dtype").get<std::string>(), record.at("m").get<double>(),
                             record.at("n").get<double>(), record.at("k").get<double>(), settings));
}

std::string sorted_pairs(const Json& object) {
  return pairs_text(object.size() > 1 ? Json(object.get<std::map<std::string, Json>>()) : object);
}

}  // namespace gemmlab
