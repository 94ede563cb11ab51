#include "inspect/instruction_kind.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "support/text.hpp"

namespace gemmlab {

InstructionKind kind_of(std::string_view opcode) {
  using enum InstructionKind;
  // The first prefix that matches decides.
  static const std::vector<std::pair<InstructionKind, Strings>> starts{
      {kMatrix,
       {"v_mfma", "v_smfmac", "v_wmma", "DMMA", "HMMA", "IMMA", "HGMMA", "IGMMA", "QGMMA"}},
      {kMultiplyAdd,
       {"v_fma", "v_pk_fma", "v_mac", "v_dual_fma", "v_dot", "v_mad_u64", "v_mul_lo", "DFMA",
        "FFMA"}},
      {kScratch, {"scratch_", "LDL", "STL"}},
      {kShared, {"ds_", "LDS", "STS", "ATOMS", "SHFL"}},
      {kGlobal,
       {"global_", "buffer_", "flat_", "LDG", "STG", "LD.", "ST.", "ATOM", "RED.", "REDG", "UTMA",
        "UBLK"}},
      {kBarrier, {"s_barrier", "BAR", "SYNCS", "WARPSYNC", "UCGABAR"}},
      {kWait,
       {"s_wait", "s_nop", "s_sleep", "s_delay", "DEPBAR", "WARPGROUP", "FENCE", "MEMBAR", "NOP"}},
      {kBranch,
       {"s_cbranch", "s_branch", "s_setpc", "s_endpgm", "BRA", "BSSY", "BSYNC", "EXIT", "CALL",
        "RET"}},
      {kScalar, {"s_", "U", "S2UR", "LDC"}},
      {kVector, {"v_"}}};
  if (opcode == "IMAD") return kMultiplyAdd;  // its suffixed forms are moves and address arithmetic
  for (const auto& [kind, prefixes] : starts) {
    if (std::ranges::any_of(prefixes,
                            [&](const std::string& prefix) { return opcode.starts_with(prefix); }))
      return kind;
  }
  return !opcode.empty() && std::isupper(static_cast<unsigned char>(opcode[0])) != 0 ? kVector
                                                                                     : kOther;
}

int amd_issue_cycles(std::string_view opcode) {
  if (kind_of(opcode) != InstructionKind::kMatrix) return 4;
  const auto is_in_opcode = [&](const char* shape) { return contains(opcode, shape); };
  return std::ranges::any_of(std::array{"_4x4x", "16x16x32_i8", "f32_16x16x16"}, is_in_opcode) ? 16
                                                                                               : 32;
}

}  // namespace gemmlab
