#include "catalogue/variant_names.hpp"

#include <spdlog/fmt/fmt.h>

#include <set>

#include "support/files.hpp"
#include "support/text.hpp"

namespace gemmlab {
namespace {

fs::path path_of(const Kernel& kernel) { return fs::weakly_canonical(fs::absolute(kernel.file)); }

bool is_same_build(const Kernel& one, const Kernel& other) {
  const auto selector = [](const Kernel& kernel) {
    return kernel.spec.file.substr(std::min(kernel.file.size(), kernel.spec.file.size()));
  };
  return path_of(one) == path_of(other) && selector(one) == selector(other) &&
         one.spec.calls == other.spec.calls && one.spec.flags == other.spec.flags;
}

// The fewest last parts of `path` that no other of these paths ends with.
std::string distinct_ending(const fs::path& path, const std::set<fs::path>& all) {
  std::string text = path.string();
  for (std::size_t slash = text.rfind('/'); slash > 0; slash = text.rfind('/', slash - 1)) {
    const auto ends_so = [&](const fs::path& other) {
      return other.string().ends_with(text.substr(slash));
    };
    if (std::ranges::count_if(all, ends_so) == 1) return text.substr(slash + 1);
  }
  return text;
}

void tell_apart(const std::vector<Kernel*>& namesakes) {
  std::set<fs::path> paths;
  for (const Kernel* kernel : namesakes) paths.insert(path_of(*kernel));
  std::map<fs::path, std::vector<const Kernel*>> builds;
  for (Kernel* kernel : namesakes) {
    std::vector<const Kernel*>& of_file = builds[path_of(*kernel)];
    const auto number =
        std::ranges::find_if(of_file,
                             [&](const Kernel* other) { return is_same_build(*kernel, *other); }) -
        of_file.begin() + 1;
    if (number > std::ssize(of_file)) of_file.push_back(kernel);
    rename(*kernel, (paths.size() > 1 ? distinct_ending(path_of(*kernel), paths) + ":" : "") +
                        kernel->name + (number > 1 ? fmt::format("#{}", number) : ""));
  }
}

}  // namespace

void rename(Kernel& kernel, const std::string& name) {
  if (kernel.entry.empty()) kernel.entry = kernel.name;
  kernel.name = kernel.spec.name = name;
}

void make_names_unique(std::vector<Kernel>& kernels) {
  std::vector<Kernel> kept;
  std::set<std::string> clashing;
  for (Kernel& kernel : kernels) {
    const auto is_namesake = [&](const Kernel& other) {
      return other.name == kernel.name && other.dtype == kernel.dtype;
    };
    if (std::ranges::any_of(kept, [&](const Kernel& other) {
          return is_namesake(other) && is_same_build(kernel, other);
        }))
      continue;
    if (std::ranges::any_of(kept, is_namesake)) clashing.insert(kernel.name);
    kept.push_back(std::move(kernel));
  }
  kernels = std::move(kept);
  for (const std::string& name : clashing) {
    std::vector<Kernel*> namesakes;
    for (Kernel& kernel : kernels) {
      if (kernel.name == name) namesakes.push_back(&kernel);
    }
    tell_apart(namesakes);
  }
}

}  // namespace gemmlab
