// The limits of each GPU architecture that gemmlab can stand in for.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace gemmlab {

struct Arch {
  std::string_view name;
  int wave;
  // For one block. Past `plain_shared_bytes` it must be dynamic, and asked for beforehand.
  int plain_shared_bytes, most_shared_bytes;
  int multiprocessors;  // of the best-known card

  [[nodiscard]] constexpr bool is_amd() const { return name.starts_with("gfx"); }
};

inline constexpr int kMostBlockThreads = 1024;
inline constexpr int kKiB = 1024;

inline constexpr std::array<Arch, 6> kArchs{{
    {"gfx90a", 64, 64 * kKiB, 64 * kKiB, 110},
    {"gfx942", 64, 64 * kKiB, 64 * kKiB, 304},
    {"gfx950", 64, 160 * kKiB, 160 * kKiB, 256},
    {"gfx1100", 32, 64 * kKiB, 64 * kKiB, 96},
    {"sm_80", 32, 48 * kKiB, 163 * kKiB, 108},
    {"sm_90", 32, 48 * kKiB, 227 * kKiB, 132},
}};

inline const Arch* find_arch(std::string_view name) {
  const auto* found = std::ranges::find(kArchs, name, &Arch::name);
  return found == kArchs.end() ? nullptr : found;
}

inline bool has_mfma_f64(const std::string& arch) {
  return arch == "gfx90a" || arch.starts_with("gfx94") || arch == "gfx950";
}
inline bool has_mma_f64(const std::string& arch) {
  return arch.starts_with("sm_") && std::stoi(arch.substr(3)) >= 80;
}

inline std::string arch_refusal(const std::vector<std::string>& needed, const std::string& have) {
  std::string list;
  for (const std::string& name : needed) list += (list.empty() ? "" : " or ") + name;
  return "it needs " + list + ", and this device is " + have;
}

}  // namespace gemmlab
