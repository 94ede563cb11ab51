// The limits of each GPU architecture that gemmlab can stand in for.
#pragma once

#include <algorithm>
#include <array>
#include <gemmlab/archs.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace gemmlab {

struct Arch {
  std::string_view name;
  int wave;
  // The shared memory of one block. More than `plain_shared_bytes` must be dynamic, and the kernel
  // must ask for it before its launch.
  int plain_shared_bytes, most_shared_bytes;
  int multiprocessors;          // of the best-known card
  bool has_known_banks = true;  // backends/cpu/watch models its shared memory's banks

  [[nodiscard]] constexpr bool is_amd() const { return name.starts_with("gfx"); }
};

inline constexpr int kMostBlockThreads = 1024;
inline constexpr int kKiB = 1024;

// Each maker's default architecture comes before its others.
inline constexpr std::array<Arch, 7> kArchs{{
    {"gfx942", 64, 64 * kKiB, 64 * kKiB, 304},
    {"gfx90a", 64, 64 * kKiB, 64 * kKiB, 110},
    {"gfx950", 64, 160 * kKiB, 160 * kKiB, 256, false},
    {"gfx1100", 32, 64 * kKiB, 64 * kKiB, 96, false},
    {"sm_90", 32, 48 * kKiB, 227 * kKiB, 132},
    {"sm_80", 32, 48 * kKiB, 163 * kKiB, 108},
    {"sm_100", 32, 48 * kKiB, 227 * kKiB, 148},
}};

inline const Arch* find_arch(std::string_view name) {
  const auto* found = std::ranges::find(kArchs, name, &Arch::name);
  return found == kArchs.end() ? nullptr : found;
}

inline std::string arch_refusal(const std::vector<std::string>& needed, const std::string& have) {
  std::string list;
  for (const std::string& name : needed) list += (list.empty() ? "" : " or ") + name;
  return "it needs " + list + ", and this device is " + have;
}

}  // namespace gemmlab
