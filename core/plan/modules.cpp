#include "plan/modules.hpp"

#include <spdlog/fmt/fmt.h>

#include "compile/compiler.hpp"
#include "support/parallel.hpp"

namespace gemmlab {
namespace {

struct Build {
  Setup* setup;
  ParamValues values;
};

void build_all(const std::vector<Build>& builds) {
  parallel_each(builds.size(), [&](std::size_t at) {
    Setup& setup = *builds[at].setup;
    const BuiltModule built = setup.kernel->build(builds[at].values, {});
    // A build for another shape keeps the first hash, because the source is the same and the hash
    // is part of a case's identity.
    setup.module = {built.path,
                    setup.module.path.empty() ? built.code_hash : setup.module.code_hash, ""};
    if (!built.path.empty()) return;
    setup.cause_of_refusal = Cause::kCompileError;
    setup.refusal =
        fmt::format("it does not compile with {}: {}",
                    replaced(describe(builds[at].values), "_=", "="), first_error(built.log));
  });
}

}  // namespace

void build_modules(std::vector<Setup>& setups) {
  std::vector<Build> builds;
  for (Setup& setup : setups) {
    if (setup.refusal.empty()) builds.push_back({&setup, setup.params});
  }
  build_all(builds);
}

ParamValues values_to_build(const Setup& setup, const Task& task) {
  ParamValues values = setup.params;
  const Sizes sizes = task.sizes_seen_by(setup.kernel->layouts);
  const Sizes& built_for = setup.kernel->built_for;
  if (built_for == Sizes{} || built_for == sizes) return values;
  for (std::size_t side = 0; side < sizes.size(); ++side) values[kShapeValues[side]] = sizes[side];
  return values;
}

void build_for_shapes(std::span<Group> groups) {
  std::vector<Build> builds;
  for (Group& group : groups) {
    for (Setup& setup : group.setups) {
      ParamValues values = values_to_build(setup, group.task);
      if (setup.refusal.empty() && values != setup.params)
        builds.push_back({&setup, std::move(values)});
    }
  }
  build_all(builds);
}

}  // namespace gemmlab
