// The registers, spills and occupancy of each kernel, in two outputs of `inspect`.
#include <list>
#include <set>

#include "results/task_text.hpp"
#include "stored/comparison.hpp"
#include "support/errors.hpp"

namespace runner {

using namespace gemmlab;

namespace {

constexpr std::array kResources{"registers", "spills", "scratch_bytes", "occupancy"};

struct Inspected {
  std::string case_name, kernel;
  std::array<double, kResources.size()> resources{};
};

std::vector<Inspected> kernels_in(const JsonFile& file) {
  std::vector<Inspected> kernels = file.unpacked([](const Json& entry, std::string_view /*line*/) {
    if (entry.contains("schema"))
      throw InputError("this is the record of a run, and the other file is from `inspect`");
    const auto text = [&](const char* name) { return entry.at(name).get<std::string>(); };
    Inspected kernel{
        fmt::format("{} at {} on {}",
                    trimmed(text("variant") + " " + sorted_pairs(entry.at("params"))),
                    trimmed(text("dtype") + " " + entry.value("layout", "")), text("arch")),
        text("kernel")};
    for (std::size_t at = 0; at < kResources.size(); ++at)
      entry.at(kResources[at]).get_to(kernel.resources[at]);
    return kernel;
  });
  if (kernels.empty()) throw InputError("there are no kernels in {}", file.path.string());
  return kernels;
}

Json row_of(const Inspected& kernel, const char* verdict, const Strings& changes = {}) {
  constexpr std::size_t kLongestName = 40;
  return {{"case", kernel.case_name},
          {"kernel", cut_to(kernel.kernel, kLongestName)},
          {"verdict", verdict},
          {"reason", joined(changes)}};
}

// A case that gains a kernel with spills has more spills.
Json row_of_new(const Inspected& kernel, bool is_of_old_case) {
  const auto [registers, spills, scratch_bytes, occupancy] = kernel.resources;
  return is_of_old_case && spills + scratch_bytes > 0
             ? row_of(kernel, "worse", {"this new kernel has spills or scratch"})
             : row_of(kernel, "new");
}

Json compared(const Inspected& before, const Inspected& after, double threshold) {
  bool is_worse = false, is_better = false;
  Strings changes;
  for (std::size_t at = 0; at < kResources.size(); ++at) {
    const std::string_view name = kResources[at];
    const double from = before.resources[at], to = after.resources[at];
    if (from == to) continue;
    changes.push_back(fmt::format("{} from {:g} to {:g}", name, from, to));
    if (name == "registers" && std::abs(to - from) <= threshold * from) continue;
    ((to > from) == (name == "occupancy") ? is_better : is_worse) = true;
  }
  return row_of(after, is_worse ? "worse" : is_better ? "better" : "tie", changes);
}

}  // namespace

std::vector<Json> compare_inspections(const JsonFile& before, const JsonFile& after,
                                      const Comparing& how) {
  std::list<Inspected> unpaired;
  std::ranges::move(kernels_in(before), std::back_inserter(unpaired));
  std::set<std::string> old_cases;
  for (const Inspected& kernel : unpaired) old_cases.insert(kernel.case_name);
  const std::vector<Inspected> kernels = kernels_in(after);
  std::vector<Json> rows(kernels.size());
  // An edit may change a kernel's name or template arguments, and must not slip through the gate by
  // that. So a case's kernels that are left over are paired in the order of their launches.
  for (const bool by_name : {true, false}) {
    for (std::size_t at = 0; at < kernels.size(); ++at) {
      if (!rows[at].is_null()) continue;
      const auto old = std::ranges::find_if(unpaired, [&](const Inspected& other) {
        return other.case_name == kernels[at].case_name &&
               (!by_name || other.kernel == kernels[at].kernel);
      });
      if (old != unpaired.end()) {
        rows[at] = compared(*old, kernels[at], how.threshold.value_or(0));
        unpaired.erase(old);
      } else if (!by_name) {
        rows[at] = row_of_new(kernels[at], old_cases.contains(kernels[at].case_name));
      }
    }
  }
  for (const Inspected& kernel : unpaired) rows.push_back(row_of(kernel, "missing"));
  return rows;
}

}  // namespace runner
