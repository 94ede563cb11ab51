#include <yaml-cpp/yaml.h>

#include "inspect/disassemblers.hpp"
#include "inspect/machine_code.hpp"

namespace gemmlab {
namespace {

std::vector<MachineCode> read_metadata(const std::string& notes) {
  const std::size_t start = notes.find("amdhsa.kernels:");
  if (start == std::string::npos) return {};
  std::vector<MachineCode> kernels;
  const YAML::Node metadata = YAML::Load(notes.substr(start, notes.find("\n...", start) - start));
  for (const YAML::Node& entry : metadata["amdhsa.kernels"]) {
    const auto number = [&](const char* key) { return entry[key].as<int>(0); };
    kernels.push_back({entry[".name"].as<std::string>(),
                       number(".vgpr_count"),
                       number(".agpr_count"),
                       number(".sgpr_count"),
                       number(".group_segment_fixed_size"),
                       number(".private_segment_fixed_size"),
                       number(".vgpr_spill_count") + number(".sgpr_spill_count"),
                       number(".max_flat_workgroup_size"),
                       {}});
  }
  return kernels;
}

// A line is "\ts_cbranch_scc1 65454   // 000000002A98: BF85FFAE <symbol+0x2a4>", or "; file:line".
std::vector<Instruction> read_listing(const std::string& listing) {
  std::vector<Instruction> instructions;
  std::map<std::uint64_t, std::size_t> index_at;
  std::map<std::size_t, std::uint64_t> branches;
  SourcePlace place;
  for (const std::string& line : split(listing, '\n')) {
    if (line.starts_with("; ") && !line.ends_with(':') && contains(line, ":")) {
      place = {fs::path(line.substr(2, line.rfind(':') - 2)).lexically_normal(),
               std::atoi(&line[line.rfind(':') + 1])};
    }
    const std::size_t comment = line.find("//");
    if (!line.starts_with('\t') || comment == std::string::npos) continue;
    const std::uint64_t address = std::stoull(line.substr(comment + 2), nullptr, 16);
    const std::string text = trimmed(line.substr(0, comment));
    const std::string opcode = text.substr(0, text.find(' '));
    if (opcode == "s_branch" || opcode.starts_with("s_cbranch_")) {
      // The offset is signed, though it is printed unsigned, and counts words from the next
      // instruction.
      branches[instructions.size()] =
          address + 4 + 4 * static_cast<std::int16_t>(std::atoi(&text[opcode.size()]));
    }
    index_at[address] = instructions.size();
    instructions.push_back({text, opcode, place, {}, opcode != "s_branch" && opcode != "s_endpgm"});
  }
  for (const auto& [from, address] : branches) {
    if (index_at.contains(address)) instructions[from].target = index_at[address];
  }
  return instructions;
}

}  // namespace

std::vector<MachineCode> read_amd_code(const fs::path& code_object, const fs::path& compiler) {
  std::vector<MachineCode> kernels = read_metadata(
      output_of({find_disassembler("llvm-readelf", compiler), "--notes", code_object}));
  for (MachineCode& kernel : kernels) {
    kernel.instructions =
        read_listing(output_of({find_disassembler("llvm-objdump", compiler), "--line-numbers",
                                "--disassemble-symbols=" + kernel.symbol, code_object}));
    const std::string descriptor =
        output_of({find_disassembler("llvm-objdump", compiler), "--disassemble-all",
                   "--disassemble-symbols=" + kernel.symbol + ".kd", code_object});
    const std::string key = ".amdhsa_next_free_vgpr";
    if (const std::size_t at = descriptor.find(key); at != std::string::npos)
      kernel.reserved_registers = std::atoi(&descriptor[at + key.size()]);
  }
  return kernels;
}

}  // namespace gemmlab
