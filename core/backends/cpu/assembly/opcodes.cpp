// Finds an opcode's row in the tables.
#include <cstdio>

#include "backends/cpu/assembly/program.hpp"

namespace gemmlab::cpu {
namespace {

// These change nothing here, or are read only by the instructions that they concern.
constexpr std::string_view kHints =
    "sync aligned uni global shared shared::cta shared::cluster const cta cluster gpu sys weak "
    "relaxed acquire "
    "release acq_rel sc volatile nc ca cg cs cv lu wb wt v2 v4 v8 L1::* L2::*";

bool fits(std::string_view word, std::string_view pattern) {
  return pattern.ends_with('*') ? word.starts_with(pattern.substr(0, pattern.size() - 1))
                                : word == pattern;
}

bool is_listed(std::string_view word, std::string_view patterns) {
  return std::ranges::any_of(parts_of(patterns, ' '),
                             [&](std::string_view pattern) { return fits(word, pattern); });
}

}  // namespace

std::vector<std::string_view> parts_of(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find(separator, start), text.size());
    parts.push_back(text.substr(start, end - start));
  }
  return parts;
}

void decode(Instruction& instruction) {
  const std::string_view opcode = instruction.opcode;
  const Opcode* row = nullptr;
  for (const auto table : {arithmetic_opcodes(), memory_opcodes(), barrier_opcodes(),
                           bulk_copy_opcodes(), warp_opcodes(), wgmma_opcodes(), amd_opcodes()}) {
    for (const Opcode& candidate : table) {
      for (const std::string_view name : parts_of(candidate.names, ' ')) {
        const bool matches =
            fits(opcode, name) || (opcode.starts_with(name) && opcode[name.size()] == '.');
        if (!matches || name.size() <= instruction.name.size()) continue;
        row = &candidate;
        instruction.name = name;
      }
    }
  }
  if (row == nullptr) return;
  const std::string_view rest =
      instruction.name.ends_with('*')
          ? ""
          : opcode.substr(std::min(opcode.size(), instruction.name.size() + 1));
  for (const std::string_view part : parts_of(rest, '.')) {
    const std::string word(part);
    if (const std::optional<Format> format = Format::named(part)) {
      instruction.formats.push_back(*format);
    } else if (std::sscanf(word.c_str(), "m%dn%dk%d", &instruction.m, &instruction.n,
                           &instruction.k) < 2) {
      if (!is_listed(part, kHints) && !is_listed(part, row->modifiers)) return;
      instruction.modifiers.push_back(word);
    }
  }
  if (instruction.arguments.size() >= row->fewest_arguments &&
      instruction.formats.size() >= row->fewest_formats)
    instruction.run = row->run;
}

}  // namespace gemmlab::cpu
