#include "results/task_text.hpp"

#include <spdlog/fmt/fmt.h>

#include "problems/problem.hpp"

namespace gemmlab {
namespace {

bool is_recorded(const Setting& setting, const Task& task, bool runs_on_host) {
  if (setting.place == Setting::Place::kEveryRecord) return true;
  if (setting.place == Setting::Place::kIfUnusual)
    return setting.of(task.settings) != setting.of({});
  if (setting.place == Setting::Place::kOnHost)
    return runs_on_host || setting.of(task.settings) != setting.of({});
  return setting.is_taken_by(task.problem);
}

// Adds the problem's own settings that differ from their defaults. A default may follow from the
// other settings, so each is worked out with all the others in place.
void add_problems_own(Json& unusual, const Problem& problem, const Json& record) {
  Task task{problem.rules().name};
  std::vector<const Setting*> present;
  for (const Setting& setting : all_settings()) {
    // A record from before a setting existed had its default.
    if (!setting.is_problems_own() || !setting.is_taken_by(task.problem) ||
        !record.contains(setting.name))
      continue;
    const auto value = record.at(setting.name).get<int>();
    setting.set(task.settings, setting.is_switch() ? Setting::Value(value != 0) : value);
    present.push_back(&setting);
  }
  for (const Setting* setting : present) {
    Task without = task;
    setting->set(without.settings, setting->of({}));
    if (setting->always_shown ||
        setting->of(problem.completed(without).settings) != setting->of(task.settings))
      unusual[setting->name] = record.at(setting->name);
  }
}

Json unusual_values(const Json& record) {
  static const Settings defaults;
  const Problem* problem = find_problem(record.at("problem").get<std::string>());
  Json unusual = Json::object();
  if (problem != nullptr) add_problems_own(unusual, *problem, record);
  for (const auto& [name, value] : record.at("settings").items()) {
    const Setting* setting = find_setting(name);
    if (setting == nullptr ||
        json_of(setting->of(problem != nullptr ? problem->rules().usual : defaults)) != value)
      unusual[name] = value;
  }
  return unusual;
}

}  // namespace

Json task_fields(const Task& task, const ParamValues& params, bool runs_on_host) {
  Json fields{{"problem", task.problem},
              {"dtype", task.dtype.name()},
              {"m", task.m},
              {"n", task.n},
              {"k", task.k}};
  Json settings = Json::object();
  for (const Setting& setting : all_settings()) {
    if (is_recorded(setting, task, runs_on_host))
      (setting.is_problems_own() ? fields : settings)[setting.name] =
          json_of(setting.of(task.settings));
  }
  fields.update({{"params", params}, {"settings", settings}, {"seed", task.seed}});
  return fields;
}

Json json_of(const Setting::Value& value) {
  return std::visit(
      []<class T>(const T& held) {
        if constexpr (std::is_same_v<T, Precision>) {
          return Json(held.name());
        } else {
          return Json(held);
        }
      },
      value);
}

Json::json_pointer field_of(const Setting& setting) {
  return Json::json_pointer((setting.is_problems_own() ? "/" : "/settings/") + setting.name);
}

std::string value_text(const Setting::Value& value) {
  if (const bool* is_on = std::get_if<bool>(&value)) return *is_on ? "1" : "0";
  if (const double* number = std::get_if<double>(&value)) return fmt::format("{}", *number);
  const Json json = json_of(value);
  return json.is_string() ? json.get<std::string>() : to_text(json);
}

Strings unusual_keys(const Task& task) {
  const Json unusual = unusual_values(task_fields(task));
  Strings keys;
  for (const auto& [name, value] : unusual.items())
    keys.push_back(name + ": " + to_text(value));  // JSON is YAML too
  return keys;
}

std::string unusual_settings(const Task& task) { return unusual_settings(task_fields(task)); }
std::string task_name(const Task& task) {
  return task_name(task_fields(task), unusual_settings(task));
}

Strings unusual_pairs(const Json& record) {
  Strings pairs;
  for (const auto& [name, value] : unusual_values(record).get<std::map<std::string, Json>>())
    pairs.push_back(pairs_text(Json{{name, value}}));
  return pairs;
}

std::string unusual_settings(const Json& record) { return joined(unusual_pairs(record), " "); }

std::string task_name(const Json& record, const std::string& settings) {
  const auto problem = record.at("problem").get<std::string>();
  return trimmed(fmt::format("{} {} {:.0f}x{:.0f}x{:.0f} {}",
                             problem == kUsualProblem ? "" : problem,
                             record.at("dtype").get<std::string>(), record.at("m").get<double>(),
                             record.at("n").get<double>(), record.at("k").get<double>(), settings));
}

std::string sorted_pairs(const Json& object) {
  return pairs_text(object.size() > 1 ? Json(object.get<std::map<std::string, Json>>()) : object);
}

}  // namespace gemmlab
