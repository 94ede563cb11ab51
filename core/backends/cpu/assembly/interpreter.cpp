// Runs an asm statement for one thread.
#include "backends/cpu/assembly/step.hpp"

namespace gemmlab::cpu {
namespace {

// A statement's text, and its program for each set of the operands that are part of that text. Such
// operands are strings, and constants within an opcode, as in `ldmatrix.x%4`.
class Statement {
 public:
  Statement(const char* text, std::span<const AsmOperand> operands) : text_(text) {
    for (std::size_t at = 0; (at = text_.find('%', at)) != std::string::npos; ++at) {
      char* end = nullptr;
      const std::size_t index = std::strtoul(&text_[at + 1], &end, 10);
      if (std::isdigit(text_[at + 1]) == 0 || index >= operands.size()) continue;
      const std::string_view constraint = operands[index].constraint;
      const bool is_glued = at > 0 && (std::isalnum(text_[at - 1]) != 0 || text_[at - 1] == '.');
      if (constraint == "C" || (is_glued && (constraint == "n" || constraint == "i")))
        holes_.push_back({at, static_cast<std::size_t>(end - &text_[at]), index});
    }
  }

  const Program& program_for(std::span<const AsmOperand> operands) {
    if (holes_.empty() && !programs_.empty()) return programs_.begin()->second;
    std::string text = text_;
    for (std::size_t left = holes_.size(); left > 0; --left) {
      const auto& hole = holes_[left - 1];
      const AsmOperand& operand = operands[hole.operand];
      text.replace(hole.at, hole.size,
                   operand.constraint[0] == 'C' ? std::bit_cast<const char*>(operand.value)
                                                : std::to_string(operand.value));
    }
    const auto [known, is_new] = programs_.try_emplace(text);
    if (is_new) known->second = parse_assembly(text, operands);
    return known->second;
  }

 private:
  struct Hole {
    std::size_t at, size, operand;
  };

  std::string text_;
  std::vector<Hole> holes_;
  std::map<std::string, Program> programs_;
};

}  // namespace

void run_assembly(const char* text, std::initializer_list<AsmOperand> list, const char* file,
                  int line) {
  thread_local std::unordered_map<const char*, Statement> statements;
  const std::span<const AsmOperand> operands(list.begin(), list.size());
  const Program& program =
      statements.try_emplace(text, text, operands).first->second.program_for(operands);
  BlockRunner::running->current().site = {GEMMLAB_CALLER_, file, line};
  for (std::size_t at = 0; at < program.size();) {
    Step step(program[at], operands);
    if (!step.code.guard || step.value(*step.code.guard) != 0)
      step.code.run != nullptr ? step.code.run(step) : step.decline();
    at = step.next.value_or(at + 1);
  }
}

}  // namespace gemmlab::cpu
