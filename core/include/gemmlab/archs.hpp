// Sets of GPU architectures, as a variant's `limits.archs` takes them.
#pragma once

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <string>
#include <vector>

namespace gemmlab {

// Each entry is a name, such as gfx942. With a plus, as in sm_80+, it is that NVIDIA architecture
// and every later one.
using Archs = std::vector<std::string>;

inline Archs archs_with_mma_f64() { return {"sm_80+"}; }
inline Archs archs_with_mfma_f64() { return {"gfx942", "gfx90a", "gfx950"}; }
inline Archs archs_with_mma_16_bit() { return {"sm_80+"}; }
inline Archs archs_with_mfma_16_bit() { return {"gfx942", "gfx90a", "gfx950"}; }
inline Archs archs_with_mfma_fnuz() { return {"gfx942"}; }
inline Archs archs_with_mfma_i8() { return {"gfx942", "gfx950"}; }

inline bool is_among(const std::string& arch, const Archs& archs) {
  const auto generation = [](const std::string& name) {
    return name.starts_with("sm_") ? std::atoi(&name[3]) : 0;
  };
  for (const std::string& entry : archs) {
    const int first = entry.ends_with('+') ? generation(entry) : 0;
    if (entry == arch || (first > 0 && generation(arch) >= first)) return true;
  }
  return false;
}

// How many times as fast an NVIDIA card's FP32 is as its FP64. The H20 and the H800 are sm_90 with
// few FP64 units. They are known by name too, in case a driver reports its architecture's ratio.
inline int fp32_over_fp64_of(const std::string& card, int reported) {
  constexpr int kWithFewUnits = 64;
  const auto names = [&](const std::string& model) {
    const std::size_t at = card.find(model);
    return at != std::string::npos && std::isdigit(card[at + model.size()]) == 0;
  };
  return names("H20") || names("H800") ? std::max(reported, kWithFewUnits) : reported;
}

}  // namespace gemmlab
