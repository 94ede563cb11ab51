#include <algorithm>

#include "inspect/disassemblers.hpp"
#include "inspect/machine_code.hpp"

namespace gemmlab {
namespace {

std::string between(const std::string& text, const std::string& open, const std::string& close) {
  const std::size_t start = text.find(open);
  if (start == std::string::npos) return {};
  return text.substr(start + open.size(),
                     text.find(close, start + open.size()) - start - open.size());
}

// One function's part of nvdisasm's listing. A line is "/*0940*/  @!P0 BRA `(.L_x_0) ;", a label,
// or "//## File "name", line 23".
std::vector<Instruction> read_sass(const std::string& listing) {
  std::vector<Instruction> instructions;
  std::map<std::string, std::size_t> labels;
  SourcePlace place;
  for (const std::string& raw : split(listing, '\n')) {
    const std::string line = trimmed(raw);
    if (line.starts_with("//## File"))
      place = {between(line, "\"", "\", line"), std::atoi(between(line, "\", line ", " ").c_str())};
    if (line.starts_with(".L") && line.ends_with(':'))
      labels[line.substr(0, line.size() - 1)] = instructions.size();
    if (!line.starts_with("/*") || !line.ends_with(';')) continue;
    const std::string text = trimmed(between(line, "*/", ";"));
    const bool predicated = text.starts_with('@');
    const std::string opcode = split(text, ' ').at(predicated ? 1 : 0);
    const bool always_leaves =
        !predicated && ((opcode == "BRA" && !contains(text, ",")) || opcode == "EXIT");
    instructions.push_back({text, opcode, place, {}, !always_leaves});
  }
  for (Instruction& instruction : instructions) {
    const auto label = labels.find(between(instruction.text, "`(", ")"));
    if (instruction.opcode.starts_with("BRA") && label != labels.end() &&
        label->second < instructions.size())
      instruction.target = label->second;
  }
  return instructions;
}

}  // namespace

std::vector<MachineCode> read_nvidia_code(const fs::path& cubin, const fs::path& compiler) {
  const std::string listing = output_of(
      {find_disassembler("nvdisasm", compiler), "--print-line-info", "--print-code", cubin});
  const std::string sections =
      output_of({find_disassembler("cuobjdump", compiler), "--dump-elf", cubin});
  const Strings usage = split(
      output_of({find_disassembler("cuobjdump", compiler), "--dump-resource-usage", cubin}), '\n');
  std::vector<MachineCode> kernels;
  for (std::size_t at = 0; at + 1 < usage.size(); ++at) {
    if (!usage[at].starts_with(" Function ")) continue;
    const auto number = [&](const char* key) {
      return std::atoi(between(usage[at + 1], key, " ").c_str());
    };
    MachineCode& kernel = kernels.emplace_back();
    kernel.symbol = between(usage[at], " Function ", ":");
    kernel.registers = number("REG:");
    kernel.shared_bytes = number("SHARED:");
    kernel.scratch_bytes = number("STACK:") + number("LOCAL:");
    kernel.instructions =
        read_sass(between(listing, "\n.text." + kernel.symbol + ":", "\n//-----"));
    kernel.spills = static_cast<int>(std::ranges::count_if(
        kernel.instructions, [](const Instruction& one) { return one.opcode.starts_with("STL"); }));
    const std::string attributes =
        between(sections, "\n.nv.info." + kernel.symbol + "\n", "\n.nv.");
    kernel.most_threads = static_cast<int>(
        std::strtol(between(between(attributes, "EIATTR_MAX_THREADS", "<"), "Value:", "\n").c_str(),
                    nullptr, 16));
  }
  return kernels;
}

}  // namespace gemmlab
