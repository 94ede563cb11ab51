#include "plan/own_matrices.hpp"

#include "support/errors.hpp"
#include "support/process.hpp"
#include "worker/wire.hpp"

namespace gemmlab {

OwnMatrices read_own_matrices(const Items& files, const std::string& python,
                              const Installation& installation, const fs::path& folder) {
  const std::string& where = files.front().where;
  if (!find_program(python))
    throw InputError("{}: NumPy reads these files, and there is no {}; name a Python with --python",
                     where, shown(python));
  Strings command{python, "-B", installation.python_bridge(), "read", folder};
  for (const Item& file : files) command.push_back(file.text);
  const Finished reader = run_program(command);
  if (reader.exit_code != 0) throw InputError("{}: {}", where, printable(trimmed(reader.err)));
  return Json::parse(reader.out).get<OwnMatrices>();
}

void fit_to(Config& config, const OwnMatrices& own) {
  const auto claim = [&](const std::string& key, bool agrees, const std::string& value) {
    if (!agrees && config.flagged.contains(key))
      throw InputError("{}: the matrices of inputs_from decide {}, which is {}",
                       config.given.at(key), key, value);
    config.given.emplace(key, config.given.at("inputs_from"));
  };
  claim("shapes", config.shapes == std::vector{own.sizes}, shape_text(own.sizes));
  for (const auto& [key, given, size] : {std::tuple("m", &config.m, own.sizes[0]),
                                         {"n", &config.n, own.sizes[1]},
                                         {"k", &config.k, own.sizes[2]}})
    claim(key, *given == std::vector{size}, std::to_string(size));
  config.shapes = {own.sizes};
  const auto set = [&](const std::string& key, const auto& value) {
    const std::vector<Setting::Value> values{value};
    claim(key, std::exchange(config.settings[key], values) == values, fmt::format("{}", value));
  };
  set("inputs", own.hash);
  if (own.batch_count > 1 || config.given.contains("batch_count"))
    set("batch_count", own.batch_count);
  set("broadcast", own.broadcast);
  if (config.given.emplace("dtype", config.given.at("inputs_from")).second)
    config.dtypes = {own.dtype};
}

}  // namespace gemmlab
