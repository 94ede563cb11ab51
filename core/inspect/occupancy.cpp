#include "inspect/occupancy.hpp"

#include <gemmlab/rounding.hpp>

namespace gemmlab {

Occupancy occupancy_of(const Arch& arch, const MachineCode& code, int block_threads,
                       int dynamic_shared_bytes) {
  // Both vendors build a unit from four SIMDs with 512 registers a lane, handed out in eights.
  constexpr int kSimds = 4;
  constexpr int kRegisters = 512;
  constexpr int kRegisterStep = 8;
  const auto rounded = [](int value, int step) { return round_up(std::max(value, 1), step); };
  const int most_waves = arch.is_amd() ? 8 : 16;
  const int block_waves = rounded(block_threads, arch.wave) / arch.wave;
  // NVIDIA keeps 1 KiB of each block's shared memory for itself. From sm_90 on, a kernel that
  // uses any has it counted in its own figure.
  const int reserved = arch.is_amd() || (arch.name != "sm_80" && code.shared_bytes > 0) ? 0 : kKiB;
  const int block_bytes =
      rounded(code.shared_bytes + dynamic_shared_bytes + reserved, arch.is_amd() ? 512 : 128);
  const int unit_bytes = arch.most_shared_bytes + (arch.is_amd() ? 0 : kKiB);

  std::vector<std::pair<int, const char*>> limits{
      {std::min(32, kSimds * most_waves / block_waves), "the hardware's slots"},
      {kSimds * (kRegisters / rounded(code.registers, kRegisterStep)) / block_waves, "registers"},
      {unit_bytes / block_bytes, arch.is_amd() ? "LDS" : "shared memory"}};
  if (code.reserved_registers > rounded(code.registers, kRegisterStep))
    limits.emplace_back(kSimds * (kRegisters / code.reserved_registers) / block_waves,
                        "the registers that the compiler reserves, as for amdgpu_waves_per_eu");
  if (code.scalar_registers > 0)
    limits.emplace_back(kSimds * (800 / code.scalar_registers) / block_waves, "scalar registers");

  const int blocks = std::ranges::min(limits).first;
  Strings causes;
  for (const auto& [most_blocks, cause] : limits) {
    // At the hardware's own limit, nothing else is worth naming.
    if (most_blocks == blocks && (causes.empty() || limits.front().first != blocks))
      causes.emplace_back(cause);
  }
  return {blocks, 1.0 * blocks * block_waves / kSimds, most_waves, joined(causes, " and ")};
}

}  // namespace gemmlab
